trisect_test(diff
  BareTest.cpp
  IrDiffTest.cpp
  LoweredOpTest.cpp
  PartialGridTest.cpp
  SearchTest.cpp
  SweepTest.cpp
  VerdictTest.cpp
  LINKS trisect_diff)
