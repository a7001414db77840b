find_package(ZLIB REQUIRED)

berm_add_library(berm_api *.cpp)
target_link_libraries(berm_api PUBLIC berm_episodes berm_simulation PRIVATE berm_files fmt::fmt
  ZLIB::ZLIB)
