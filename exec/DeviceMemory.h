#pragma once

#include "corpus/Case.h"

#include <atomic>
#include <mutex>
#include <utility>

namespace trisect {

/// A set of a buffer's bytes. It takes memory only for the pages that it has bytes of.
class ByteSet {
public:
  explicit ByteSet(size_t bufferSize = 0) : pages(bufferSize / pageBytes + 1) {}

  void insert(size_t offset, size_t size) {
    for (size_t step = 0; size > 0; offset += step, size -= step) {
      step = std::min(size, 64 - offset % 64);
      std::unique_ptr<Page> &page = pages[offset / pageBytes];
      if (!page) [[unlikely]]
        page = std::make_unique<Page>();
      (*page)[offset % pageBytes / 64] |= ~uint64_t{0} >> (64 - step) << offset % 64;
    }
  }
  bool contains(size_t offset) const {
    const std::unique_ptr<Page> &page = pages[offset / pageBytes];
    return page && (*page)[offset % pageBytes / 64] >> offset % 64 & 1;
  }
  void prefetch(size_t offset) const {
    if (const std::unique_ptr<Page> &page = pages[offset / pageBytes])
      __builtin_prefetch(&(*page)[offset % pageBytes / 64]);
  }
  bool empty() const;
  bool overlaps(const ByteSet &other) const;
  /// Whether it may have any of these bytes.
  bool isNear(size_t offset, size_t size) const;
  /// Ranges, in order, that hold all its bytes and not many others. The last may pass the buffer's
  /// end.
  std::vector<ByteRange> cover() const;
  bool operator==(const ByteSet &other) const;
  /// Moves the other's bytes into this.
  void take(ByteSet &other);

private:
  static constexpr size_t pageBytes = 8192;
  using Page = std::array<uint64_t, pageBytes / 64>;

  std::vector<std::unique_ptr<Page>> pages;
};

/// The global memory of one run.
///
/// Each buffer sits in the middle of its own terabyte of addresses, so a stray access never lands
/// in a neighbour and can be blamed on the right buffer. Addresses below `firstAddress` are free
/// for an engine's other spaces.
class DeviceMemory {
public:
  static constexpr unsigned regionBits = 40;
  static constexpr uint64_t firstAddress = uint64_t{1} << regionBits;

  /// How far a buffer's copy has got, in bytes.
  struct Copying {
    std::once_flag start;
    size_t size;
    std::atomic<size_t> taken, done;
  };

  struct Buffer {
    std::string name;
    SharedArray initial;
    /// Memory that the launcher adds, rather than an argument.
    bool isScratch = false;
    /// What the last run read and wrote.
    ByteSet read{initial->bytes.size()}, written{initial->bytes.size()};

    const Array &contents() const { return copy ? *copy : *initial; }
    SharedArray sharedContents() const { return copy ? copy : initial; }
    /// The contents, to be changed. Any thread may ask. If they may be sparse, see Bytes.
    Array &edit(bool mayBeSparse = false);

    /// Made at the first write.
    std::shared_ptr<Array> copy;
    std::unique_ptr<Copying> copying = std::make_unique<Copying>();
  };

  /// Where an address falls. `offset` has wrapped around if the address is before the buffer.
  struct Location {
    size_t buffer;
    uint64_t offset;
  };

  /// Adds a buffer that starts as the array, and returns its address.
  uint64_t add(std::string name, SharedArray initial, bool isScratch = false);
  /// Puts every buffer back as it was added.
  void reset();
  const Buffer *find(std::string_view name) const;

  static uint64_t addressOf(size_t buffer) {
    return (buffer + 1) * firstAddress + firstAddress / 2;
  }
  static Location locate(uint64_t address) {
    size_t buffer = (address >> regionBits) - 1;
    return {buffer, address - addressOf(buffer)};
  }
  bool holds(Location at, size_t size) const {
    if (at.buffer >= buffers.size())
      return false;
    size_t capacity = buffers[at.buffer].initial->bytes.size();
    return at.offset <= capacity && size <= capacity - at.offset;
  }
  /// For a fault's message: "4 bytes at offset 4096 of x, which has 4096".
  std::string describe(uint64_t address, size_t size) const;
  /// The element that holds the byte, such as `x[3,17]`.
  std::string elementAt(uint64_t address) const;

  /// Whether the run may well touch little of a buffer like this. Sparse memory is slower to fill.
  bool mayBeSparse(const Array &buffer) const { return isPartial || buffer.bytes.size() >> 30; }

  std::vector<Buffer> buffers;

  /// Whether only some of the grid's blocks run.
  bool isPartial = false;
  /// Whether the last run's blocks communicate, or were seen to touch each other's bytes.
  bool blocksMayMeet = false;
  /// A byte, or 0 for none; and the block that wrote it last.
  uint64_t watchedAddress = 0;
  std::optional<Dim3> lastWriter;
};

/// One thread's way into device memory. It notes each byte that it touches. It need not see what
/// other ports write meanwhile.
class MemoryPort {
public:
  explicit MemoryPort(DeviceMemory &memory);

  /// Null if any of the bytes is outside its buffer. Asking for a whole run at once is fastest.
  const std::byte *read(uint64_t address, size_t size) {
    DeviceMemory::Location at = DeviceMemory::locate(address);
    View *view = viewOf(at, size);
    if (!view)
      return nullptr;
    view->reads.insert(at.offset, size);
    view->fetchAhead(at.offset, size);
    return view->bytes + at.offset;
  }
  void prefetch(uint64_t address) {
    DeviceMemory::Location at = DeviceMemory::locate(address);
    if (View *view = viewOf(at, 1)) {
      __builtin_prefetch(view->bytes + at.offset);
      view->reads.prefetch(at.offset);
    }
  }
  std::byte *write(uint64_t address, size_t size) {
    DeviceMemory::Location at = DeviceMemory::locate(address);
    View *view = viewOf(at, size);
    if (!view)
      return nullptr;
    if (!view->writable) [[unlikely]] {
      DeviceMemory::Buffer &buffer = memory.buffers[at.buffer];
      view->writable = &buffer.edit(memory.mayBeSparse(*buffer.initial)).bytes;
      view->bytes = view->writable->data();
    }
    view->writable->reach(at.offset, size);
    view->writes.insert(at.offset, size);
    view->fetchAhead(at.offset, size);
    wroteWatched |= memory.watchedAddress - address < size;
    return view->writable->data() + at.offset;
  }

  /// Says which block has made the writes since the last call.
  void creditWrites(Dim3 block) {
    if (std::exchange(wroteWatched, false))
      lastWriter = block;
  }
  /// Moves what was touched to the buffers' own sets. Returns whether a byte was shared with a port
  /// that did so earlier, and written by either.
  bool publish();

  DeviceMemory &memory;

private:
  struct View {
    const std::byte *bytes;
    size_t size;
    ByteSet reads{size}, writes{size};
    Bytes *writable = nullptr;

    /// After a long run, the next block mostly takes the next page, which the processor's own
    /// guesses don't reach.
    void fetchAhead(size_t offset, size_t length) const {
      constexpr size_t page = 4096, line = 64;
      if (length >= 4 * line && offset + 2 * page <= size)
        for (size_t at = 0; at < std::min(length, page); at += line)
          __builtin_prefetch(bytes + offset + page + at, 0, 2);
    }
  };

  View *viewOf(DeviceMemory::Location at, size_t size) {
    if (at.buffer >= views.size())
      return nullptr;
    View &view = views[at.buffer];
    return at.offset <= view.size && size <= view.size - at.offset ? &view : nullptr;
  }

  std::vector<View> views;
  bool wroteWatched = false;
  std::optional<Dim3> lastWriter;
};

} // namespace trisect
