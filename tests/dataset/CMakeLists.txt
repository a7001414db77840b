berm_add_test(dataset_tests SOURCES dataset_test.cpp LIBRARIES berm_dataset)
