trisect_test(tile
  BoundsTest.cpp FingerprintTest.cpp IrTest.cpp LibdeviceTest.cpp ShortcutsTest.cpp SurveyTest.cpp
  TraceTest.cpp
  LINKS trisect_tile)
