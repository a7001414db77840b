berm_add_library(berm_sensors *.cpp)
target_link_libraries(berm_sensors PUBLIC berm_simulation PRIVATE berm_soil fmt::fmt)
