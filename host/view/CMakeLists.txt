berm_add_library(berm_view *.cpp)
target_link_libraries(berm_view PUBLIC berm_api PRIVATE berm_io berm_series berm_soil)
