berm_add_test(world_tests SOURCES world_state_test.cpp LIBRARIES berm_cases)
berm_add_test(api_tests SOURCES simulation_test.cpp LIBRARIES berm::berm)
