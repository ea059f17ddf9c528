// Faulting in fresh pages would take longer than running a large, simple kernel. So the command
// keeps what it frees, and asks for huge pages for its buffers.
#include <malloc.h>
#include <sys/mman.h>

#include <array>
#include <cstdint>
#include <cstdlib>
#include <mutex>
#include <new>
#include <utility>

namespace {

constexpr size_t hugePage = 2 << 20;
/// malloc gives back any block this large, whatever it is told.
constexpr size_t largestKeptByMalloc = 16 * hugePage;

[[gnu::constructor]] void keepFreedMemory() {
  mallopt(M_MMAP_THRESHOLD, largestKeptByMalloc);
  // A thread's heap would otherwise grow a page at a time.
  mallopt(M_TOP_PAD, 4 * hugePage);
  mallopt(M_TRIM_THRESHOLD, 2 * largestKeptByMalloc);
}

/// Each stage asks for the same large buffers as the stage before it has freed.
class Spares {
public:
  bool keep(void *memory, size_t size) {
    std::lock_guard lock(mutex);
    for (Block &block : blocks) {
      if (!block.memory) {
        block = {memory, size};
        return true;
      }
    }
    return false;
  }

  /// If none fits, all are freed, to make room for the new one.
  void *take(size_t size) {
    std::lock_guard lock(mutex);
    for (Block &block : blocks)
      if (block.size == size)
        return std::exchange(block, {}).memory;
    for (Block &block : blocks)
      std::free(std::exchange(block, {}).memory);
    return nullptr;
  }

private:
  struct Block {
    void *memory;
    size_t size;
  };

  std::mutex mutex;
  std::array<Block, 4> blocks{};
};

constinit Spares spares;

} // namespace

void *operator new(size_t size) {
  if (void *spare = size >= largestKeptByMalloc ? spares.take(size) : nullptr)
    return spare;
  bool isHuge = size >= hugePage;
  // The rest of the last huge page costs less to clear than its small pages do to fault in.
  if (isHuge && size < SIZE_MAX - hugePage)
    size += -size % hugePage;
  void *memory = isHuge ? memalign(hugePage, size) : std::malloc(size);
  if (!memory)
    throw std::bad_alloc();
  if (isHuge)
    madvise(memory, size, MADV_HUGEPAGE);
  return memory;
}

void operator delete(void *memory) noexcept { std::free(memory); }

void operator delete(void *memory, size_t size) noexcept {
  if (size < largestKeptByMalloc || !spares.keep(memory, size))
    std::free(memory);
}
