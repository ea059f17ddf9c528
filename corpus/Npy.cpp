#include "corpus/Npy.h"

#include "corpus/Values.h"
#include "support/Limits.h"

#include <fmt/ranges.h>
#include <llvm/ADT/SmallVector.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/MathExtras.h>
#include <llvm/Support/Regex.h>

#include <cstring>

namespace trisect {
namespace {

constexpr std::string_view magic = "\x93NUMPY";
/// NumPy's own limits.
constexpr size_t maxHeaderBytes = 10'000, maxRank = 64;

/// NumPy's code for the type, less its byte order.
std::string typeCode(ScalarType type) {
  bool native = type == ScalarType::F16 || type == ScalarType::F32 || type == ScalarType::F64;
  char kind = type == ScalarType::I1 ? 'b' : native ? 'f' : isSignedInteger(type) ? 'i' : 'u';
  return fmt::format("{}{}", kind, byteSize(type));
}

uint64_t bytesOf(ScalarType type, const std::vector<int64_t> &shape) {
  uint64_t size = byteSize(type);
  for (int64_t dim : shape)
    size = llvm::SaturatingMultiply<uint64_t>(size, dim);
  return size;
}

/// Calls `use` with an unsigned integer as large as the type.
auto withWordOf(ScalarType type, auto use) {
  switch (byteSize(type)) {
  case 1: return use(uint8_t{});
  case 2: return use(uint16_t{});
  case 4: return use(uint32_t{});
  default: return use(uint64_t{});
  }
}

/// The header of a .npy file: a Python dictionary literal with three keys.
class Header {
public:
  Header(const fs::path &path, llvm::StringRef text) : path(path), text(text) {}

  llvm::StringRef typeDescription() const { return field("descr", "'([^']*)'"); }
  bool isColumnMajor() const { return field("fortran_order", "(True|False)") == "True"; }

  bool describes(ScalarType type) const {
    llvm::StringRef description = typeDescription();
    bool isFlagInByte = type == ScalarType::I1 && description == "|u1";
    return description == "<" + typeCode(type) || description == "|" + typeCode(type) ||
           isFlagInByte;
  }

  std::vector<int64_t> shape() const {
    std::vector<int64_t> dims;
    for (llvm::StringRef dim : llvm::split(field("shape", "\\(([0-9, ]*)\\)"), ','))
      if (!dim.trim().empty() && dim.trim().getAsInteger(10, dims.emplace_back()))
        throw BadInput({path}, fmt::format("its shape has the bad dim '{}'", dim.trim().str()));
    if (dims.size() > maxRank)
      throw BadInput({path}, fmt::format("its shape has more than {} dims", maxRank));
    return dims;
  }

private:
  llvm::StringRef field(std::string_view key, std::string_view pattern) const {
    llvm::SmallVector<llvm::StringRef, 2> groups;
    if (!llvm::Regex(fmt::format("'{}': *{}", key, pattern)).match(text, &groups))
      throw BadInput({path}, fmt::format("its .npy header has no readable '{}'", key));
    return groups[1];
  }

  const fs::path &path;
  llvm::StringRef text;
};

void requireRoomFor(const fs::path &path) {
  if (std::error_code error; fs::file_size(path, error) > memoryLimit() && !error)
    throw Unsupported({path}, pastByteLimit("a buffer this large", memoryLimit()));
}

/// Removes the preamble and header from `file`, and returns the header.
llvm::StringRef takeHeader(const fs::path &path, llvm::StringRef &file) {
  if (!file.consume_front(magic))
    throw BadInput({path}, "not a .npy file: it doesn't start with NumPy's magic bytes");
  size_t lengthBytes = file.starts_with("\1") ? 2 : 4;
  uint32_t length = 0;
  if (file.size() >= 2 + lengthBytes)
    std::memcpy(&length, file.data() + 2, lengthBytes);
  if (length > maxHeaderBytes)
    throw BadInput({path}, fmt::format("its header is longer than {} bytes", maxHeaderBytes));
  if (file.size() < 2 + lengthBytes + length)
    throw BadInput({path}, "truncated: the file ends inside its header");
  llvm::StringRef header = file.substr(2 + lengthBytes, length);
  file = file.drop_front(2 + lengthBytes + length);
  return header;
}

/// NumPy saves a transposed array with its first index varying fastest.
Array inRowMajorOrder(const Array &stored) {
  Array array = stored;
  for (size_t index = 0; index < array.size(); ++index) {
    size_t rest = index, source = 0;
    for (int64_t dim : llvm::reverse(array.shape)) {
      source = source * dim + rest % dim;
      rest /= dim;
    }
    array.setBits(index, stored.bitsAt(source));
  }
  return array;
}

std::vector<int64_t> checkedShape(const fs::path &path, const Header &header, llvm::StringRef data,
                                  ScalarType type) {
  if (!header.describes(type))
    throw BadInput({path},
                   fmt::format("its elements are '{}', but {} needs '<{}'",
                               header.typeDescription().str(), nameOf(type), typeCode(type)));
  std::vector<int64_t> shape = header.shape();
  uint64_t size = bytesOf(type, shape);
  if (data.size() != size)
    throw BadInput({path},
                   fmt::format("{}: its shape needs {} bytes of data, and it has {}",
                               data.size() < size ? "truncated" : "too long", size, data.size()));
  return shape;
}

Array readElements(const fs::path &path, const Header &header, llvm::StringRef data,
                   ScalarType type) {
  std::vector<int64_t> shape = checkedShape(path, header, data, type);
  requireRoomFor(path);
  const auto *first = reinterpret_cast<const std::byte *>(data.data());
  Array array{type, std::move(shape), {first, first + data.size()}};
  return header.isColumnMajor() ? inRowMajorOrder(array) : std::move(array);
}

} // namespace

Array Array::zeros(ScalarType type, std::vector<int64_t> shape) {
  uint64_t size = bytesOf(type, shape);
  if (size > memoryLimit())
    throw Unsupported({}, pastByteLimit("a buffer this large", memoryLimit()));
  return {type, std::move(shape), Bytes(size)};
}

// A copy of a size that the compiler doesn't know would cost ten times as much.
uint64_t Array::bitsAt(size_t index) const {
  return withWordOf(type, [&](auto word) -> uint64_t {
    std::memcpy(&word, bytes.data() + index * sizeof word, sizeof word);
    return word;
  });
}

void Array::setBits(size_t index, uint64_t bits) {
  withWordOf(type, [&](auto word) {
    word = bits;
    std::memcpy(bytes.data() + index * sizeof word, &word, sizeof word);
  });
}

std::string Array::coordinatesOf(size_t index) const {
  std::vector<size_t> coordinates(shape.size());
  for (size_t axis = shape.size(); axis-- > 0; index /= shape[axis])
    coordinates[axis] = index % shape[axis];
  return fmt::format("[{}]", fmt::join(coordinates, ","));
}

Array readNpy(const fs::path &path, ScalarType type) {
  Array array;
  viewFile(path, [&](llvm::StringRef data) {
    Header header(path, takeHeader(path, data));
    array = readElements(path, header, data, type);
  });
  return array;
}

Array mapNpy(const fs::path &path, ScalarType type) {
  constexpr size_t leastMappedBytes = 1 << 20;
  Array array;
  viewFile(path, [&](llvm::StringRef file) {
    llvm::StringRef data = file;
    Header header(path, takeHeader(path, data));
    if (data.size() < leastMappedBytes || header.isColumnMajor() || !fs::is_regular_file(path)) {
      array = readElements(path, header, data, type);
      return;
    }
    array = {type, checkedShape(path, header, data, type),
             Bytes::ofFile(path, file.size() - data.size())};
    if (array.bytes.size() != data.size())
      throw BadInput({path}, "can't read it: it has changed while it was being read");
  });
  return array;
}

Array readNumericNpy(const fs::path &path, std::optional<ScalarType> preferred) {
  using enum ScalarType;
  requireRoomFor(path);
  std::string contents = readFile(path);
  llvm::StringRef data = contents;
  Header header(path, takeHeader(path, data));
  for (ScalarType type :
       {preferred.value_or(U8), U8, U16, U32, U64, I1, I8, I16, I32, I64, F16, F32, F64})
    if (header.describes(type))
      return readElements(path, header, data, type);
  throw BadInput({path}, fmt::format("its elements are '{}', which are not little-endian booleans, "
                                     "integers or floats",
                                     header.typeDescription().str()));
}

FileContents npyFile(const Array &array) {
  std::string header =
      fmt::format("{{'descr': '{}{}', 'fortran_order': False, 'shape': ({}{}), }}",
                  byteSize(array.type) == 1 ? '|' : '<', typeCode(array.type),
                  fmt::join(array.shape, ", "), array.shape.size() == 1 ? "," : "");
  size_t preamble = magic.size() + 4;
  header.resize(llvm::alignTo(preamble + header.size() + 1, 64) - preamble - 1, ' ');
  header += '\n';

  std::string start(magic);
  start += {1, 0, static_cast<char>(header.size()), static_cast<char>(header.size() >> 8)};
  return {start + header, {reinterpret_cast<const char *>(array.bytes.data()), array.bytes.size()}};
}

} // namespace trisect
