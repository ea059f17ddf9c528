// Lets the reference run several turns of a matmul's loop as one deep product.
//
//   scf.for … iter_args(%sum = %zero) {
//     %next = tt.dot %a, %b, %sum
//     scf.yield %next
//   }
//
// Only the dot sees %sum, so nothing needs it until the loop has ended. Most turns just put their
// factors aside, since the ranges of a result cost far more than a few more terms do.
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

  /// Does one turn's dot. Its result may lack some turns until `finish`.
  void add(Frame &frame, const Tile &a, const Tile &b, const Tile &c, Tile &out) const;
  void finish(Frame &frame) const;

private:
  size_t turns;
  Product single, deep;
  /// Puts the rows of the left factors, which follow one another, side by side.
  Runs sideBySide;
  /// `count` holds the number of turns that have been put aside.
  Slot carried, count;
  Slots lefts, rights;
};

} // namespace trisect::tile
