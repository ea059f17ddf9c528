#include "fuzz/generators/kernel/Memory.h"

namespace trisect::fuzz {
namespace {

constexpr int64_t largestOutput = 1 << 15;

int64_t roundedUp(int64_t number, int64_t step) { return (number + step - 1) / step * step; }

/// The keywords of a load for a mask, whose fill value is always given.
std::string maskAndFill(KernelWriter &py, const std::vector<std::string> &conditions,
                        std::string_view fill) {
  if (conditions.empty())
    return "";
  std::string mask =
      py.bind("mask", conditions.size() == 1 ? conditions[0]
                                             : fmt::format("({})", fmt::join(conditions, ") & (")));
  return fmt::format(", mask={}, other={}", mask, fill);
}

/// A number from 0 that differs in every block and on every trip.
Index placeOfTrip(const KernelWriter &py) {
  Index place{"0"};
  for (const Index &counter : py.counters) {
    if (counter.low == counter.high)
      continue;
    Index trip{counter.low ? fmt::format("({} + {})", counter.text, -counter.low) : counter.text, 0,
               counter.high - counter.low};
    if (place.high > 0) {
      trip = advanced(place, trip, place.high + 1);
      trip.text = "(" + trip.text + ")";
    }
    place = trip;
  }
  return place;
}

/// A descriptor or a block pointer, which knows where its tensor ends.
struct Window {
  std::string name;
  bool isDescriptor;
  std::string offsets, axes;

  const char *kind() const { return isDescriptor ? "descriptor" : "block pointer"; }
};

/// Onto a new buffer, in which it moves along `axis` by whole tiles.
std::optional<Window> openWindow(KernelWriter &py, const Tile &like, size_t axis,
                                 const Index &place, std::string_view stem, Values values) {
  const Shape &shape = like.shape;
  size_t last = like.rank() - 1;
  // A descriptor's rows are whole multiples of 16 bytes.
  int64_t unit = 16 / static_cast<int64_t>(byteSize(like.type));
  bool isDescriptor = py.draft.has(Ability::Descriptors) &&
                      py.random.chance(py.favoursWindows ? 90 : 60) && like.rank() > 1 &&
                      shape[last - 1] >= 8 && shape[last] >= 2 * unit &&
                      std::ranges::max(shape) <= 256;
  if ((!isDescriptor && !py.draft.has(Ability::BlockPointers)) || place.low < 0)
    return std::nullopt;
  Shape whole = withDim(shape, axis, shape[axis] * (place.high + 1)), strides(like.rank());
  Shape order = rowMajorOrder(like.rank());
  int64_t size = 1;
  for (int64_t each : order) {
    strides[each] = size;
    size = roundedUp(size * whole[each], 16);
    whole[each] -= py.random.chance(40) ? py.random.between(0, shape[each] / 2) : 0;
  }
  if (isDescriptor && stem == "out")
    whole[last] = roundedUp(whole[last], unit);
  std::string buffer = py.draft.addBuffer(stem, like.type, size, values);
  std::vector<std::string> offsets(like.rank(), "0");
  offsets[axis] = fmt::format("{} * {}", place.text, shape[axis]);
  Window window{"", isDescriptor, fmt::format("{}", fmt::join(offsets, ", ")), pythonTuple(order)};
  auto describe = [&] {
    window.name = py.bind("desc", fmt::format("tl.make_tensor_descriptor({}, [{}], [{}], [{}])",
                                              buffer, fmt::join(whole, ", "),
                                              fmt::join(strides, ", "), fmt::join(shape, ", ")));
  };
  if (!isDescriptor)
    window.name = py.bind("block", fmt::format("tl.make_block_ptr({}, {}, {}, ({},), {}, {})",
                                               buffer, pythonTuple(whole), pythonTuple(strides),
                                               window.offsets, pythonTuple(shape), window.axes));
  else if (py.isInLoop() && py.random.chance(75))
    py.beforeLoop(describe);
  else
    describe();
  return window;
}

std::optional<Tile> loadWindow(KernelWriter &py, const Tile &like, size_t axis, Values values) {
  std::optional<Window> window = openWindow(py, like, axis, py.counters.back(), "in", values);
  if (!window)
    return std::nullopt;
  py.cover(fmt::format("{} load", window->kind()), like);
  return py.define(like.type, like.shape,
                   window->isDescriptor
                       ? fmt::format("{}.load([{}])", window->name, window->offsets)
                       : fmt::format("tl.load({}, boundary_check={}, padding_option=\"zero\")",
                                     window->name, window->axes));
}

bool storeWindow(KernelWriter &py, const Tile &like, const std::string &value) {
  std::optional<Window> window = openWindow(py, like, 0, placeOfTrip(py), "out", Values::stale());
  if (!window)
    return false;
  py.cover(fmt::format("{} store", window->kind()), like);
  py.line(
      window->isDescriptor
          ? fmt::format("{}.store([{}], {})", window->name, window->offsets, value)
          : fmt::format("tl.store({}, {}, boundary_check={})", window->name, value, window->axes));
  return true;
}

/// Pointers that the innermost loop moves on at the end of each trip.
struct Cursor {
  size_t axis;
  int64_t step;
  /// In elements, once the strides are known.
  int64_t distance = 0;
};

/// Pointers into a new buffer that is just large enough for the indices.
std::string pointersAt(KernelWriter &py, const Tile &like, const std::vector<Index> &indices,
                       Values values, Cursor *cursor, int64_t trips) {
  Random &random = py.random;
  Shape order = random.chance(70) ? rowMajorOrder(like.rank()) : random.permutation(like.rank());
  int64_t stride = 1;
  Index offsets;
  for (int64_t axis : order) {
    const Index &index = indices[axis];
    offsets.text =
        fmt::format("{}{}{}{}", index.text, stride == 1 ? "" : " * " + spelled(py, stride),
                    offsets.text.empty() ? "" : " + ", offsets.text);
    offsets.low += index.low * stride;
    offsets.high += index.high * stride;
    if (cursor && cursor->axis == static_cast<size_t>(axis))
      cursor->distance = cursor->step * stride;
    // Rows may overlap, since nothing writes them.
    stride *= like.shape[axis] * random.pick({1, 1, 1, 2});
    stride += random.chance(15) ? random.pick({1, 2, 4, 8, 16}) : 0;
  }
  bool isTransformed = like.rank() > 1 && random.chance(py.favoursIndices ? 25 : 3);
  if (isTransformed)
    offsets = transformed(py, offsets, 1, std::max(-offsets.low, offsets.high) + 256);
  else if (like.rank() == 0)
    offsets = py.counters.back();
  // With no brackets, each term is added to the pointers in turn.
  if (isTransformed || random.chance(30))
    offsets.text = fmt::format("({}){}", offsets.text, random.chance(25) ? ".to(tl.int64)" : "");
  int64_t start = roundedUp(std::max<int64_t>(-offsets.low, 0), 16);
  int64_t size = start + std::max<int64_t>(offsets.high, 0) + 1;
  size += cursor ? cursor->distance * trips : 0;
  return fmt::format("{}{} + {}", py.draft.addBuffer("in", like.type, size, values),
                     start ? fmt::format(" + {}", start) : "", offsets.text);
}

/// `pick` gives the indices. With a cursor it is called before the loop.
std::string pointersOf(KernelWriter &py, const Tile &like, Values values,
                       std::optional<Cursor> cursor,
                       const std::function<std::vector<Index>()> &pick) {
  if (!cursor)
    return pointersAt(py, like, pick(), values, nullptr, 0);
  std::string name;
  int64_t trips = py.mostTrips();
  py.beforeLoop(
      [&] { name = py.bind("p", pointersAt(py, like, pick(), values, &*cursor, trips)); });
  py.endTripWith(fmt::format("{} += {}", name, spelled(py, cursor->distance)));
  return name;
}

std::string pickFill(KernelWriter &py, ScalarType type, Values values, bool mayBeAny) {
  Random &random = py.random;
  if (mayBeAny && isFloat(type) && random.chance(30))
    return py.hasSpecialValues ? random.pick({"float(\"-inf\")", "float(\"nan\")", "-0.0"})
                               : "-1.5";
  if (mayBeAny && isSignedInteger(type) && random.chance(30))
    return std::to_string(random.between(-100, -1));
  return fmt::format("{}{}", random.between(std::max<int64_t>(values.low, 0), values.high),
                     isFloat(type) ? ".0" : "");
}

} // namespace

Tile load(KernelWriter &py, ScalarType type, const Shape &shape, std::optional<Values> given) {
  Random &random = py.random;
  Values values = given ? *given : py.pickValues(type);
  Tile like{"", type, shape};
  if (!shape.empty() && !given && random.chance(8))
    if (std::optional<Tile> tile = loadWindow(py, like, random.below(shape.size()), values))
      return *tile;
  std::optional<Cursor> cursor;
  if (!shape.empty() && py.isInLoop() && random.chance(30)) {
    size_t axis = random.below(shape.size());
    cursor = {axis, random.chance(70) ? shape[axis] : random.between(1, 8)};
  }
  std::vector<Index> indices;
  std::string pointers = pointersOf(py, like, values, cursor, [&] {
    for (size_t axis = 0; axis < shape.size(); ++axis)
      indices.push_back(pickIndex(py, shape, axis));
    return indices;
  });
  std::vector<std::string> conditions;
  for (size_t axis = 0; axis < shape.size(); ++axis)
    if (random.chance(25))
      conditions.push_back(random.chance(65) ? pickMask(py, indices)
                                             : pickMask(py, {pickIndex(py, shape, axis)}));
  if (random.chance(6))
    conditions.push_back(pickCondition(py, py.counters.back()));
  py.cover("load", like,
           {conditions.empty() ? "unmasked" : "masked", cursor ? "carried" : "computed"});
  std::string fill = !conditions.empty() && !given && random.chance(12)
                         ? py.use(load(py, type, shape, values))
                         : pickFill(py, type, values, !given);
  return py.define(type, shape,
                   fmt::format("tl.load({}{})", pointers, maskAndFill(py, conditions, fill)));
}

Tile loadDense(KernelWriter &py, ScalarType type, const Shape &shape, size_t axis, Values values) {
  Random &random = py.random;
  Tile like{"", type, shape};
  if (random.chance(py.favoursWindows ? 90 : 8))
    if (std::optional<Tile> tile = loadWindow(py, like, axis, values))
      return *tile;
  Index depth = advanced(range(shape, axis), py.counters.back(), shape[axis]);
  depth.text = "(" + depth.text + ")";
  std::optional<Cursor> cursor;
  if (py.isInLoop() && random.chance(45))
    cursor = {axis, shape[axis]};
  std::vector<Index> indices;
  std::string pointers = pointersOf(py, like, values, cursor, [&] {
    for (size_t each = 0; each < shape.size(); ++each)
      indices.push_back(each == axis && !cursor ? depth : range(shape, each));
    return indices;
  });
  indices[axis] = depth;
  std::vector<std::string> conditions;
  for (const Index &index : indices)
    if (random.chance(25))
      conditions.push_back(raggedEdge(py, index));
  Values fills =
      Values::between(values.low, random.chance(75) && values.low <= 0 ? 0 : values.high);
  return py.define(type, shape,
                   fmt::format("tl.load({}{})", pointers,
                               maskAndFill(py, conditions, pickFill(py, type, fills, false))));
}

bool hasRoomFor(const KernelWriter &py, const Tile &tile) {
  return !py.isInLoop() || (placeOfTrip(py).high + 1) * elementCount(tile.shape) <= largestOutput;
}

std::string distinctPointers(KernelWriter &py, const Tile &like, std::string_view stem,
                             Values values) {
  Random &random = py.random;
  const Shape &shape = like.shape;
  int64_t size = 1;
  std::string terms;
  for (int64_t axis :
       random.chance(70) ? rowMajorOrder(like.rank()) : random.permutation(like.rank())) {
    std::string index = range(shape, axis).text;
    // Each of these only changes the order.
    if (int64_t offset = random.powerOfTwo(1, shape[axis]) % shape[axis]; random.chance(9))
      index = fmt::format(
          fmt::runtime(random.pick({"({1} - 1 - {0})", "(({0} + {2}) % {1})", "({0} ^ {2})"})),
          index, shape[axis], offset);
    terms.insert(0, fmt::format(" + {}{}", index, size == 1 ? "" : " * " + spelled(py, size)));
    size = size * shape[axis] + (random.chance(10) ? random.pick({1, 4, 16}) : 0);
  }
  Index place = placeOfTrip(py);
  if (place.high > 0)
    terms.insert(0, fmt::format(" + {} * {}", place.text, size));
  return py.draft.addBuffer(stem, like.type, size * (place.high + 1), values) + terms;
}

void store(KernelWriter &py, const Tile &tile) {
  Random &random = py.random;
  Tile stored = tile;
  if (tile.type == ScalarType::I1)
    stored.type = ScalarType::I8;
  std::string value = py.converted(tile, stored.type);
  if (tile.rank() > 0 && random.chance(py.favoursWindows ? 60 : 6) &&
      storeWindow(py, stored, value))
    return;
  std::string pointers = distinctPointers(py, stored, "out", Values::stale()), mask;
  if (elementCount(tile.shape) >= 16 && random.chance(py.favoursIndices ? 45 : 20)) {
    std::vector<Index> indices;
    for (int64_t left = random.between(1, 2); left > 0; --left)
      indices.push_back(pickIndex(py, tile.shape, random.below(tile.rank())));
    mask = ", mask=" + pickMask(py, indices);
  }
  py.line(fmt::format("tl.store({}, {}{})", pointers, value, mask));
}

} // namespace trisect::fuzz
