find_package(ZLIB REQUIRED)

berm_add_library(berm_api *.cpp)
add_library(berm_public INTERFACE)
add_library(berm::berm ALIAS berm_public)
# A program gets the public headers and the code, but none of berm's flags or private headers.
target_include_directories(berm_public INTERFACE ${PROJECT_SOURCE_DIR}/include)
target_compile_features(berm_public INTERFACE cxx_std_20)
target_link_libraries(berm_public INTERFACE $<LINK_ONLY:berm_api>)

target_link_libraries(berm_api PUBLIC berm_episodes berm_sensors berm_simulation PRIVATE berm_files fmt::fmt
  ZLIB::ZLIB)
