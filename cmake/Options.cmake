# berm_options: the include root, the warnings, and the flags that keep results the same to the bit.
add_library(berm_options INTERFACE)
target_include_directories(berm_options INTERFACE ${PROJECT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/include)

# The last two change no value. They let square roots and floors be single instructions.
set(cxx_flags -Wall -Wextra -Wshadow -ffp-contract=off -fno-math-errno -fno-trapping-math)
set(cuda_flags --fmad=false --ftz=false --prec-div=true --prec-sqrt=true --expt-relaxed-constexpr
  -Xcompiler=-Wall,-Wextra,-Wshadow,-ffp-contract=off)
if(BERM_WERROR)
  list(APPEND cxx_flags -Werror)
  list(APPEND cuda_flags --Werror=all-warnings)
endif()
target_compile_options(berm_options INTERFACE
  "$<$<COMPILE_LANGUAGE:CXX>:${cxx_flags}>" "$<$<COMPILE_LANGUAGE:CUDA>:${cuda_flags}>")

# A program must not offer libopenvdb its own copies of OpenVDB's templates. They would fill the
# program's static data and not the library's, which then crashes as it starts.
target_link_options(berm_options INTERFACE
  "$<HOST_LINK:LINKER:--exclude-libs=libberm_geometry.a:libberm_volumes.a>")

find_program(BERM_CCACHE ccache)
if(BERM_CCACHE AND NOT DEFINED CMAKE_CXX_COMPILER_LAUNCHER)
  set(CMAKE_CXX_COMPILER_LAUNCHER ${BERM_CCACHE})
  set(CMAKE_CUDA_COMPILER_LAUNCHER ${BERM_CCACHE})
endif()

# berm_add_library(NAME PATTERN...): a static library of the sources that match.
function(berm_add_library name)
  file(GLOB sources CONFIGURE_DEPENDS ${ARGN})
  add_library(${name} STATIC ${sources})
endfunction()
