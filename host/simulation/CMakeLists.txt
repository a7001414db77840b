berm_add_library(berm_simulation *.cpp)
target_link_libraries(berm_simulation PUBLIC berm_model berm_backends PRIVATE berm_soil fmt::fmt)
