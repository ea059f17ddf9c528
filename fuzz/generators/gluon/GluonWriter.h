// Writes a Gluon kernel and its partitions, a statement at a time. Every tile is a matrix.
#pragma once

#include "fuzz/generators/layout/Layout.h"

#include <functional>

namespace trisect::fuzz {

/// A variable in registers.
struct Registers {
  std::string name;
  ScalarType type;
  Shape shape;
  /// An expression for it.
  std::string layout;
};

/// A buffer in global memory that holds a row, or a column, of tiles.
struct Matrix {
  std::string buffer;
  ScalarType type;
  Shape tile;
  /// Along which the tiles follow one another.
  size_t axis;
  /// Of all of it, which may end inside the last tile.
  Shape shape;
  int64_t stride;

  /// Of the first element of the tile that the expression numbers.
  std::string coordinates(std::string_view number) const;
};

/// Such as `gl.float16`.
std::string gluonName(ScalarType type);

class GluonWriter {
public:
  explicit GluonWriter(Draft &draft);

  /// Gives the draft its Python.
  void finish();

  template <typename... Values>
  void line(fmt::format_string<Values...> format, Values &&...values) {
    addLine(fmt::format(format, std::forward<Values>(values)...));
  }
  void block(std::string_view head, const std::function<void()> &body);
  /// These write `NAME = expression`, and return the name. No argument may have the same stem.
  std::string bind(std::string_view stem, std::string_view expression);
  std::string bindLayout(std::string_view expression);
  /// The same for memory or a descriptor, which partitions get too.
  std::string share(std::string_view stem, std::string_view expression);
  /// Runs `work` in the kernel's own warps, and `help` in this many more.
  void specialise(const std::function<void()> &work, int64_t helpers,
                  const std::function<void()> &help);

  /// These declare a layout in registers, and return its name.
  std::string nameOf(const Layout &layout);
  std::string pickLayout(const Shape &shape) {
    return nameOf(fuzz::pickLayout(draft, shape, warps));
  }
  /// Each thread has a run of this many along a row, and a warp's runs lie side by side.
  std::string rowMajorLayout(const Shape &shape, int64_t run, const ClusterEncoding &cluster);
  /// For a tile in shared memory that TMA and the tensor cores can reach.
  std::string pickCoreMatrices(ScalarType type, const Shape &shape, const ClusterEncoding &cluster);
  /// For any other.
  std::string pickSharedLayout(const Shape &shape, const ClusterEncoding &cluster);
  /// The last argument of a layout, with its comma. Nothing outside a cluster.
  std::string clusterArgument(const ClusterEncoding &cluster, size_t rank = 2) const;

  /// `count` mbarriers, each of which is initialised.
  std::string allocateBarriers(std::string_view stem, int64_t count, std::string_view arrivals,
                               bool isForPairs = false);
  /// Orders all that the cluster's CTAs have done before all that they do next.
  void awaitCluster();

  Matrix addMatrix(std::string_view stem, ScalarType type, const Shape &tile, size_t axis,
                   int64_t tiles, Values values);
  /// Of each element of the numbered tile, from the start of the buffer.
  std::string offsets(const Matrix &matrix, std::string_view number, const std::string &layout);
  Registers load(const Matrix &matrix, std::string_view number, const std::string &layout);
  /// From a buffer of its own.
  Registers load(ScalarType type, const Shape &shape, const std::string &layout,
                 Values values = {});
  /// Into a buffer of its own, by any means that the target has.
  void store(const Registers &value);
  std::string describe(const Matrix &matrix, const std::string &sharedLayout);

  Draft &draft;
  Random &random;
  /// Of the partition that is being written.
  int64_t warps;

private:
  void addLine(std::string_view text);
  std::string spell(const Layout &layout) const;
  void storeByTma(const Registers &value, const Matrix &to);

  /// The bodies of the partitions, by their names.
  std::map<std::string, std::string> partitions;
  std::vector<std::string> shared;
  std::string body;
  unsigned depth = 0, nextVariable = 0;
};

} // namespace trisect::fuzz
