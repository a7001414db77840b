berm_add_library(berm_episodes *.cpp)
target_link_libraries(berm_episodes PUBLIC berm_scene PRIVATE fmt::fmt)
