# Parsing library headers is nearly half of a cold build, and of clang-tidy's time. CI builds only
# this way, so a build without it may meet a missing include. But only then can ccache share objects.
option(TRISECT_PRECOMPILE "Precompile the common library headers" ON)

set(common_headers
  algorithm array atomic bit chrono cmath cstring deque filesystem functional map memory mutex
  numeric optional set span string unordered_map variant vector
  fmt/core.h fmt/ranges.h llvm/ADT/STLExtras.h llvm/ADT/StringExtras.h)
set(test_headers ${common_headers} random gmock/gmock.h)

# trisect_precompile(TARGET KIND) has the target use the headers of KIND: `common` or `test`.
function(trisect_precompile target kind)
  if(NOT TRISECT_PRECOMPILE)
    return()
  endif()
  set(owner precompiled_${kind})
  if(NOT TARGET ${owner})
    set(source ${PROJECT_BINARY_DIR}/generated/${owner}.cpp)
    file(CONFIGURE OUTPUT ${source} CONTENT "")
    add_library(${owner} OBJECT ${source})
    list(TRANSFORM ${kind}_headers REPLACE ".+" "<\\0>" OUTPUT_VARIABLE headers)
    target_precompile_headers(${owner} PRIVATE ${headers})
    target_link_libraries(${owner} PRIVATE trisect_options)
    if(kind STREQUAL test)
      target_compile_options(${owner} PRIVATE -O0)
      target_link_libraries(${owner} PRIVATE GTest::gmock_main)
    endif()
  endif()
  target_precompile_headers(${target} REUSE_FROM ${owner})
  # LLVM's headers refer to a symbol of this library.
  target_link_libraries(${target} PRIVATE LLVMSupport)
endfunction()
