// Quick conversions between the bits of fp32 and of 16-bit floats, rounding to the nearest.
#pragma once

#include "support/FloatFormat.h"

namespace trisect {

/// Any NaN becomes the hardware's own.
TRISECT_INLINE uint32_t halfToSingle(uint32_t half) {
  float value = std::bit_cast<_Float16>(static_cast<uint16_t>(half));
  return value != value ? 0x7fffffff : std::bit_cast<uint32_t>(value);
}

TRISECT_INLINE uint32_t singleToHalf(uint32_t single) {
  auto value = std::bit_cast<float>(single);
  uint32_t half = std::bit_cast<uint16_t>(static_cast<_Float16>(value));
  return value != value ? 0x7fff : half;
}

TRISECT_INLINE uint32_t bfloatToSingle(uint32_t bfloat) {
  return (bfloat & 0x7fff) > 0x7f80 ? 0x7fffffff : bfloat << 16;
}

TRISECT_INLINE uint32_t singleToBfloat(uint32_t single) {
  return (single & 0x7fffffff) > 0x7f800000 ? 0x7fff : (single + 0x7fff + (single >> 16 & 1)) >> 16;
}

} // namespace trisect
