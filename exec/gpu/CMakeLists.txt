trisect_library(gpu
  CudaDriver.cpp
  DriverProcess.cpp
  Gpu.cpp
  LINKS trisect_exec trisect_ptx ${CMAKE_DL_LIBS})
