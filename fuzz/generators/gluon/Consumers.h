// What a pipeline does with each tile that reaches shared memory.
#pragma once

#include "fuzz/generators/gluon/GluonWriter.h"

namespace trisect::fuzz {

/// A tile that each trip needs.
struct Input {
  ScalarType type;
  /// As it lies in memory, where the trips follow one another along `axis`.
  Shape shape;
  size_t axis;
  ClusterEncoding cluster;
  Values values = Values::between(-2, 2);
};

class Consumer {
public:
  virtual ~Consumer() = default;

  /// Makes what outlives a partition.
  virtual void allocate() {}
  /// These come before the loop, in it, and after it. `tiles` has a view of each input. A consumer
  /// that `signals` must be given an mbarrier, and arrives on it once it has read them.
  virtual void begin() = 0;
  virtual void consume(const std::vector<std::string> &tiles, const std::string &barrier) = 0;
  virtual Registers end() = 0;

  std::string name;
  std::vector<Input> inputs;
  /// Whether it reads through the async proxy, as the tensor cores do from Hopper on.
  bool isAsync = false;
  bool signals = false;
  /// Whether two CTAs share each instruction.
  bool isForPairs = false;
  /// Whether it could go on reading one trip's tiles until the end of the next, and whether it
  /// does.
  bool canLag = false, lags = false;
};

/// The loop's counter is `k`, and it makes this many trips.
std::unique_ptr<Consumer> pickConsumer(GluonWriter &gl, int64_t trips);

} // namespace trisect::fuzz
