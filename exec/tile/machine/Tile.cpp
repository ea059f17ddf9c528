#include "exec/tile/machine/Tile.h"

#include <numeric>

namespace trisect::tile {
namespace {

/// Calls `visit` with a pointer to each plane member of Tile.
template <typename Visit> void forEachPlane(Visit visit) {
  visit(&Tile::bits);
  visit(&Tile::undefined);
  visit(&Tile::bounds);
  visit(&Tile::sums);
  visit(&Tile::nodes);
}

/// Calls `move(out, in…)` for each column of `to` that the sources give a meaning. An `in` is null
/// where its source has only defaults.
template <typename T> void forEachColumn(T *to, auto move, const auto &...sources) {
  move(to, (sources.empty() ? nullptr : sources.data())...);
}

template <typename Format>
void forEachColumn(Rows<Format, double> to, auto move, const auto &...sources) {
  move(to.tags, sources.view().tags...);
  size_t fields = std::max({sources.fieldsInUse()...});
  for (size_t field = 0; field < fields; ++field)
    move(to.column(field), (sources.empty() ? nullptr : sources.view().column(field))...);
}

template <typename T>
TRISECT_INLINE void blendEach(const uint64_t *condition, const T *whenSet, const T *otherwise,
                              T *__restrict out, size_t count) {
  auto blend = [&](auto a, auto b) __attribute__((always_inline)) {
    for (size_t i = 0; i < count; ++i) {
      T first = a(i), second = b(i);
      out[i] = condition[i] ? first : second;
    }
  };
  auto from = [](const T *in) { return [in](size_t i) { return in[i]; }; };
  auto zero = [](size_t) { return T{}; };
  if (whenSet && otherwise)
    blend(from(whenSet), from(otherwise));
  else if (whenSet)
    blend(from(whenSet), zero);
  else
    blend(zero, from(otherwise));
}

template <typename T>
TRISECT_INLINE void gatherEach(const T *in, const Runs &runs, T *__restrict out) {
  auto follow = [&](auto length, auto step) __attribute__((always_inline)) {
    for (uint32_t start : runs.starts) {
      for (int64_t i = 0; i < length; ++i)
        out[i] = in[start + i * step];
      out += length;
    }
  };
  if (runs.length == 1)
    follow(std::integral_constant<int, 1>(), 0);
  else if (runs.step == 0)
    follow(runs.length, std::integral_constant<int, 0>());
  else if (runs.step == 1)
    follow(runs.length, std::integral_constant<int, 1>());
  else if (runs.step == 2)
    follow(runs.length, std::integral_constant<int, 2>());
  else
    follow(runs.length, runs.step);
}

TRISECT_INLINE void fillBits(uint64_t *bits, size_t count, uint64_t value) {
  for (size_t i = 0; i < count; ++i)
    bits[i] = value;
}

} // namespace

Runs::Runs(const Indices &indices) : length(std::max<size_t>(indices.size(), 1)) {
  auto stepAt = [&](size_t i) { return int64_t{indices[i]} - indices[i - 1]; };
  step = indices.size() > 1 ? stepAt(1) : 1;
  for (size_t i = 2; i < indices.size() && length > 1; ++i)
    if (stepAt(i) != step)
      length = std::gcd(length, i);
  for (size_t i = 0; i < indices.size(); i += length)
    starts.push_back(indices[i]);
}

void Tile::setOrigin(size_t index, Origin origin) {
  if (origin != originAt(index))
    undefined.edit(size())[index] = origin;
}

void Tile::setBound(size_t index, const Bound &bound) {
  if (bound.isSet || !bounds.empty())
    bounds.edit(size()).set(index, bound);
}

void Tile::setSum(size_t index, const Sum &sum) {
  if (sum.kind != Sum::Kind::None || !sums.empty())
    sums.edit(size()).set(index, sum);
}

void Tile::splat(const Tile &scalar, size_t count) {
  static const auto fillAllBits = vectorised<fillBits>();
  fillAllBits(reset(count), count, scalar.bits[0]);
  forEachPlane([&](auto plane) {
    if ((this->*plane).empty() && !(scalar.*plane).empty())
      (this->*plane).fill(count, (scalar.*plane)[0]);
  });
}

void Tile::gather(const Tile &source, std::span<const uint32_t> from) {
  reset(from.size());
  auto move = [&](auto *out, const auto *in) {
    for (uint32_t index : from)
      *out++ = in[index];
  };
  forEachPlane([&](auto plane) {
    if (!(source.*plane).empty())
      forEachColumn((this->*plane).overwrite(from.size()), move, source.*plane);
  });
}

void Tile::scatter(const Tile &source, std::span<const uint32_t> to) {
  auto move = [&]<typename T>(T *out, const T *in) {
    for (size_t i = 0; i < to.size(); ++i)
      out[to[i]] = in ? in[i] : T{};
  };
  forEachPlane([&](auto plane) {
    if (!(source.*plane).empty() || !(this->*plane).empty())
      forEachColumn((this->*plane).edit(size()), move, source.*plane);
  });
}

void Tile::gather(const Tile &source, const Runs &from, size_t offset) {
  reset(from.size());
  auto move = [&]<typename T>(T *out, const T *in) {
    static const auto gatherAll = vectorised<gatherEach<T>>();
    gatherAll(in + offset, from, out);
  };
  forEachPlane([&](auto plane) {
    if (!(source.*plane).empty())
      forEachColumn((this->*plane).overwrite(from.size()), move, source.*plane);
  });
}

void Tile::scatter(const Tile &source, const Runs &to) {
  auto move = [&]<typename T>(T *out, const T *in) {
    for (size_t run = 0; run < to.starts.size(); ++run) {
      T *first = out + to.starts[run];
      if (to.step != 1)
        for (int64_t i = 0; i < to.length; ++i)
          first[i * to.step] = in ? in[run * to.length + i] : T{};
      else if (in)
        std::copy_n(in + run * to.length, to.length, first);
      else
        std::fill_n(first, to.length, T{});
    }
  };
  forEachPlane([&](auto plane) {
    if (!(source.*plane).empty() || !(this->*plane).empty())
      forEachColumn((this->*plane).edit(size()), move, source.*plane);
  });
}

void Tile::blend(const uint64_t *condition, const Tile &whenSet, const Tile &otherwise) {
  size_t count = whenSet.size();
  reset(count);
  auto move = [&]<typename T>(T *out, const T *first, const T *second) {
    static const auto blendAll = vectorised<blendEach<T>>();
    blendAll(condition, first, second, out, count);
  };
  forEachPlane([&](auto plane) {
    if (!(whenSet.*plane).empty() || !(otherwise.*plane).empty())
      forEachColumn((this->*plane).overwrite(count), move, whenSet.*plane, otherwise.*plane);
  });
}

void Tile::concatenate(const Tile &first, const Tile &second) {
  size_t count = first.size() + second.size();
  reset(count);
  auto move = [&]<typename T>(T *out, const T *front, const T *back) {
    for (auto [in, size] : {std::pair(front, first.size()), {back, second.size()}})
      out = in ? std::copy_n(in, size, out) : std::fill_n(out, size, T{});
  };
  forEachPlane([&](auto plane) {
    if (!(first.*plane).empty() || !(second.*plane).empty())
      forEachColumn((this->*plane).overwrite(count), move, first.*plane, second.*plane);
  });
}

} // namespace trisect::tile
