# weft-sweep, which holds the CPU adapter's sampling against a GPU's and against the specification.

find_package(CLI11 REQUIRED)
set(organisers plan.cpp report.cpp sampler_device.cpp workers.cpp)
add_library(weft_sweep STATIC ${organisers} bounds.cpp operands.cpp texel_formats.cpp verdict.cpp ../rendering/formats.cpp)
target_link_libraries(weft_sweep PUBLIC weft_test_support fmt::fmt)
# Optimising these takes longer than running them.
set_source_files_properties(${organisers} main.cpp PROPERTIES COMPILE_OPTIONS -O0)

add_executable(weft-sweep main.cpp)
target_link_libraries(weft-sweep PRIVATE weft_sweep CLI11::CLI11)

weft_test(sweep_test SOURCES sweep_test.cpp LINK weft_sweep)
add_test(NAME sweep_reference_test COMMAND weft-sweep --judge reference --strict --every 11)
add_test(NAME sweep_border_test COMMAND weft-sweep --judge reference --strict border)
set_tests_properties(sweep_reference_test sweep_border_test PROPERTIES
                     TIMEOUT 900 ENVIRONMENT XDG_CACHE_HOME=${WEFT_TEST_CACHE})

# Lavapipe leaves the bounds in other groups; docs/conformance.md has the causes.
weft_gpu_test(sweep_test COMMAND $<TARGET_FILE:weft-sweep> --strict --every 11
              cube-seams long-edges lod-clamps gather gather-offsets gather-comparison anisotropic-level)
