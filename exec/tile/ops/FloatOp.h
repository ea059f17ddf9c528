// What all ops that give floats share: they compute in doubles, and round once.
#pragma once

#include "exec/bounds/FloatColumn.h"
#include "exec/tile/ops/Elementwise.h"

namespace trisect::tile {

/// One element of each operand, as the reference knows it.
struct FloatOperands {
  static constexpr size_t capacity = 3;

  std::array<FloatRange, capacity> ranges;
  std::array<Sum, capacity> sums;

  TRISECT_INLINE FloatRange operator[](size_t operand) const { return ranges[operand]; }
  TRISECT_INLINE Sum::Kind kind(size_t operand) const { return sums[operand].kind; }
  TRISECT_INLINE FloatRange addend(size_t operand) const {
    return addendOf(&sums[operand], ranges[operand]);
  }
  TRISECT_INLINE Sum chain(size_t operand) const {
    return chainOf(&sums[operand], ranges[operand]);
  }
};

/// Something for each operand, from a chunk's first element on.
template <typename T> using Columns = std::array<const T *, FloatOperands::capacity>;

/// Some neighbouring elements that are to be bounded, and where that goes.
struct FloatChunk {
  size_t count;
  std::array<FloatColumn, FloatOperands::capacity> in;
  /// Its column of ideals is already filled.
  BoundTable::Editor bounds;
  SumTable::Editor sums;
};

struct FloatOp {
  using Kernel = std::function<void(Columns<double> in, double *out, size_t count)>;

  /// Gives numbers that round to the right results.
  Kernel compute;
  /// Bounds the elements that are not marked as done. Made by `boundsFrom`.
  std::function<void(const FloatChunk &, const Marks &isDone)> bound;
  Rounding rounding = Rounding::NearestEven;
  Overflow overflow = Overflow::Ieee;
  /// Whether exact operands allow just one result, if it is not zero and needs no rounding.
  bool keepsExactness = false;
  /// If not null, it goes from bits to bits in one pass, to the same effect as `compute`.
  void (*computeBits)(Columns<uint64_t> in, uint64_t *out, size_t count) = nullptr;
  /// If not null, it does the work of `bound` in vectors for the usual elements, and marks them. It
  /// leaves the tags of the bounds alone. Made by `usualBoundsFrom`.
  std::function<void(const FloatChunk &, Marks &isDone)> boundUsual;
  /// Whether it gives fp32 by `computeBits`, and is exact wherever its operand is an exact number.
  bool isLossless = false;
};

void emitFloatOp(Decoder &decoder, const Operation &op, FloatOp definition);

/// The loop for a function of three numbers. Operands that the op lacks repeat its last.
template <auto Function>
TRISECT_INLINE void applyToColumns(Columns<double> in, double *__restrict out, size_t count) {
#pragma clang loop interleave_count(4)
  for (size_t i = 0; i < count; ++i)
    out[i] = Function(in[0][i], in[1][i], in[2][i]);
}

template <auto Function>
TRISECT_INLINE void applyToSingles(Columns<uint64_t> in, uint64_t *__restrict out, size_t count) {
#pragma clang loop interleave_count(4)
  for (size_t i = 0; i < count; ++i) {
    auto result = static_cast<float>(
        Function(fp32.decode(in[0][i]), fp32.decode(in[1][i]), fp32.decode(in[2][i])));
    out[i] =
        result != result ? static_cast<uint32_t>(fp32.nanBits()) : std::bit_cast<uint32_t>(result);
  }
}

/// Makes the op's definition compute `Function` in vectors.
template <auto Function> void computeInVectors(FloatOp &definition, const Operation &op) {
  definition.compute = vectorised<applyToColumns<Function>>();
  auto isSingle = [](Value value) { return value.type->scalar == ScalarType::F32; };
  if (isSingle(op.results[0]) && std::ranges::all_of(op.operands, isSingle))
    definition.computeBits = vectorised<applyToSingles<Function>>();
}

template <typename Function> FloatOp::Kernel scalarKernel(Function function) {
  return [function](Columns<double> in, double *out, size_t count) {
    for (size_t i = 0; i < count; ++i)
      out[i] = function(in[0][i], in[1][i], in[2][i]);
  };
}

template <size_t Arity, auto Range, typename Context>
TRISECT_INLINE void boundEach(const FloatChunk &given, const Marks &isDone,
                              const Context &givenContext) {
  // As copies, these are known not to change as the loop stores.
  const FloatChunk chunk = given;
  const Context context = givenContext;
  for (size_t i = 0; i < chunk.count; ++i) {
    if (isDone[i])
      continue;
    FloatOperands in{};
#pragma GCC unroll 3
    for (size_t operand = 0; operand < Arity; ++operand) {
      in.ranges[operand] = chunk.in[operand].range(i);
      in.sums[operand] = chunk.in[operand].sums[i];
    }
    Sum sum;
    double ideal = chunk.bounds.column(BoundFormat::Ideal)[i];
    chunk.bounds.set(i, Bound::of(Range(in, sum, context), ideal));
    chunk.sums.set(i, sum);
  }
}

/// `Range(in, sum, context)`, a TRISECT_INLINE function, gives the legal results of one element
/// from the first `Arity` operands. It may also say in `sum` what a later addition can see of them.
template <size_t Arity, auto Range, typename Context> auto boundsFrom(Context context) {
  return [context, each = vectorised<boundEach<Arity, Range, Context>>()](
             const FloatChunk &chunk, const Marks &isDone) { each(chunk, isDone, context); };
}

/// One element of an operand, for a rule that has no branches.
struct UsualOperand {
  Ends range;
  /// As `addendOf`.
  Ends addend;
  bool isProduct, isChain;
};

struct UsualResult {
  Ends range;
  /// Whether the rule holds for these operands.
  bool isUsual = true;
  /// Whether a later addition may see `unrounded` in its place.
  bool isProduct = false;
  Ends unrounded{};
};

template <size_t Arity, typename Rule, bool IsSingle, typename Context>
TRISECT_INLINE void boundEachUsual(const FloatChunk &given, Marks &isDone,
                                   const Context &givenContext) {
  const FloatChunk chunk = given;
  const Context context = givenContext;
  const ends::Rounder<IsSingle> round(context.format);
  auto read = [&](const FloatColumn &in, size_t i) __attribute__((always_inline)) {
    return UsualOperand{in.ends(i), ends::choose(in.isProduct(i), in.endsOfSum(i), in.ends(i)),
                        in.isProduct(i), in.isChain(i)};
  };
  const FloatColumn &first = chunk.in[0], &last = chunk.in[Arity - 1];
  TRISECT_INDEPENDENT
#pragma clang loop interleave_count(2)
  for (size_t i = 0; i < chunk.count; ++i) {
    UsualOperand a = read(first, i), b = read(last, i);
    UsualResult result = Rule::apply(a, b, round, context);
    chunk.bounds.column(BoundFormat::Low)[i] = result.range.low;
    chunk.bounds.column(BoundFormat::High)[i] = result.range.high;
    if constexpr (Rule::makesProducts) {
      chunk.sums.column(SumFormat::Low)[i] = result.unrounded.low;
      chunk.sums.column(SumFormat::High)[i] = result.unrounded.high;
    }
    chunk.sums.tags[i] = result.isProduct;
    isDone[i] = result.isUsual & a.range.isValid() & b.range.isValid() &
                !(first.hasNanTag(i) | last.hasNanTag(i));
  }
}

/// `Rule` does for the usual elements what a `Range` of `boundsFrom` does for all, to the same
/// bits: a build with assertions checks that on every element. The context has the result's
/// `format`.
template <size_t Arity, typename Rule, typename Context>
decltype(FloatOp::boundUsual) usualBoundsFrom(Context context) {
  if (!ends::isUsual(context.format))
    return nullptr;
  auto each = context.format == fp32 ? vectorised<boundEachUsual<Arity, Rule, true, Context>>()
                                     : vectorised<boundEachUsual<Arity, Rule, false, Context>>();
  return [context, each](const FloatChunk &chunk, Marks &isDone) { each(chunk, isDone, context); };
}

/// Unless `enable_reflect_ftz` is off, libdevice may flush its operands and results in fp32.
TRISECT_INLINE FloatRange maybeFlushed(const FloatRange &range, const FloatFormat &format) {
  return format == fp32 ? withFlushed(range, format) : range;
}

/// A result is flushed before it is rounded, so even the least normal number may become zero.
TRISECT_INLINE FloatRange withFlushedResult(FloatRange range) {
  if (range.low > 0 && range.low <= fp32.smallestNormal())
    range.low = 0.0;
  if (range.high < 0 && range.high >= -fp32.smallestNormal())
    range.high = -0.0;
  return range;
}

} // namespace trisect::tile
