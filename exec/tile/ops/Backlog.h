// Lets the reference bound several turns of a matmul's loop as one deep product.
//
//   scf.for … iter_args(%sum = %zero) {
//     %next = tt.dot %a, %b, %sum
//     scf.yield %next
//   }
//
// Only the dot sees %sum, so its ranges matter only once the loop has ended. Each turn computes the
// plain values, and puts the factors aside. A range costs far more than a few more terms do.
#pragma once

#include "exec/tile/ops/Product.h"

namespace trisect::tile {

class Backlog {
public:
  /// For each such dot of the loop, emits what starts its backlog, and notes that in the decoder.
  /// `carried` holds the loop's values, as they are before its first turn.
  static std::vector<std::shared_ptr<const Backlog>>
  startAll(Decoder &decoder, const Operation &loop, const Slots &carried);

  Backlog(Decoder &decoder, const Operation &dot, Slot carried);

  /// Does one turn's dot. Its result lacks its ranges until `finish`.
  void add(Frame &frame, const Tile &a, const Tile &b, const Tile &c, Tile &out) const;
  void finish(Frame &frame) const;

private:
  size_t turns;
  Product single, deep;
  /// Puts the rows of the left factors, which follow one another, side by side.
  Runs sideBySide;
  /// `bounded` is the accumulator as it was before the `count` turns that have been put aside.
  Slot carried, bounded, count;
  Slots lefts, rights;
};

} // namespace trisect::tile
