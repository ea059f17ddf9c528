// Buffers of shared memory, views of them, and asynchronous copies into them.
#include "exec/tile/ops/Indexing.h"
#include "exec/tile/ops/Ops.h"

#include <utility>

namespace trisect::tile {
namespace {

void decodeAllocate(Decoder &decoder, const Operation &op) {
  decoder.emit([source = optionalSlot(decoder, op.operands), view = decoder.define(op.results[0]),
                size = op.resultType().size()](Frame &frame) {
    frame.shared.allocate(size, frame[view]);
    if (source)
      frame.shared.store(frame[view], frame[*source]);
  });
}

void decodeDeallocate(Decoder &decoder, const Operation &op) {
  decoder.emit(
      [view = decoder[op.operands[0]]](Frame &frame) { frame.shared.deallocate(frame[view]); });
}

void decodeLoad(Decoder &decoder, const Operation &op) {
  decoder.emit([view = decoder[op.operands[0]], result = decoder.define(op.results[0])](
                   Frame &frame) { frame.shared.load(frame[view], frame[result]); });
}

void decodeStore(Decoder &decoder, const Operation &op) {
  decoder.emit([source = decoder[op.operands[0]], view = decoder[op.operands[1]]](Frame &frame) {
    frame.shared.store(frame[view], frame[source]);
  });
}

void decodeWindow(Decoder &decoder, const Operation &op) {
  decodeWindowAt(decoder, op, op.numbers("offsets"));
}

/// Makes a view of the elements that indices pick along an axis of another.
Slot emitPicking(Decoder &decoder, const Operation &op, Value indices,
                 std::optional<Slot> mask = {}) {
  const Shape &shape = op.operandType().shape;
  size_t axis = op.number("axis");
  Shape strides = stridesOf(shape);
  int64_t stride = std::exchange(strides[axis], 0);
  Slot picked = decoder.newSlot();
  decoder.emit([=, view = decoder[op.operands[0]], picks = decoder[indices], length = shape[axis],
                starts = stridedIndices(indices.type->shape, strides)](Frame &frame) {
    Indices positions = starts;
    for (size_t i = 0; i < positions.size(); ++i) {
      if (mask && !frame[*mask].bits[i])
        continue;
      frame.requireDefined(frame[picks].originAt(i), "used as an address in shared memory");
      if (frame[picks].bits[i] >= static_cast<uint64_t>(length))
        frame.fail(FaultKind::Memory,
                   "out of bounds: an index is outside its view of shared memory");
      if (frame[picks].isLoose(i))
        frame.loseTrack();
      positions[i] += frame[picks].bits[i] * stride;
    }
    frame[picked].gather(frame[view], positions);
  });
  return picked;
}

void decodeGather(Decoder &decoder, const Operation &op) {
  decoder.emit([view = emitPicking(decoder, op, op.operands[1]),
                result = decoder.define(op.results[0])](Frame &frame) {
    frame.shared.load(frame[view], frame[result]);
  });
}

/// Where indices repeat, any of their values may be the last.
void decodeScatter(Decoder &decoder, const Operation &op) {
  decoder.emit([view = emitPicking(decoder, op, op.operands[2]), source = decoder[op.operands[1]],
                type = op.operandType().scalar](Frame &frame) {
    Tile values = frame[source];
    std::map<uint64_t, size_t> lastAt;
    for (size_t i = 0; frame.isReference() && i < values.size(); ++i) {
      if (auto [entry, isFirst] = lastAt.try_emplace(frame[view].bits[i], i); !isFirst) {
        values.sums.clear();
        values.setBound(i, values.element(i, type).joinedWith(
                               values.element(std::exchange(entry->second, i), type)));
      }
    }
    frame.shared.store(frame[view], values);
  });
}

/// Where indices repeat, the old values depend on the order, and a float's new one too.
void decodeAtomic(Decoder &decoder, const Operation &op) {
  std::optional<Slot> mask = optionalSlot(decoder, std::span(op.operands).subspan(3));
  decoder.emit([mask, atomic = atomicOf(op), view = emitPicking(decoder, op, op.operands[2], mask),
                source = decoder[op.operands[1]],
                result = decoder.define(op.results[0])](Frame &frame) {
    const Tile &values = frame[source], &addresses = frame[view];
    auto isActive = [&](size_t i) { return !mask || frame[*mask].bits[i]; };
    std::map<uint64_t, unsigned> visits;
    for (size_t i = 0; i < values.size(); ++i)
      visits[addresses.bits[i]] += isActive(i);
    Tile &old = frame[result], one, before, after;
    std::fill_n(old.reset(values.size()), values.size(), 0);
    for (uint32_t i = 0; i < values.size(); ++i) {
      if (!isActive(i)) {
        old.setOrigin(i, frame.here());
        continue;
      }
      one.setScalar(addresses.bits[i]);
      frame.shared.load(one, before);
      after.setScalar(applyAtomic(atomic.op, atomic.type, before.bits[0], values.bits[i]));
      after.setOrigin(0, before.originAt(0) ? before.originAt(0) : values.originAt(i));
      Element was = before.element(0, atomic.type), added = values.element(i, atomic.type);
      bool isShared = frame.isReference() && visits[addresses.bits[i]] > 1;
      if (frame.isReference() && atomic.op == AtomicOp::Add && isFloat(atomic.type)) {
        Sum sum = before.chain(0, atomic.type);
        sum.add(Sum::ofTerm(added.floats()), formatOf(atomic.type));
        after.setSum(0, sum);
        after.setBound(0, Bound::of(sum.range(formatOf(atomic.type)), was.ideal() + added.ideal()));
      } else if (!was.isExact() || !added.isExact() ||
                 (isShared && atomic.op == AtomicOp::Exchange)) {
        after.setBound(0, was.anything());
      }
      frame.shared.store(one, after);
      before.sums.clear();
      if (isShared)
        before.setBound(0, was.anything());
      old.scatter(before, Runs(i, 1));
    }
  });
}

void decodeAsyncCopy(Decoder &decoder, const Operation &op) {
  // `cp.async` writes zeros where it is masked off.
  Tile zeros;
  zeros.bits.fill(op.operandType().size(), 0);
  decoder.define(op.results);
  decoder.emit([zeros, type = op.operandType().pointee, pointers = decoder[op.operands[0]],
                view = decoder[op.operands[1]], mask = optionalSlot(decoder, op.segment(2)),
                other = optionalSlot(decoder, op.segment(3)),
                values = decoder.newSlot()](Frame &frame) {
    frame.global.load({type, frame[pointers], optionalTile(frame, mask)},
                      other ? &frame[*other] : &zeros, frame[values]);
    frame.shared.store(frame[view], frame[values], {Channel::Copy});
  });
}

void decodeCommit(Decoder &decoder, const Operation &op) {
  decoder.define(op.results);
  decoder.emit([](Frame &frame) { frame.shared.commit(Channel::Copy); });
}

void decodeWait(Decoder &decoder, const Operation &op) {
  decoder.define(op.results);
  decoder.emit(
      [pending = op.number("num")](Frame &frame) { frame.shared.wait(Channel::Copy, pending); });
}

} // namespace

void decodeWindowAt(Decoder &decoder, const Operation &op, Shape fixed) {
  Shape from = op.operandType().shape, to = op.resultType().shape;
  to.insert(to.begin(), from.size() - to.size(), 1);
  fixed.resize(from.size());
  Shape strides = stridesOf(from);
  decoder.emit([=, operands = decoder[op.operands], result = decoder.define(op.results[0]),
                runs = Runs(stridedIndices(to, strides))](Frame &frame) {
    int64_t first = 0;
    bool isInside = true;
    for (size_t dim = 0; dim < from.size(); ++dim) {
      int64_t offset = fixed[dim] + (dim + 1 < operands.size()
                                         ? frame.steering(operands[dim + 1], 32,
                                                          "used as an address in shared memory")
                                         : 0);
      isInside &= offset >= 0 && offset + to[dim] <= from[dim];
      first += offset * strides[dim];
    }
    // A pipelined loop may make a view that it never uses; address 0 faults when it is.
    if (isInside)
      frame[result].gather({frame[operands[0]].bits}, runs, first);
    else
      std::fill_n(frame[result].reset(runs.size()), runs.size(), 0);
  });
}

void keepAlive(Decoder &decoder, const std::vector<Value> &values) {
  for (Value value : values)
    if (value.type->kind == ValueType::Kind::SharedView)
      decoder.emitInstrument(
          [view = decoder[value]](Frame &frame) { frame.shared.keepAlive(frame[view]); });
}

void addSharedOps(OpTable &ops) {
  ops["ttg.local_alloc"] = {decodeAllocate};
  ops["ttg.local_dealloc"] = {decodeDeallocate};
  ops["ttg.local_load"] = {decodeLoad};
  ops["ttg.local_store"] = {decodeStore};
  ops["ttg.local_gather"] = {decodeGather};
  ops["ttg.local_scatter"] = {decodeScatter};
  ops["ttg.local_atomic_scatter_rmw"] = {decodeAtomic};
  ops["ttg.memdesc_subview"] = ops["ttg.memdesc_index"] =
      ops["ttg.memdesc_subslice"] = {decodeWindow};
  ops["ttg.async_copy_global_to_local"] = {decodeAsyncCopy};
  ops["ttg.async_commit_group"] = {decodeCommit};
  ops["ttg.async_wait"] = {decodeWait};
}

} // namespace trisect::tile
