// Many elements at a time, between bytes in memory, a tile's bits, and numbers.
#pragma once

#include "corpus/Npy.h"

#include <array>

namespace trisect::tile {

/// Elements at a time, so that a few columns of doubles stay in the first cache.
inline constexpr size_t chunkSize = 256;
struct alignas(64) Chunk : std::array<double, chunkSize> {};

/// How the elements of one type lie in memory.
struct Storage {
  size_t size;
  void (*read)(const std::byte *from, uint64_t *to, size_t count);
  void (*write)(const uint64_t *from, std::byte *to, size_t count);
};
Storage storageOf(ScalarType type);

/// Integers are read as signed.
void decodeNumbers(ScalarType type, const uint64_t *bits, double *numbers, size_t count);
/// For a type whose values are all floats. A NaN stays one, but may lose its sign and payload.
void decodeNumbers(ScalarType type, const uint64_t *bits, float *numbers, size_t count);
/// From memory, and at most a chunk.
void decodeNumbers(ScalarType type, const std::byte *bytes, double *numbers, size_t count);

void encodeFloats(ScalarType type, const double *numbers, uint64_t *bits, size_t count,
                  Rounding rounding = Rounding::NearestEven, Overflow overflow = Overflow::Ieee);
void encodeFloats(ScalarType type, const float *numbers, uint64_t *bits, size_t count);
/// To memory, for numbers that are values of the type. A NaN may become any other.
void storeNumbers(ScalarType type, const double *numbers, std::byte *bytes, size_t count);

} // namespace trisect::tile
