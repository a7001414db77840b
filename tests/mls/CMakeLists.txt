berm_add_test(mls_tests SOURCES ground_test.cpp return_map_test.cpp scene_test.cpp solid_test.cpp
  worlds_test.cpp LIBRARIES berm_cases)
target_compile_definitions(mls_tests PRIVATE BERM_READS_RASTERS=$<BOOL:${BERM_WITH_GDAL}>)
