trisect_library(support
  CrashGuard.cpp
  FileLock.cpp
  Files.cpp
  Limits.cpp
  Nesting.cpp
  Parallel.cpp
  Process.cpp
  ScalarType.cpp
  Simd.cpp
  Words.cpp
  LINKS LLVMSupport Threads::Threads Boost::headers)
target_compile_definitions(trisect_support PRIVATE BOOST_PROCESS_USE_STD_FS)
