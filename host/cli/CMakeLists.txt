find_package(CLI11 REQUIRED)

file(GLOB cli_sources CONFIGURE_DEPENDS *.cpp)
add_executable(berm ${cli_sources})
target_compile_definitions(berm PRIVATE BERM_VERSION="${PROJECT_VERSION}")
target_link_libraries(berm PRIVATE berm_api berm_bench berm_io berm_raster berm_simulation CLI11::CLI11
  fmt::fmt)
