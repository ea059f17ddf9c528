// The layouts of tensors in registers, as a generator picks and writes them.
#pragma once

#include "compiler/layouts/Encodings.h"
#include "fuzz/generators/common/Draft.h"

namespace trisect::fuzz {

/// The accumulator of AMD's MFMA, or on a wave of 32 its WMMA.
struct MatrixCores {
  bool isWmma = false;
  int version = 3;
  /// Of one instruction.
  int64_t side = 16, depth = 16;
  bool isTransposed = false;
  Shape warpsPerCta, tilesPerWarp;

  MatrixCoreEncoding encoding() const;
  /// How many of a factor's elements along the depth a lane gives one instruction.
  int64_t kWidth() const;
};

struct Layout {
  enum class Kind { Blocked, Mma, MatrixCores, Linear, Slice, Operand };

  Kind kind = Kind::Blocked;
  BlockedEncoding blocked;
  MmaEncoding mma;
  /// The depth of one `wgmma`.
  int64_t mmaDepth = 16;
  MatrixCores cores;
  LinearLayout linear;
  /// Of a blocked or MMA layout. With no bases, every CTA has a copy.
  ClusterEncoding cluster;

  /// Of a slice or an operand.
  std::shared_ptr<const Layout> parent;
  size_t axis = 0;
  DotOperand operand = DotOperand::Left;
  /// 0 under a blocked parent.
  int64_t kWidth = 0;

  static Layout of(BlockedEncoding blocked);
  static Layout of(MmaEncoding mma, int64_t depth = 16);
  static Layout of(MatrixCores cores);
  static Layout of(LinearLayout linear);
  Layout sliced(size_t slicedAxis) const;
  Layout operandOf(DotOperand which, int64_t width) const;

  /// The layout under all its slices and operands.
  const Layout &root() const { return parent ? parent->root() : *this; }
  /// Whether it is blocked, and says nothing of CTAs.
  bool isPlainBlocked() const { return kind == Kind::Blocked && cluster.bases.empty(); }
  /// Such as `blocked`, `slice of mma3` or `operand of mma2`.
  std::string family() const;
  /// Of an MMA layout, as its attribute has it.
  Shape instructionShape() const;
  /// Where each element lives. A linear layout must cover the shape.
  LinearLayout placement(const Shape &shape) const;
  /// Where elements repeat, as they do if the shape is smaller than one tile of the layout.
  std::string fit(const Shape &shape) const;
  /// `parentName` is how the IR refers to the parent, if there is one.
  std::string spelling(std::string_view dialect, std::string_view parentName,
                       int64_t ctas = 1) const;
};

/// As the IR lists them.
std::string basesOf(const LinearLayout &layout, InputDim input);
/// One for each bit of a CTA's rank.
std::string basesOf(const ClusterEncoding &cluster, size_t rank, int64_t ctas);
std::string listOf(const Shape &numbers);

/// Splits a power of two into one factor for each axis.
Shape splitAmongAxes(Random &random, int64_t count, size_t rank);

BlockedEncoding pickBlocked(Draft &draft, size_t rank, int64_t warps);
MmaEncoding pickMma(Random &random, int version, size_t rank, int64_t warps);
/// For factors of 16 bits, on the draft's GPU of AMD's. Nothing if the release has no syntax for
/// it.
std::optional<MatrixCores> pickMatrixCores(Draft &draft, size_t rank, int64_t warps);
/// Each bit of a CTA's rank halves some axis, or makes a copy.
ClusterEncoding pickCluster(Draft &draft, const Shape &shape);

/// Any layout that the release has for the shape, with few enough registers to compile quickly.
Layout pickLayout(Draft &draft, const Shape &shape, int64_t warps);

/// The same elements in the same places, after `tt.trans`.
LinearLayout transposed(const LinearLayout &layout, const Shape &order);

} // namespace trisect::fuzz
