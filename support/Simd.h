#pragma once

/// Marks a function that must become part of its caller, and so use the caller's instruction set.
#define TRISECT_INLINE [[gnu::always_inline]] inline

/// Goes before a loop in which no turn writes what another reads or writes.
#ifdef __clang__
#define TRISECT_INDEPENDENT _Pragma("clang loop vectorize(assume_safety)")
#else
#define TRISECT_INDEPENDENT _Pragma("GCC ivdep")
#endif

namespace trisect {

enum class SimdLevel { Portable, Avx2, Avx512 };

/// The best level that this processor has, or the lower one that TRISECT_SIMD names.
SimdLevel simdLevel();

namespace detail {

template <auto Body> struct SimdVersions;
template <typename Result, typename... Parameters, Result (*Body)(Parameters...)>
struct SimdVersions<Body> {
  static Result portable(Parameters... parameters) { return Body(parameters...); }
#ifdef __x86_64__
  [[gnu::target("avx2,fma,f16c,bmi,bmi2,lzcnt,popcnt")]] static Result
  avx2(Parameters... parameters) {
    return Body(parameters...);
  }
  [[gnu::target("avx512f,avx512vl,avx512bw,avx512dq,avx512cd,fma,f16c,bmi,bmi2,lzcnt,popcnt")]]
  static Result avx512(Parameters... parameters) {
    return Body(parameters...);
  }
#endif
};

} // namespace detail

/// Compiles `Body`, a TRISECT_INLINE function of plain loops, for each level, and returns the
/// version for this processor. Call it when decoding, and keep the pointer.
template <auto Body> auto vectorised() {
  using Versions = detail::SimdVersions<Body>;
#ifdef __x86_64__
  if (simdLevel() == SimdLevel::Avx512)
    return &Versions::avx512;
  if (simdLevel() == SimdLevel::Avx2)
    return &Versions::avx2;
#endif
  return &Versions::portable;
}

} // namespace trisect
