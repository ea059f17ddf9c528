trisect_test(tools
  DiffCommandTest.cpp
  LimitsTest.cpp
  OutputsTest.cpp
  LINKS trisect_drivers)
target_compile_definitions(tools_test PRIVATE
  TRISECT_BINARY="$<TARGET_FILE:trisect>" MOCK_CUDA="$<TARGET_FILE:mock_cuda>")
add_dependencies(tools_test trisect mock_cuda)

add_library(mishap MODULE Mishap.cpp)
target_link_libraries(mishap PRIVATE ${CMAKE_DL_LIBS})
# It is also preloaded into llc and Python, which have no sanitizer's runtime.
target_compile_options(mishap PRIVATE -fno-sanitize=all)
target_link_options(mishap PRIVATE -fno-sanitize=all)

# Debian's pytest belongs to the system's Python, which need not be the first on PATH.
find_program(PYTEST NAMES pytest-3 pytest)
foreach(subject
    action amd browser bug_reports capture causes completion gpu import layers lit manual outputs
    own_changes release_1 reports reuse sizes statuses upgrades whole_programs)
  add_test(NAME tools.python.${subject}
    COMMAND ${PYTEST} -rs -p no:cacheprovider ${CMAKE_CURRENT_SOURCE_DIR}/python/test_${subject}.py)
  set_property(TEST tools.python.${subject} PROPERTY ENVIRONMENT PYTHONDONTWRITEBYTECODE=1
    TRISECT_BINARY=$<TARGET_FILE:trisect> MOCK_CUDA=$<TARGET_FILE:mock_cuda>
    MISHAP=$<TARGET_FILE:mishap>)
endforeach()
