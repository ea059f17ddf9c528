add_library(trisect_options INTERFACE)
target_include_directories(trisect_options INTERFACE ${PROJECT_SOURCE_DIR})
target_include_directories(trisect_options SYSTEM INTERFACE
  ${PROJECT_BINARY_DIR}/generated ${LLVM_INCLUDE_DIRS} ${MLIR_INCLUDE_DIRS})
# The engines say where a multiply and an add fuse; the host compiler must not decide it.
target_compile_options(trisect_options INTERFACE
  -Wall -Wextra -Wno-missing-field-initializers -Wno-sign-compare
  -ffp-contract=off -fno-math-errno -fno-trapping-math -ffunction-sections -fdata-sections)
# A `char` is unsigned on Arm, and answers must be the same on every machine.
if(NOT CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64)
  target_compile_options(trisect_options INTERFACE -fsigned-char)
endif()
target_link_options(trisect_options INTERFACE LINKER:--gc-sections LINKER:--as-needed)
target_link_libraries(trisect_options INTERFACE fmt::fmt)

# trisect_library(NAME GENERATED… LINKS…) makes the static library trisect_NAME, from the C++ files in
# and under this folder, but for those of a subfolder that has its own CMakeLists.txt.
function(trisect_library name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "LINKS")
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *.cpp)
  file(GLOB others RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} */CMakeLists.txt)
  foreach(other IN LISTS others)
    cmake_path(GET other PARENT_PATH folder)
    list(FILTER sources EXCLUDE REGEX "^${folder}/")
  endforeach()
  add_library(trisect_${name} STATIC ${sources} ${arg_UNPARSED_ARGUMENTS})
  target_link_libraries(trisect_${name} PUBLIC trisect_options ${arg_LINKS})
  trisect_precompile(trisect_${name} common)
endfunction()

# trisect_test(NAME SOURCES… LINKS…) makes the GoogleTest program NAME_test.
function(trisect_test name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "LINKS")
  add_executable(${name}_test ${arg_UNPARSED_ARGUMENTS})
  # Test code is quicker to run unoptimised than to optimise.
  target_compile_options(${name}_test PRIVATE -O0)
  target_compile_definitions(${name}_test PRIVATE TRISECT_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
  target_link_libraries(${name}_test PRIVATE trisect_options GTest::gmock_main ${arg_LINKS})
  trisect_precompile(${name}_test test)
  gtest_discover_tests(${name}_test DISCOVERY_MODE PRE_TEST TEST_PREFIX ${name}.)
endfunction()

# trisect_benchmark(NAME SOURCES… LINKS…) makes the Google Benchmark program NAME_benchmark.
function(trisect_benchmark name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "LINKS")
  add_executable(${name}_benchmark ${arg_UNPARSED_ARGUMENTS})
  target_compile_definitions(${name}_benchmark PRIVATE TRISECT_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
  target_link_libraries(${name}_benchmark PRIVATE
    trisect_options benchmark::benchmark_main ${arg_LINKS})
endfunction()

# trisect_embed_python(VARIABLE FOLDER HEADER) generates HEADER, with the path and the text of each
# Python file under FOLDER. VARIABLE names it, for a target's sources.
function(trisect_embed_python variable folder header)
  cmake_path(ABSOLUTE_PATH folder NORMALIZE)
  set(output ${PROJECT_BINARY_DIR}/generated/${header})
  set(script ${PROJECT_SOURCE_DIR}/cmake/EmbedPython.cmake)
  file(GLOB_RECURSE files CONFIGURE_DEPENDS ${folder}/*.py)
  add_custom_command(OUTPUT ${output}
    COMMAND ${CMAKE_COMMAND} -DFOLDER=${folder} -DOUTPUT=${output} -P ${script}
    DEPENDS ${files} ${script})
  set(${variable} ${output} PARENT_SCOPE)
endfunction()
