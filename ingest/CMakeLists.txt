find_package(ZLIB REQUIRED)

trisect_library(ingest LINKS trisect_diff ZLIB::ZLIB)

add_subdirectory(capture)
add_subdirectory(import)
add_subdirectory(compare)
add_subdirectory(lit)
