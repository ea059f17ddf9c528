#pragma once

#include "exec/numbers/Plane.h"
#include "support/Simd.h"

namespace trisect::tile {

/// The bits that any of the tags has.
TRISECT_INLINE uint8_t anyOf(const uint8_t *tags, size_t count) {
  uint8_t any = 0;
  for (size_t i = 0; i < count; ++i)
    any |= tags[i];
  return any;
}

/// The bits that all of them have.
TRISECT_INLINE uint8_t allOf(const uint8_t *tags, size_t count) {
  uint8_t all = 0xff;
  for (size_t i = 0; i < count; ++i)
    all &= tags[i];
  return all;
}

/// Some rows of a Table, from one row on. `Cell` is `double` or `const double`.
template <typename Format, typename Cell> struct Rows {
  using Tag = std::conditional_t<std::is_const_v<Cell>, const uint8_t, uint8_t>;

  Tag *tags = nullptr;
  Cell *cells = nullptr;
  size_t stride = 0;

  explicit operator bool() const { return tags != nullptr; }
  Cell *column(size_t field) const { return cells + field * stride; }
  Rows from(size_t first) const { return tags ? Rows{tags + first, cells + first, stride} : *this; }

  auto operator[](size_t row) const { return Format::read(tags[row], cells + row, stride); }
  void set(size_t row, const Format::Record &record) const {
    tags[row] = Format::write(record, cells + row, stride);
  }
};

/// A Plane of records that keeps each field in a column of its own, so that loops over it
/// vectorise. `Format` packs a record into a tag and some doubles. A tag of zero stands for the
/// default record, whose doubles may be anything.
template <typename Format> class Table {
public:
  using Record = Format::Record;
  using View = Rows<Format, const double>;
  using Editor = Rows<Format, double>;

  size_t size() const { return count; }
  bool empty() const { return count == 0; }
  void clear() { count = 0; }

  /// False if the table is empty.
  View view() const { return empty() ? View() : rowsIn<View>(storage.data()); }
  Record operator[](size_t row) const { return view()[row]; }

  /// Room for `size` records, which the caller must all set.
  Editor overwrite(size_t size) {
    count = size;
    return rowsIn<Editor>(storage.overwrite(Format::fieldCount * stride() + (size + 7) / 8));
  }

  /// The records, to be changed; `size` default ones if there are none yet.
  Editor edit(size_t size) {
    if (!empty())
      return rowsIn<Editor>(storage.edit(storage.size()));
    Editor rows = overwrite(size);
    std::fill_n(rows.tags, size, 0);
    return rows;
  }

  void fill(size_t size, const Record &record) {
    Editor rows = overwrite(size);
    rows.set(0, record);
    std::fill_n(rows.tags + 1, size - 1, rows.tags[0]);
    for (size_t field = 0; field < Format::fieldsUnder(rows.tags[0]); ++field)
      std::fill_n(rows.column(field) + 1, size - 1, rows.column(field)[0]);
  }

  /// How many of the columns, from the first, mean something in any row.
  size_t fieldsInUse() const {
    return empty() ? 0 : Format::fieldsUnder(anyOf(view().tags, count));
  }

private:
  /// Columns that were a power of two apart would evict each other from the cache.
  size_t stride() const { return count < 64 ? count : count + 40; }

  template <typename Result, typename Cell> Result rowsIn(Cell *cells) const {
    auto *tags = reinterpret_cast<Result::Tag *>(cells + Format::fieldCount * stride());
    return {tags, cells, stride()};
  }

  Plane<double> storage;
  size_t count = 0;
};

} // namespace trisect::tile
