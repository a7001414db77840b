berm_add_test(episode_tests SOURCES draw_test.cpp episode_test.cpp
  LIBRARIES berm_episodes berm_simulation berm_volumes fmt::fmt)
target_compile_definitions(episode_tests PRIVATE BERM_WITH_GDAL=$<BOOL:${BERM_WITH_GDAL}>
  BERM_WITH_MESHES=$<BOOL:${BERM_WITH_MESHES}> BERM_WITH_VDB=$<BOOL:${BERM_WITH_VDB}>)
