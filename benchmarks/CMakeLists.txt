find_package(benchmark REQUIRED)

add_subdirectory(tile)
add_subdirectory(simt)
add_subdirectory(machine)
