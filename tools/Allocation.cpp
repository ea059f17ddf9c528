// Faulting in fresh pages would take longer than running a large, simple kernel. So the command
// keeps what it frees, and asks for huge pages for its buffers.
#include <malloc.h>
#include <sys/mman.h>

#include <cstdlib>
#include <new>

namespace {

constexpr size_t hugePage = 2 << 20;

[[gnu::constructor]] void keepFreedMemory() {
  mallopt(M_MMAP_THRESHOLD, 16 * hugePage);
  mallopt(M_TRIM_THRESHOLD, 32 * hugePage);
}

} // namespace

void *operator new(size_t size) {
  bool isHuge = size >= hugePage;
  void *memory = isHuge ? memalign(hugePage, size) : std::malloc(size);
  if (!memory)
    throw std::bad_alloc();
  if (isHuge)
    madvise(memory, size, MADV_HUGEPAGE);
  return memory;
}

void operator delete(void *memory) noexcept { std::free(memory); }
void operator delete(void *memory, size_t) noexcept { std::free(memory); }
