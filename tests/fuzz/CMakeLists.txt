trisect_test(fuzz
  CampaignTest.cpp
  CausesTest.cpp
  CommandTest.cpp
  GeneratorsTest.cpp
  LINKS trisect_fuzz)
target_compile_definitions(fuzz_test PRIVATE TRISECT_BINARY="$<TARGET_FILE:trisect>")
add_dependencies(fuzz_test trisect)
