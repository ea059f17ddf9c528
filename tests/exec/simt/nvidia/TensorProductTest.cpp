// `tcgen05.mma` on small whole numbers, which every order of addition sums alike. The factors are
// laid out as the PTX manual's table of canonical layouts says, and the rest as CUTLASS has it.
#include "exec/ranges/Ranges.h"
#include "exec/simt/Trace.h"
#include "tests/exec/simt/nvidia/TensorKernel.h"

#include <gmock/gmock.h>

#include <set>

namespace trisect::simt::test {
namespace {

using testing::HasSubstr;

struct Element {
  /// Null for an integer.
  const FloatFormat *format;
  unsigned code;

  unsigned bits() const { return format ? format->width() : 8; }
  uint32_t encode(int value) const { return format ? format->encode(value) : value & 0xff; }
};
constexpr Element half{&fp16, 0}, brain{&bf16, 1}, single{&fp32, 2}, signedByte{nullptr, 1},
    fp8{&e4m3, 0}, wideFp8{&e5m2, 1}, fp6{&e2m3, 3}, wideFp6{&e3m2, 4}, fp4{&e2m1, 5},
    packedFp4{&e2m1, 1};

struct Operand {
  Element element = half;
  /// In bytes; 16 for none.
  unsigned swizzle = 128;
  bool transposed = false, negated = false;
};

constexpr unsigned aColumn = 40, aScaleColumn = 48, bScaleColumn = 56;

void setBits(uint8_t *bytes, unsigned first, unsigned count, uint32_t value) {
  for (unsigned bit = first; bit < first + count; ++bit, value >>= 1)
    bytes[bit / 8] = (bytes[bit / 8] & ~(1 << bit % 8)) | (value & 1) << bit % 8;
}

int aAt(unsigned row, unsigned k) {
  return static_cast<int>((row * 5 + k * 3 + row / 7 * k) % 7) - 3;
}
int bAt(unsigned column, unsigned k) { return aAt(column * 3 + 1, k + k / 5); }
int exponentAt(unsigned line, unsigned block) {
  return static_cast<int>((line + line / 32 + 2 * block) % 3);
}

struct Product {
  std::string kind = "f16";
  Operand a, b;
  unsigned rows = 128, columns = 32, blocks = 1, firstLane = 0;
  bool aInTensorMemory = false, accumulates = true, halfResult = false;
  unsigned scales = 0, scaleByte = 0;
  bool ue4m3 = false;
  /// These bits of the instruction descriptor are flipped.
  uint32_t damage = 0;

  unsigned depth() const {
    return a.element.code == 1 && a.element.bits() == 4 ? 64 : 256 / std::max(a.element.bits(), 8U);
  }
  bool isSplit() const { return blocks == 2 && rows == 128; }

  /// Far enough apart for the most lines that a test has.
  std::pair<unsigned, unsigned> stepsOf(const Operand &operand) const {
    if (!operand.transposed)
      return {128, std::max(8 * operand.swizzle, 256U)};
    if (operand.swizzle == 16)
      return {depth() == 16 ? 2048 : 1024, 128};
    unsigned atom = (operand.element.bits() == 32 ? 4 : 8) * operand.swizzle;
    return {atom * std::max(depth() / 8, 2U), atom};
  }

  uint64_t descriptorOf(const Operand &operand, unsigned offset) const {
    bool hasWideAtoms = operand.transposed && operand.element.bits() == 32;
    unsigned mode = hasWideAtoms            ? 1
                    : operand.swizzle == 16 ? 0
                                            : 16 - 2 * std::countr_zero(operand.swizzle);
    auto [lbo, sbo] = stepsOf(operand);
    return matrixDescriptor(offset, lbo, sbo, mode);
  }

  void place(uint8_t *matrix, const Operand &operand, unsigned line, unsigned k, int value) const {
    auto [lbo, sbo] = stepsOf(operand);
    unsigned inChunk = depth() / 2, width = operand.swizzle, inRow = width / 16, offset = 0;
    unsigned along = operand.transposed ? line : k, chunk = along / inChunk;
    bool hasWideAtoms = operand.transposed && operand.element.bits() == 32;
    if (hasWideAtoms)
      offset = chunk % 8 * 16 + chunk / 8 * lbo + k % 4 * 128 + k / 4 * sbo;
    else if (operand.transposed && width == 16)
      offset = chunk * sbo + k % 8 * 16 + k / 8 * lbo;
    else if (operand.transposed)
      offset = chunk % inRow * 16 + chunk / inRow * lbo + k % 8 * width + k / 8 * sbo;
    else
      offset = line % 8 * width + line / 8 * sbo + chunk * (width == 16 ? lbo : 16);
    offset ^= hasWideAtoms ? (offset >> 7 & 3) << 5 : (offset >> 7 & (inRow - 1)) << 4;
    unsigned bits = operand.element.bits();
    setBits(matrix + offset, along % inChunk * bits, bits, operand.element.encode(value));
  }

  uint32_t &resultCell(Cells &cells, unsigned row, unsigned column) const {
    unsigned own = rows / blocks, block = row / own, lane = row % own;
    if (isSplit())
      return cells.at(lane + column / (columns / 2) * 64, column % (columns / 2), block);
    return cells.at(own == 64 ? lane / 16 * 32 + lane % 16 + firstLane : lane, column, block);
  }

  uint32_t encodeResult(int value) const {
    return !a.element.format ? value : (halfResult ? fp16 : fp32).encode(value);
  }

  void placeInTensorMemory(Cells &cells, unsigned row, unsigned k) const {
    unsigned bits = a.element.bits(), room = 256 / depth();
    for (unsigned column : {0U, columns / 2}) {
      uint32_t *lane = &resultCell(cells, row, isSplit() ? column : 0);
      setBits(reinterpret_cast<uint8_t *>(lane + aColumn), k * room + (room > bits ? 6 - bits : 0),
              bits, a.element.encode(aAt(row, k)));
    }
  }

  void placeScales(Cells &cells) const {
    unsigned width = isSplit() ? columns / 2 : columns;
    for (unsigned lane = 0; lane < 128 * blocks; ++lane) {
      for (unsigned group = 0; group < 4; ++group) {
        for (unsigned block = 0; block < scales; ++block) {
          auto set = [&](unsigned column, unsigned line) {
            int exponent = exponentAt(line, block);
            setBits(reinterpret_cast<uint8_t *>(&cells.at(lane, column + group)),
                    8 * (scaleByte + block), 8,
                    ue4m3 ? e4m3.encode(1 << exponent) : 127 + exponent);
          };
          unsigned line = group * 32 + lane % 32;
          set(aScaleColumn, lane / 128 * rows / blocks + line);
          set(bScaleColumn, (isSplit() ? lane / 64 % 2 * width : 0) + line + 1);
        }
      }
    }
  }

  uint32_t instructionDescriptor() const {
    uint32_t bits = a.element.code << 7 | b.element.code << 10 | a.negated << 13 | b.negated << 14 |
                    a.transposed << 15 | b.transposed << 16 | columns / 8 << 17 | rows / 16 << 24;
    bits |= scales ? scaleByte << 4 | !ue4m3 << 23 | scaleByte << 29
                   : (!a.element.format ? 2 : !halfResult) << 4;
    return bits ^ damage;
  }

  TensorKernel kernel() const {
    // With the widest swizzle, A's rows would fill shared memory. B has their upper halves.
    unsigned bOffset = !a.transposed && a.swizzle == 128 && !aInTensorMemory ? 64 : 8192;
    unsigned lanes = firstLane << 16;
    TensorKernel kernel(
        fmt::format("@%first tcgen05.mma.cta_group::{}.kind::{} [%base+{}], {}, {}, {}, {}{:d}; {}",
                    blocks, kind, lanes,
                    aInTensorMemory ? fmt::format("[%base+{}]", lanes + aColumn)
                                    : std::to_string(descriptorOf(a, 0)),
                    descriptorOf(b, bOffset), instructionDescriptor(),
                    scales ? fmt::format("[%base+{}], [%base+{}], ", aScaleColumn, bScaleColumn)
                           : "",
                    accumulates, TensorKernel::commitAndWait(blocks)),
        blocks);
    auto sharedOf = [&](unsigned block) {
      return &kernel.shared[block * TensorKernel::sharedBytes];
    };
    for (unsigned k = 0; k < depth(); ++k) {
      for (unsigned row = 0, own = rows / blocks; row < rows; ++row) {
        if (aInTensorMemory)
          placeInTensorMemory(kernel.cells, row, k);
        else
          place(sharedOf(row / own), a, row % own, k, aAt(row, k));
      }
      for (unsigned column = 0, own = columns / blocks; column < columns; ++column) {
        if (bOffset == 64)
          place(sharedOf(column / own), b, column % own, k + 2 * depth(), bAt(column, k));
        else
          place(sharedOf(column / own) + bOffset, b, column % own, k, bAt(column, k));
      }
    }
    for (unsigned row = 0; row < rows; ++row)
      for (unsigned column = 0; column < columns; ++column)
        resultCell(kernel.cells, row, column) = encodeResult(static_cast<int>(row + column));
    placeScales(kernel.cells);
    return kernel;
  }

  int expected(unsigned row, unsigned column) const {
    int sum = 0;
    for (unsigned k = 0; k < depth(); ++k) {
      unsigned block = k * scales / depth();
      int scale = scales ? 1 << (exponentAt(row, block) + exponentAt(column + 1, block)) : 1;
      sum += aAt(row, k) * bAt(column, k) * scale;
    }
    return (a.negated != b.negated ? -sum : sum) +
           (accumulates ? static_cast<int>(row + column) : 0);
  }

  void check() const {
    TensorKernel running = kernel();
    if (halfResult) {
      // The upper half of each cell is undefined, so the kernel clears it.
      running.body += "bar.sync 0;";
      for (unsigned column = 0; column < columns; ++column)
        running.body += fmt::format(
            "tcgen05.ld.sync.aligned.32x32b.x1.b32 {{%r0}}, [%own+{0}]; and.b32 %r0, %r0, 0xffff;"
            "tcgen05.wait::ld.sync.aligned; tcgen05.st.sync.aligned.32x32b.x1.b32 [%own+{0}], %r0;"
            "tcgen05.wait::st.sync.aligned;",
            column);
    }
    Cells wanted = running.cells;
    for (unsigned row = 0; row < rows; ++row)
      for (unsigned column = 0; column < columns; ++column)
        resultCell(wanted, row, column) = encodeResult(expected(row, column));
    std::optional<Fault> fault = running.run();
    ASSERT_FALSE(fault) << fault->message << "\n" << running.body;
    EXPECT_TRUE(running.cells == wanted) << running.body;
  }
};

TEST(TensorProducts, EachSwizzleAndMajor) {
  for (unsigned swizzle : {16, 32, 64, 128}) {
    for (bool transposed : {false, true}) {
      Operand operand{half, swizzle, transposed};
      Product{.a = operand, .b = operand}.check();
      operand.element = fp8;
      Product{"f8f6f4", operand, operand}.check();
    }
  }
  Product{"tf32", {single}, {single}}.check();
  Product{"tf32", {single, 128, true}, {single, 128, true}}.check();
}

TEST(TensorProducts, EachType) {
  Product{"f16", {brain, 64, false, true}, {brain, 32}}.check();
  Product{.columns = 8, .halfResult = true}.check();
  Product{.kind = "i8", .a = {signedByte}, .b = {signedByte}, .accumulates = false}.check();
  Product{"f8f6f4", {wideFp8}, {fp4, 128, false, true}}.check();
  Product{"f8f6f4", {fp6, 64, true}, {wideFp6, 32}}.check();
}

TEST(TensorProducts, EachShapeWithAInEitherMemory) {
  for (bool inTensorMemory : {false, true}) {
    Product product{.aInTensorMemory = inTensorMemory};
    for (auto [rows, blocks, firstLane] :
         {std::array{128U, 1U, 0U}, {64, 1, 0}, {64, 1, 16}, {256, 2, 0}, {128, 2, 0}}) {
      product.rows = rows;
      product.blocks = blocks;
      product.firstLane = firstLane;
      product.check();
    }
  }
  for (Element element : {fp8, fp6, fp4})
    Product{.kind = "f8f6f4", .a = {element}, .b = {fp8}, .aInTensorMemory = true}.check();
}

TEST(TensorProducts, Scales) {
  for (auto [rows, blocks] : {std::pair{128U, 1U}, {256, 2}, {128, 2}}) {
    Product product{"mxf8f6f4.block_scale", {fp8}, {fp4}, rows, blocks == 1 ? 40U : 32U, blocks};
    product.scales = 1;
    product.scaleByte = 3;
    product.check();
    product.kind = "mxf4.block_scale.scale_vec::2X";
    product.a = product.b = {packedFp4};
    product.scales = product.scaleByte = 2;
    product.check();
    product.kind = "mxf4nvf4.block_scale.block16";
    product.scales = 4;
    product.scaleByte = 0;
    product.ue4m3 = product.aInTensorMemory = true;
    product.check();
  }
}

TEST(TensorProducts, InvalidOperandsAreFaults) {
  auto messageOf = [](const Product &product) {
    return product.kernel().run().value_or(Fault{}).message;
  };
  EXPECT_THAT(messageOf({.damage = 1 << 23}), HasSubstr("reserved bits"));
  EXPECT_THAT(messageOf({.damage = 2 << 7}), HasSubstr("not of the instruction's kind"));
  EXPECT_THAT(messageOf({.damage = 1 << 7}), HasSubstr("mixes fp16 and bf16"));
  EXPECT_THAT(messageOf({.damage = 3 << 4}), HasSubstr("doesn't suit its factors"));
  EXPECT_THAT(messageOf({.damage = 24 << 24}), HasSubstr("whose M"));
  EXPECT_THAT(messageOf({.damage = 32 << 17}), HasSubstr("whose N"));
  EXPECT_THAT(messageOf({.damage = 8 << 17}), HasSubstr("columns 448 to 543"));
  EXPECT_THAT(messageOf({.firstLane = 16}), HasSubstr("its result at lane 16"));
  EXPECT_THAT(messageOf({.aInTensorMemory = true, .damage = 1 << 15}), HasSubstr("transposes"));
  EXPECT_THAT(messageOf({.kind = "tf32", .a = {single}, .b = {single}, .damage = 1 << 15}),
              HasSubstr("atoms of 32 bytes"));
  EXPECT_THAT(messageOf({"f16.collector::a::use"}), HasSubstr("from the collector"));
}

/// Its two blocks split the columns.
const Product traced{.kind = "mxf8f6f4.block_scale",
                     .a = {fp8},
                     .b = {fp8},
                     .blocks = 2,
                     .aInTensorMemory = true,
                     .scales = 1};

TEST(TensorProducts, ASliceHasARowAColumnTheirScalesAndTheAddend) {
  Case kase = traced.kernel().toCase();
  Launch launch(kase);
  // Row 70 and column 19 are in lane 70 of the second block, at column 3.
  uint64_t in = DeviceMemory::addressOf(0), second = in + 49152, lane = second + 16384 + 70 * 256;
  Slice result = slice(*decodeCase(kase, Stage::Ptx), launch, {.chip = Chip::Blackwell},
                       {DeviceMemory::addressOf(1) + 32768 + 70 * 256 + 12, 4});
  std::set<uint64_t> loads,
      wanted{lane + 12, lane + 4 * aScaleColumn, lane - 3 * 256 + 4 * bScaleColumn};
  for (const SliceValue &value : result.values)
    if (value.address && value.site->op.starts_with("ld.global"))
      loads.insert(*value.address & ~uint64_t{3});
  for (unsigned word = 0; word < 8; ++word) {
    wanted.insert(lane + 4 * (aColumn + word));
    wanted.insert(second + 8192 + 3 * 128 + (4 * word ^ 3 << 4));
  }
  EXPECT_EQ(loads, wanted);
}

TEST(TensorProducts, RangesFollowTheValuesThroughTensorMemory) {
  auto boundsOf = [](const TensorKernel &kernel) {
    Case kase = kernel.toCase();
    Launch earlier(kase), launch(kase);
    ranges::Outcome outcome = ranges::runBounded(*decodeCase(kase, Stage::Ptx), launch,
                                                 {.chip = Chip::Blackwell}, earlier.memory);
    EXPECT_FALSE(outcome.fault || outcome.missesWrites);
    return std::move(outcome.bounds[1]);
  };
  // An element of `out` is two cells. Small whole numbers leave nothing to round.
  TensorKernel kernel = Product{.columns = 8}.kernel();
  size_t lane = Cells::columns / 2;
  kernel.cells.at(5, 0) = fp32.encode(0x1.fffffep-20);
  auto bounds = boundsOf(kernel);
  EXPECT_TRUE(bounds->at(5 * lane).isSet);
  EXPECT_FALSE(bounds->at(5 * lane + 1).isSet);
  EXPECT_FALSE(bounds->at(6 * lane).isSet);

  // A factor that may vary, in one row, makes that row of the result vary.
  kernel = traced.kernel();
  kernel.body = R"(tcgen05.ld.sync.aligned.32x32b.x1.b32 {%r0}, [%own+40];
      tcgen05.wait::ld.sync.aligned; mov.u32 %r1, %clock; setp.eq.u32 %p1, %t, 9;
      selp.b32 %r0, %r1, %r0, %p1; tcgen05.st.sync.aligned.32x32b.x1.b32 [%own+40], %r0;
      tcgen05.wait::st.sync.aligned; barrier.cluster.arrive; barrier.cluster.wait;)" +
                kernel.body;
  bounds = boundsOf(kernel);
  EXPECT_TRUE(bounds->at(9 * lane + 7).isSet);
  EXPECT_FALSE(bounds->at(9 * lane + 8).isSet);
  EXPECT_FALSE(bounds->at(10 * lane + 7).isSet);
}

} // namespace
} // namespace trisect::simt::test
