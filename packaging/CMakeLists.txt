# What only the manylinux wheel needs. This folder comes first, since it stands in for libraries.
add_library(trisect_newer_glibc STATIC NewerGlibc.c)
target_compile_options(trisect_newer_glibc PRIVATE -Wall -Wextra -fvisibility=hidden)
target_compile_options(trisect_newer_glibc INTERFACE
  "SHELL:-include ${CMAKE_CURRENT_SOURCE_DIR}/NewerGlibc.h")

add_library(trisect_fmt STATIC Fmt.cpp)
target_include_directories(trisect_fmt SYSTEM PUBLIC ${manylinux_root}/debian/usr/include)
add_library(fmt::fmt ALIAS trisect_fmt)

if(SKBUILD)
  install(DIRECTORY ${manylinux_root}/licenses/ DESTINATION ${SKBUILD_METADATA_DIR}/licenses/linked)
endif()
