trisect_test(reducer
  ChecksTest.cpp
  FolderTest.cpp
  PythonTest.cpp
  ReduceTest.cpp
  ReductionsTest.cpp
  LINKS trisect_ingest trisect_reducer)
target_compile_definitions(reducer_test PRIVATE
  TRISECT_BINARY="$<TARGET_FILE:trisect>" MOCK_CUDA="$<TARGET_FILE:mock_cuda>")
add_dependencies(reducer_test trisect mock_cuda)
