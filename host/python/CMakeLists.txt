# The Python package. The target berm_python leaves it importable in the build's folder `python`.
if(NOT BERM_PYTHON)
  return()
endif()

execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir
  OUTPUT_VARIABLE nanobind_DIR OUTPUT_STRIP_TRAILING_WHITESPACE RESULT_VARIABLE no_nanobind)
if(no_nanobind)
  message(FATAL_ERROR "BERM_PYTHON needs nanobind: ${Python_EXECUTABLE} -m pip install nanobind")
endif()
find_package(nanobind CONFIG REQUIRED)

set(package ${CMAKE_BINARY_DIR}/python/berm)
file(GLOB module_sources CONFIGURE_DEPENDS *.cpp)
nanobind_add_module(berm_module NB_STATIC NB_SUPPRESS_WARNINGS ${module_sources})
set_target_properties(berm_module PROPERTIES OUTPUT_NAME _core LIBRARY_OUTPUT_DIRECTORY ${package})
target_compile_definitions(berm_module PRIVATE BERM_VERSION="${PROJECT_VERSION}")
target_link_libraries(berm_module PRIVATE berm_api berm_view fmt::fmt)
# Other modules of the process, such as PyTorch, bring their own CUDA runtime and nanobind.
target_link_options(berm_module PRIVATE LINKER:--exclude-libs,ALL)

add_custom_target(berm_python ALL)
add_dependencies(berm_python berm_module berm)

if(SKBUILD)
  install(TARGETS berm_module LIBRARY DESTINATION berm COMPONENT python)
  install(TARGETS berm RUNTIME DESTINATION berm/bin COMPONENT python)
  install(DIRECTORY ${PROJECT_SOURCE_DIR}/scenes DESTINATION berm COMPONENT python)
  return()
endif()

# The rest of the package is links, so that an edit needs no build.
file(GLOB old_entries ${package}/*)
foreach(entry IN LISTS old_entries)
  if(IS_SYMLINK ${entry})
    file(REMOVE ${entry})
  endif()
endforeach()
file(MAKE_DIRECTORY ${package}/bin)
file(GLOB entries CONFIGURE_DEPENDS berm/[a-z]* berm/_*.py berm/_*.pyi)
foreach(entry IN LISTS entries ITEMS ${PROJECT_SOURCE_DIR}/scenes)
  get_filename_component(name ${entry} NAME)
  file(CREATE_LINK ${entry} ${package}/${name} SYMBOLIC)
endforeach()
file(CREATE_LINK ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/berm ${package}/bin/berm SYMBOLIC)
