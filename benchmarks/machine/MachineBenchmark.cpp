// What this machine's cores can do at best, all together, for benchmarks/suite/speed.py to set
// trisect against.
#include "support/Parallel.h"
#include "support/Simd.h"

#include <benchmark/benchmark.h>

#include <cmath>
#include <cstring>
#include <vector>

namespace trisect {
namespace {

constexpr size_t rounds = 1 << 16;

/// Enough sums to keep two units busy, in registers of `Width` floats.
template <size_t Width> TRISECT_INLINE size_t fuseInRegisters(float factor) {
  constexpr size_t registers = 12;
  using Floats [[gnu::vector_size(Width * sizeof(float))]] = float;
  Floats sums[registers], factors = Floats{} + factor;
  for (size_t i = 0; i < registers; ++i)
    sums[i] = Floats{} + static_cast<float>(i);
  for (size_t round = 0; round < rounds; ++round)
#pragma GCC unroll 12
    for (Floats &sum : sums)
      sum = __builtin_elementwise_fma(sum, factors, factors);
  for (size_t i = 1; i < registers; ++i)
    sums[0] += sums[i];
  benchmark::DoNotOptimize(sums[0]);
  return rounds * registers * Width;
}

void fusedMultiplyAdds(benchmark::State &state) {
  auto fuse = simdLevel() == SimdLevel::Avx512 ? vectorised<fuseInRegisters<16>>()
                                               : vectorised<fuseInRegisters<8>>();
  int64_t done = 0;
  for ([[maybe_unused]] auto iteration : state)
    done += static_cast<int64_t>(fuse(0.5));
  state.SetItemsProcessed(done);
}

/// Counts the bytes that are read and those that are written. They are too many for any cache.
void copies(benchmark::State &state) {
  std::vector<char> from((size_t{512} << 20) / state.threads(), 1), to(from.size());
  for ([[maybe_unused]] auto iteration : state) {
    std::memcpy(to.data(), from.data(), from.size());
    benchmark::DoNotOptimize(to.data());
  }
  state.SetItemsProcessed(state.iterations() * 2 * static_cast<int64_t>(from.size()));
}

BENCHMARK(fusedMultiplyAdds)->Threads(static_cast<int>(availableCores()))->UseRealTime();
BENCHMARK(copies)->Threads(static_cast<int>(availableCores()))->UseRealTime();

} // namespace
} // namespace trisect
