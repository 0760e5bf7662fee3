# Precompiled headers, which halve the time that g++ takes over a typical source.
#
# CMake's own support makes ccache depend on the bytes of the precompiled file, which differ from build to build. Here
# g++ finds that file by itself on the include path, and reads the plain header whenever the flags do not suit it.
# The lint leaves these headers out, so a source must still include what it uses.

# weft_precompile(NAME [FLAG...]): the target weft_NAME, which puts precompiled/NAME.h before its users' sources.
function(weft_precompile name)
  add_library(weft_${name} INTERFACE)
  if(NOT CMAKE_CXX_COMPILER_ID STREQUAL GNU)
    return()
  endif()
  set(folder ${PROJECT_BINARY_DIR}/precompiled)
  configure_file(${CMAKE_CURRENT_FUNCTION_LIST_DIR}/precompiled/${name}.h ${folder}/${name}.h COPYONLY)
  string(TOUPPER "${CMAKE_BUILD_TYPE}" type)
  separate_arguments(flags UNIX_COMMAND "${CMAKE_CXX_FLAGS} ${CMAKE_CXX_FLAGS_${type}}")
  add_custom_command(OUTPUT ${folder}/${name}.h.gch
    COMMAND ${CMAKE_CXX_COMPILER} ${flags} -std=c++20 -fvisibility=hidden -fvisibility-inlines-hidden
            -ffp-contract=off ${ARGN} -MD -MF ${folder}/${name}.d -x c++-header ${folder}/${name}.h
            -o ${folder}/${name}.h.gch
    DEPENDS ${folder}/${name}.h DEPFILE ${folder}/${name}.d VERBATIM)
  add_custom_target(weft_${name}_build DEPENDS ${folder}/${name}.h.gch)
  add_dependencies(weft_${name} weft_${name}_build)
  target_include_directories(weft_${name} INTERFACE ${folder})
  target_compile_options(weft_${name} INTERFACE $<$<COMPILE_LANGUAGE:CXX>:-include${name}.h>)
endfunction()
