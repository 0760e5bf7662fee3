# The program in which run.py runs Wine's tests. They are built outside the tree, as a module that it loads.

add_executable(conformance_host host.cpp)
target_link_libraries(conformance_host PRIVATE weft-win32 ${CMAKE_DL_LIBS})
set_target_properties(conformance_host PROPERTIES ENABLE_EXPORTS ON CXX_VISIBILITY_PRESET default)

weft_python_test(run_test PYTHONPATH=${PROJECT_SOURCE_DIR}/scripts)
