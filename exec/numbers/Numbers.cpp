#include "exec/numbers/Numbers.h"

#include "exec/semantics/Halves.h"

#include <cstring>
#include <map>

namespace trisect::tile {
namespace {

template <typename Word, uint64_t Mask = UINT64_MAX>
TRISECT_INLINE void widen(const std::byte *from, uint64_t *__restrict to, size_t count) {
  for (size_t i = 0; i < count; ++i) {
    Word word;
    std::memcpy(&word, from + i * sizeof word, sizeof word);
    to[i] = word & Mask;
  }
}

template <typename Word>
TRISECT_INLINE void narrow(const uint64_t *from, std::byte *__restrict to, size_t count) {
  for (size_t i = 0; i < count; ++i) {
    auto word = static_cast<Word>(from[i]);
    std::memcpy(to + i * sizeof word, &word, sizeof word);
  }
}

template <typename Word, uint64_t Mask = UINT64_MAX> Storage storageIn() {
  return {sizeof(Word), vectorised<widen<Word, Mask>>(), vectorised<narrow<Word>>()};
}

template <auto Convert, typename From, typename To>
TRISECT_INLINE void convertEach(const From *from, To *__restrict to, size_t count) {
  for (size_t i = 0; i < count; ++i)
    to[i] = Convert(from[i]);
}

template <auto Convert, typename From, typename To>
void convertAll(const From *from, To *to, size_t count) {
  static const auto all = vectorised<convertEach<Convert, From, To>>();
  all(from, to, count);
}

/// An element in memory, where it need not be aligned.
template <typename Word> struct [[gnu::packed, gnu::may_alias]] Stored {
  Word bits;
};

template <auto Decode, typename Word> TRISECT_INLINE double loadAs(Stored<Word> stored) {
  return Decode(stored.bits);
}
template <typename Word, auto Decode>
void loadAll(const std::byte *bytes, double *numbers, size_t count) {
  convertAll<loadAs<Decode, Word>>(reinterpret_cast<const Stored<Word> *>(bytes), numbers, count);
}

template <auto Encode, typename Word> TRISECT_INLINE Stored<Word> storeAs(double x) {
  return {static_cast<Word>(Encode(std::bit_cast<uint32_t>(static_cast<float>(x))))};
}
template <typename Word, auto Encode>
void storeAll(const double *numbers, std::byte *bytes, size_t count) {
  convertAll<storeAs<Encode, Word>>(numbers, reinterpret_cast<Stored<Word> *>(bytes), count);
}

TRISECT_INLINE uint32_t sameBits(uint32_t bits) { return bits; }

/// Rounds to odd in fp32 first, after which rounding to a far narrower format is right.
template <auto Narrow> TRISECT_INLINE uint64_t encodeThroughSingle(double x) {
  constexpr uint64_t lost = lowBits(fp64.fractionBits - fp32.fractionBits);
  auto bits = std::bit_cast<uint64_t>(x);
  auto odd = std::bit_cast<double>((bits | ((bits & lost) + lost)) & ~lost);
  return Narrow(std::bit_cast<uint32_t>(static_cast<float>(odd)));
}

template <const FloatFormat &Format> TRISECT_INLINE double decodeAs(uint64_t bits) {
  return Format.decode(bits);
}
template <const FloatFormat &Format> TRISECT_INLINE uint64_t encodeAs(double x) {
  return Format.encode(x);
}

/// As `fp16.decode`, by the processor's own instruction.
TRISECT_INLINE double halfAsDouble(uint64_t bits) {
  float value = std::bit_cast<_Float16>(static_cast<uint16_t>(bits));
  return value != value ? std::copysign(std::numeric_limits<float>::quiet_NaN(), value) : value;
}

TRISECT_INLINE double bfloatAsDouble(uint64_t bits) {
  auto value = std::bit_cast<float>(static_cast<uint32_t>(bits) << 16);
  return value != value ? std::copysign(std::numeric_limits<float>::quiet_NaN(), value) : value;
}

TRISECT_INLINE float halfAsFloat(uint64_t bits) { return std::bit_cast<float>(halfToSingle(bits)); }

/// A NaN is made one that stays so if it is cut to tf32.
template <unsigned Shift> TRISECT_INLINE float topAsFloat(uint64_t bits) {
  auto value = std::bit_cast<float>(static_cast<uint32_t>(bits << Shift));
  return value != value ? std::numeric_limits<float>::quiet_NaN() : value;
}

TRISECT_INLINE uint64_t bitsOfFloat(float x) {
  return x != x ? static_cast<uint32_t>(fp32.nanBits()) : std::bit_cast<uint32_t>(x);
}

template <typename Number>
void decodeAny(ScalarType type, const uint64_t *bits, Number *numbers, size_t count) {
  const FloatFormat format = formatOf(type);
  if (bitWidth(type) > 8) {
    std::transform(bits, bits + count, numbers, [&](uint64_t x) { return format.decode(x); });
    return;
  }
  thread_local std::map<ScalarType, std::array<Number, 256>> tables;
  auto [entry, isNew] = tables.try_emplace(type);
  std::array<Number, 256> &table = entry->second;
  for (size_t byte = 0; isNew && byte < table.size(); ++byte)
    table[byte] = format.decode(byte);
  std::transform(bits, bits + count, numbers, [&](uint8_t x) { return table[x]; });
}

} // namespace

Storage storageOf(ScalarType type) {
  static const std::array bySize{storageIn<uint8_t>(), storageIn<uint16_t>(), storageIn<uint32_t>(),
                                 storageIn<uint64_t>()};
  return type == ScalarType::I1 ? storageIn<uint8_t, 1>()
                                : bySize[std::countr_zero(byteSize(type))];
}

void decodeNumbers(ScalarType type, const uint64_t *bits, double *numbers, size_t count) {
  switch (type) {
  case ScalarType::F16: return convertAll<halfAsDouble>(bits, numbers, count);
  case ScalarType::BF16: return convertAll<bfloatAsDouble>(bits, numbers, count);
  case ScalarType::F32: return convertAll<decodeAs<fp32>>(bits, numbers, count);
  case ScalarType::F64: return convertAll<decodeAs<fp64>>(bits, numbers, count);
  default: break;
  }
  if (isFloat(type))
    decodeAny(type, bits, numbers, count);
  else
    std::transform(bits, bits + count, numbers,
                   [width = bitWidth(type)](uint64_t x) { return signExtend(x, width); });
}

void decodeNumbers(ScalarType type, const uint64_t *bits, float *numbers, size_t count) {
  switch (type) {
  case ScalarType::F16: return convertAll<halfAsFloat>(bits, numbers, count);
  case ScalarType::BF16: return convertAll<topAsFloat<16>>(bits, numbers, count);
  case ScalarType::F32: return convertAll<topAsFloat<0>>(bits, numbers, count);
  default: decodeAny(type, bits, numbers, count);
  }
}

void decodeNumbers(ScalarType type, const std::byte *bytes, double *numbers, size_t count) {
  switch (type) {
  case ScalarType::F16: return loadAll<uint16_t, halfAsDouble>(bytes, numbers, count);
  case ScalarType::BF16: return loadAll<uint16_t, bfloatAsDouble>(bytes, numbers, count);
  case ScalarType::F32: return loadAll<uint32_t, decodeAs<fp32>>(bytes, numbers, count);
  default: break;
  }
  std::array<uint64_t, chunkSize> bits;
  storageOf(type).read(bytes, bits.data(), count);
  decodeNumbers(type, bits.data(), numbers, count);
}

void encodeFloats(ScalarType type, const double *numbers, uint64_t *bits, size_t count,
                  Rounding rounding, Overflow overflow) {
  if (rounding == Rounding::NearestEven && overflow == Overflow::Ieee) {
    switch (type) {
    case ScalarType::F16:
      return convertAll<encodeThroughSingle<singleToHalf>>(numbers, bits, count);
    case ScalarType::BF16: return convertAll<encodeAs<bf16>>(numbers, bits, count);
    case ScalarType::F32: return convertAll<encodeAs<fp32>>(numbers, bits, count);
    case ScalarType::F64: return convertAll<encodeAs<fp64>>(numbers, bits, count);
    default: break;
    }
  }
  std::transform(numbers, numbers + count, bits, [=, format = formatOf(type)](double x) {
    return format.encode(x, rounding, overflow);
  });
}

void encodeFloats(ScalarType type, const float *numbers, uint64_t *bits, size_t count) {
  if (type == ScalarType::F32)
    return convertAll<bitsOfFloat>(numbers, bits, count);
  Chunk chunk;
  for (size_t first = 0; first < count; first += chunkSize) {
    size_t size = std::min(chunkSize, count - first);
    std::copy_n(numbers + first, size, chunk.begin());
    encodeFloats(type, chunk.data(), bits + first, size);
  }
}

void storeNumbers(ScalarType type, const double *numbers, std::byte *bytes, size_t count) {
  switch (type) {
  case ScalarType::F16: return storeAll<uint16_t, singleToHalf>(numbers, bytes, count);
  case ScalarType::BF16: return storeAll<uint16_t, singleToBfloat>(numbers, bytes, count);
  case ScalarType::F32: return storeAll<uint32_t, sameBits>(numbers, bytes, count);
  default: break;
  }
  Storage storage = storageOf(type);
  std::array<uint64_t, chunkSize> bits;
  for (size_t first = 0; first < count; first += chunkSize) {
    size_t size = std::min(chunkSize, count - first);
    encodeFloats(type, numbers + first, bits.data(), size);
    storage.write(bits.data(), bytes + first * storage.size, size);
  }
}

} // namespace trisect::tile
