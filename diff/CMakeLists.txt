# The binary carries the style and the script of its pages.
file(READ html/page.css style)
file(READ html/heatmap.js heatmap)
file(READ html/listings.js listings)
configure_file(html/Assets.inc.in ${PROJECT_BINARY_DIR}/generated/diff/html/Assets.inc @ONLY)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS
  html/page.css html/heatmap.js html/listings.js)

trisect_library(diff
  Against.cpp
  Alignment.cpp
  Batch.cpp
  Comparison.cpp
  Diff.cpp
  Engine.cpp
  GpuStage.cpp
  IrDiff.cpp
  JsonReport.cpp
  Judged.cpp
  JUnit.cpp
  LegalOutputs.cpp
  LoadCase.cpp
  LoweredOp.cpp
  Metadata.cpp
  Markup.cpp
  Origin.cpp
  PartialGrid.cpp
  PassSearch.cpp
  Probes.cpp
  Reference.cpp
  Signature.cpp
  Sweep.cpp
  TextReport.cpp
  bare/Declaration.cpp
  bare/MadeLaunch.cpp
  bare/Pasted.cpp
  html/HeatMap.cpp
  html/HtmlReport.cpp
  html/Listings.cpp
  html/Page.cpp
  LINKS trisect_drivers trisect_gpu trisect_libgit2 trisect_simt trisect_tile)
