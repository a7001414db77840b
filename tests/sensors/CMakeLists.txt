berm_add_test(sensor_tests SOURCES measurement_test.cpp solids_test.cpp worlds_test.cpp
  LIBRARIES berm_api fmt::fmt)
target_compile_definitions(sensor_tests PRIVATE BERM_READS_MESHES=$<BOOL:${BERM_WITH_MESHES}>)
