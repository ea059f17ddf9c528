// Where the tensor cores find a matrix in shared memory.
#pragma once

#include "exec/simt/nvidia/ptx/Families.h"

namespace trisect::simt::nvidia {

/// Says where a matrix's 16-byte chunks are. `wgmma` and `tcgen05` have the same fields, but for
/// one more swizzle pattern in `tcgen05`, which moves 32 bytes at a time.
class MatrixDescriptor {
public:
  static constexpr unsigned chunkBytes = 16;

  explicit MatrixDescriptor(uint64_t bits)
      : start(field(bits, 0)), leading(field(bits, 16)), stride(field(bits, 32)),
        phase(bits >> 49 & 7), width(bits >> 62 ? 256 >> (bits >> 62) : 0) {}

  static bool hasWideAtoms(uint64_t bits) { return bits >> 61 == 1; }

  /// Of a matrix whose chunks run along the depth. A line is a row of A or a column of B.
  TRISECT_INLINE uint32_t alongDepth(unsigned line, unsigned chunk) const {
    return place(line / 8 * stride + (width ? line % 8 * width + chunk * chunkBytes
                                            : line % 8 * chunkBytes + chunk * leading));
  }
  /// Of a transposed one, whose chunks each hold several lines at one depth.
  TRISECT_INLINE uint32_t acrossDepth(unsigned depth, unsigned chunk) const {
    unsigned along = chunk * chunkBytes;
    return place(width ? depth / 8 * stride + depth % 8 * width + (along & (width - 1)) +
                             (along >> std::countr_zero(width)) * leading
                       : depth / 8 * leading + depth % 8 * chunkBytes + chunk * stride);
  }
  /// The same with wide atoms, whose pattern is four rows of 128 bytes.
  uint32_t acrossDepthInWideAtoms(unsigned depth, unsigned chunk) const {
    uint32_t address =
        start + depth / 4 * stride + depth % 4 * 128 + chunk % 8 * chunkBytes + chunk / 8 * leading;
    return address ^ (((address >> 7) - phase) & 3) << 5;
  }

private:
  static uint32_t field(uint64_t bits, unsigned shift) { return (bits >> shift & 0x3fff) << 4; }
  uint32_t place(uint32_t offset) const { return swizzled(start + offset, width, phase); }

  uint32_t start, leading, stride;
  unsigned phase, width;
};

} // namespace trisect::simt::nvidia
