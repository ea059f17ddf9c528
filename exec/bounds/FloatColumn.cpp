#include "exec/bounds/FloatColumn.h"

namespace trisect::tile {
namespace {

TRISECT_INLINE const double *chooseIdeals(const FloatColumn &given, size_t count, Chunk &buffer) {
  const FloatColumn column = given;
  if (allOf(column.bounds.tags, count))
    return column.bounds.column(BoundFormat::Ideal);
  TRISECT_INDEPENDENT
  for (size_t i = 0; i < count; ++i)
    buffer[i] = column.ideal(i);
  return buffer.data();
}

} // namespace

const double *readIdeals(const FloatColumn &column, size_t count, Chunk &buffer) {
  static const auto choose = vectorised<chooseIdeals>();
  return column.hasBounds() ? choose(column, count, buffer) : column.numbers;
}

bool isSame(const Bound &bound, const Sum &sum, const Bound &otherBound, const Sum &otherSum) {
  auto fieldsOf = [](const Bound &bound, const Sum &sum) {
    return std::tuple(bound.low, bound.high, bound.mayBeNan, sum.kind, orderOf(sum.exact.low),
                      orderOf(sum.exact.high), sum.exact.mayBeNan, sum.magnitude, sum.weight,
                      sum.grain, sum.epsilon, sum.foldWeight);
  };
  return fieldsOf(bound, sum) == fieldsOf(otherBound, otherSum);
}

} // namespace trisect::tile
