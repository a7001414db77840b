berm_add_test(coordinates_tests SOURCES linkage_test.cpp machine_test.cpp spring_test.cpp
  LIBRARIES berm_cases)
