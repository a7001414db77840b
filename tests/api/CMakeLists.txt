file(GLOB api_tests CONFIGURE_DEPENDS *.cpp)
berm_add_test(api_tests SOURCES ${api_tests} LIBRARIES berm_api berm_cases)
