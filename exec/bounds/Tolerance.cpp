// The errors are those of the CUDA programming guide's tables of mathematical functions, and of
// the PTX manual's notes on each approximate instruction.
#include "exec/bounds/Tolerance.h"

#include "exec/bounds/Exponential.h"
#include "exec/bounds/FunctionRanges.h"

#include <cfenv>
#include <numbers>
#include <tuple>

namespace trisect::tile {
namespace {

using namespace function_ranges;
using Evaluators = decltype(MathFunction::value);

constexpr double pi = std::numbers::pi;

template <typename Formula, typename Real> double evaluateAs(double x, double y, double z) {
  if constexpr (std::is_invocable_v<Formula, Real>)
    return static_cast<double>(Formula()(Real{x}));
  else if constexpr (std::is_invocable_v<Formula, Real, Real>)
    return static_cast<double>(Formula()(Real{x}, Real{y}));
  else
    return static_cast<double>(Formula()(Real{x}, Real{y}, Real{z}));
}

/// For a formula that takes doubles or long doubles.
template <typename Formula> Evaluators approximate(Formula) {
  return {evaluateAs<Formula, double>, evaluateAs<Formula, long double>};
}
template <typename Formula> Evaluators exact(Formula) {
  return {evaluateAs<Formula, double>, evaluateAs<Formula, double>};
}
#define TRISECT_LIBM(name) approximate([](auto x) { return std::name(x); })

/// Rounding to a double and then to a float, in one direction, is rounding once.
template <Evaluate Function, int Mode> double directed(double x, double y, double z) {
  std::fesetround(Mode);
  volatile Evaluate opaque = Function;
  volatile double result = opaque(x, y, z);
  std::fesetround(FE_TONEAREST);
  return result;
}

double sum(double x, double y, double) { return x + y; }
double difference(double x, double y, double) { return x - y; }
double product(double x, double y, double) { return x * y; }
double reciprocal(double x, double, double) { return 1 / x; }
double fused(double x, double y, double z) { return std::fma(x, y, z); }
double fusedToOdd(double x, double y, double z) { return addToOdd(x * y, z); }

/// Solves `erfc(x) = y` by bisection.
template <typename Real> Real inverseErfc(Real y) {
  if (!(y > 0 && y < 2))
    return y == 0 ? infinity : y == 2 ? -infinity : notANumber;
  Real low = -30, high = 30;
  for (int step = 0; step < 130 && y != 1; ++step)
    (std::erfc((low + high) / 2) > y ? low : high) = (low + high) / 2;
  return (low + high) / 2;
}

template <typename Real> Real inverseErf(Real y) {
  if (!(std::abs(y) < 0.5))
    return std::copysign(inverseErfc(1 - std::abs(y)), y);
  Real x = y, slope = std::numbers::inv_sqrtpi_v<Real> * 2;
  for (int step = 0; step < 8 && y != 0; ++step)
    x -= (std::erf(x) - y) / (slope * std::exp(-x * x));
  return x;
}

/// sin(πx), reduced exactly first.
template <typename Real> Real sinPi(Real x) {
  Real turn = std::remainder(x, Real{2});
  if (std::abs(turn) > 0.5)
    turn = std::copysign(Real{1}, turn) - turn;
  return turn == 0 ? x * 0 : std::sin(std::numbers::pi_v<Real> * turn);
}

/// e^(x²) erfc(x). Where the two factors get out of range, its asymptotic series is good.
double scaledErfc(long double x) {
  if (!(x > 25))
    return static_cast<double>(std::exp(x * x) * std::erfc(x));
  long double series = 1;
  for (int term = 10; term > 0; --term)
    series = 1 - series * (2 * term - 1) / (2 * x * x);
  return static_cast<double>(series * std::numbers::inv_sqrtpi_v<long double> / x);
}

/// For the modified Bessel functions, which libstdc++ has only for positive numbers.
template <int Order> double modifiedBessel(double x) {
  // Past this they overflow a double.
  double size = x != x              ? x
                : std::abs(x) > 720 ? infinity
                                    : static_cast<double>(std::cyl_bessel_il(Order, std::abs(x)));
  return Order == 1 ? std::copysign(size, x) : size;
}

/// libdevice's `_rn`, `_rz`, `_rd` and `_ru` forms, with the stems for floats and for doubles.
template <Evaluate Function>
void addDirected(std::vector<MathFunction> &functions, const char *kinds,
                 decltype(MathFunction::range) range, std::array<std::string, 2> stems) {
  Evaluate nearest = Function == fused ? fusedToOdd : Function;
  const std::tuple<const char *, Rounding, Evaluate, Evaluate> modes[] = {
      {"_rn", Rounding::NearestEven, nearest, Function},
      {"_rz", Rounding::TowardZero, directed<Function, FE_TOWARDZERO>,
       directed<Function, FE_TOWARDZERO>},
      {"_rd", Rounding::Down, directed<Function, FE_DOWNWARD>, directed<Function, FE_DOWNWARD>},
      {"_ru", Rounding::Up, directed<Function, FE_UPWARD>, directed<Function, FE_UPWARD>}};
  for (auto [suffix, rounding, quick, careful] : modes)
    functions.push_back({{"__nv_" + stems[0] + suffix, "__nv_" + stems[1] + suffix},
                         kinds,
                         {quick, careful},
                         range,
                         {},
                         {},
                         rounding});
}

std::vector<MathFunction> makeFunctions() {
  constexpr Rounding nearest = Rounding::NearestEven;
  auto divide = Evaluators{quotient, quotient};
  // glibc's long double form is wrong for -inf and a huge exponent.
  auto power = approximate([](auto x, auto y) {
    return std::isinf(x) ? std::pow(static_cast<double>(x), static_cast<double>(y))
                         : std::pow(x, y);
  });
  Evaluators inverseRoot{reciprocalRoot,
                         approximate([](auto x) { return 1 / std::sqrt(x); }).careful};
  Evaluators exponential{quickExp, TRISECT_LIBM(exp).careful};
  Evaluators powerOfTwo{quickExp2, TRISECT_LIBM(exp2).careful};
  auto powerOfTen = approximate([](auto x) { return std::pow(decltype(x){10}, x); });
  auto secondBessel =
      exact([](auto n, auto x) { return n < 0 ? notANumber : ynl(static_cast<int>(n), x); });
  // clang-format off
  std::vector<MathFunction> functions{
      // Triton divides with `div.full`, and multiplies by log2(e) for `ex2.approx`.
      {{"arith.divf"}, "fff", divide, ofQuotient, {2}},
      {{"math.exp", "__nv_fast_expf"}, "ff", exponential, monotone, {2, 1.173}, {1}},
      {{"math.sqrt", "__nv_sqrt*", "sqrt.approx"}, "ff", {root, root}, monotone<0>, {2}},
      {{"math.rsqrt", "__nv_rsqrt*", "__nv_frsqrt_rn", "rsqrt.approx"}, "ff", inverseRoot, monotone<0>, {2}, {1}},
      {{"tt.precise_divf"}, "fff", divide, ofQuotient},
      {{"tt.precise_sqrt"}, "ff", {root, root}, monotone<0>},
      {{"math.fma", "__nv_fma*"}, "ffff", {fusedToOdd, fused}, monotoneInEach},
      {{"arith.remf", "__nv_fmod*"}, "fff", exact([](auto x, auto y) { return std::fmod(x, y); }), ofRemainder},
      {{"__nv_remainder*"}, "fff", exact([](auto x, auto y) { return std::remainder(x, y); }), ofRemainder},
      {{"math.floor", "__nv_floor*"}, "ff", TRISECT_LIBM(floor), monotone},
      {{"math.ceil", "__nv_ceil*"}, "ff", TRISECT_LIBM(ceil), monotone},
      {{"math.trunc", "__nv_trunc*"}, "ff", TRISECT_LIBM(trunc), monotone},
      {{"math.round", "__nv_round*"}, "ff", TRISECT_LIBM(round), monotone},
      {{"math.roundeven", "__nv_rint*", "__nv_nearbyint*"}, "ff", TRISECT_LIBM(nearbyint), monotone},
      {{"math.copysign", "__nv_copysign*"}, "fff", exact([](auto x, auto y) { return std::copysign(x, y); }), ofCopiedSign},
      {{"__nv_fabs*"}, "ff", TRISECT_LIBM(abs), monotone<0>},
      {{"__nv_fdim*"}, "fff", exact([](auto x, auto y) { return std::fdim(x, y); }), monotoneInEach},
      {{"__nv_logb*"}, "ff", TRISECT_LIBM(logb), monotone<0>},
      {{"__nv_ldexp*", "__nv_scalbn*"}, "fif", exact([](auto x, auto n) { return std::ldexp(x, static_cast<int>(n)); }), monotoneInEach, {}, {}, nearest, anythingOfSubnormals},
      {{"__nv_saturatef"}, "ff", exact([](auto x) { return x > 0 ? std::min(x, 1.0) : 0; }), ofSaturated},
      {{"__nv_nextafterf"}, "fff", exact([](auto x, auto y) { return std::nextafter(static_cast<float>(x), static_cast<float>(y)); }), monotoneInEach, {}, {}, nearest, stepOverSubnormals},
      {{"__nv_nextafter"}, "fff", exact([](auto x, auto y) { return std::nextafter(x, y); }), monotoneInEach},

      {{"__nv_exp*"}, "ff", exponential, monotone, {2}, {1}},
      {{"math.exp2", "__nv_exp2*", "ex2.approx"}, "ff", powerOfTwo, monotone, {2}, {1}},
      {{"__nv_exp10*"}, "ff", powerOfTen, monotone, {2}, {1}},
      {{"math.expm1", "__nv_expm1*"}, "ff", TRISECT_LIBM(expm1), monotone, {1}, {1}, nearest, zeroOfEitherSign},
      {{"math.log", "__nv_log*"}, "ff", TRISECT_LIBM(log), monotone<0>, {1}, {1}},
      {{"math.log2", "__nv_log2*"}, "ff", TRISECT_LIBM(log2), monotone<0>, {1}, {1}},
      {{"math.log10", "__nv_log10*"}, "ff", TRISECT_LIBM(log10), monotone<0>, {2}, {1}},
      {{"math.log1p", "__nv_log1p*"}, "ff", TRISECT_LIBM(log1p), monotone<-1>, {1}, {1}, nearest, zeroOfEitherSign},
      {{"__nv_powf"}, "fff", power, ofSinglePower, {4}, {}, nearest, powerOfSubnormals},
      {{"math.powf", "__nv_pow"}, "fff", power, ofPower, {4}, {2}},
      {{"math.cbrt", "__nv_cbrt*"}, "ff", TRISECT_LIBM(cbrt), monotone, {1}, {1}, nearest, nanOfSubnormals},
      {{"__nv_rcbrt*"}, "ff", approximate([](auto x) { return 1 / std::cbrt(x); }), monotone<0>, {1}, {1}, nearest, nanOfSubnormals},
      {{"__nv_hypot*"}, "fff", approximate([](auto x, auto y) { return std::hypot(x, y); }), ofLength, {3}, {2}},
      {{"__nv_rhypot*"}, "fff", approximate([](auto x, auto y) { return 1 / std::hypot(x, y); }), ofLength, {2}, {1}},
      {{"__nv_norm3d*"}, "ffff", approximate([](auto x, auto y, auto z) { return std::hypot(std::hypot(x, y), z); }), ofLength, {3}, {2}},
      {{"__nv_rnorm3d*"}, "ffff", approximate([](auto x, auto y, auto z) { return 1 / std::hypot(std::hypot(x, y), z); }), ofLength, {2}, {1}},
      {{"__nv_powif"}, "fif", power, ofIntegerPower<fp32>, {2}},
      {{"__nv_powi"}, "fif", power, ofIntegerPower<fp64>, {}, {1}},
      {{"math.sin", "__nv_sin*"}, "ff", TRISECT_LIBM(sin), wave<1>, {2}, {2}},
      {{"math.cos", "__nv_cos*"}, "ff", TRISECT_LIBM(cos), wave<1>, {2}, {2}},
      {{"math.tan", "__nv_tan*"}, "ff", TRISECT_LIBM(tan), ofTangent, {4}, {2}},
      {{"__nv_sinpi*"}, "ff", approximate([](auto x) { return sinPi(x); }), wave<4>, {1}, {2}},
      {{"__nv_cospi*"}, "ff", approximate([](auto x) { return sinPi(0.5 - std::abs(std::remainder(x, 2))); }), wave<4>, {1}, {2}},
      {{"math.asin", "__nv_asin*"}, "ff", TRISECT_LIBM(asin), monotone<-1, 1>, {2}, {2}},
      {{"math.acos", "__nv_acos*"}, "ff", TRISECT_LIBM(acos), monotone<-1, 1>, {2}, {2}},
      {{"math.atan", "__nv_atan*"}, "ff", TRISECT_LIBM(atan), monotone, {2}, {2}},
      {{"math.atan2", "__nv_atan2*"}, "fff", approximate([](auto y, auto x) { return std::atan2(y, x); }), ofAngle, {3}, {2}},
      {{"math.sinh", "__nv_sinh*"}, "ff", TRISECT_LIBM(sinh), monotone, {3}, {2}},
      {{"math.cosh", "__nv_cosh*"}, "ff", TRISECT_LIBM(cosh), monotone<0>, {2}, {1}},
      {{"math.tanh", "__nv_tanh*"}, "ff", TRISECT_LIBM(tanh), monotone, {2}, {1}},
      {{"math.asinh", "__nv_asinh*"}, "ff", TRISECT_LIBM(asinh), monotone, {3}, {3}},
      {{"math.acosh", "__nv_acosh*"}, "ff", TRISECT_LIBM(acosh), monotone<1>, {4}, {3}},
      {{"math.atanh", "__nv_atanh*"}, "ff", TRISECT_LIBM(atanh), monotone<-1, 1>, {3}, {2}},
      {{"math.erf", "__nv_erf*"}, "ff", TRISECT_LIBM(erf), monotone, {2}, {2}},
      {{"math.erfc", "__nv_erfc*"}, "ff", TRISECT_LIBM(erfc), monotone, {4}, {5}},
      {{"__nv_erfinv*"}, "ff", approximate([](auto x) { return inverseErf(x); }), monotone<-1, 1>, {2}, {5}},
      {{"__nv_erfcinv*"}, "ff", approximate([](auto x) { return x > 0.5 ? inverseErf(1 - x) : inverseErfc(x); }), monotone<0, 2>, {4}, {6}},
      {{"__nv_erfcx*"}, "ff", exact([](auto x) { return scaledErfc(x); }), monotone, {4}, {4}},
      {{"__nv_normcdf*"}, "ff", approximate([](auto x) { return std::erfc(-x / std::sqrt(decltype(x){2})) / 2; }), monotone, {5}, {5}, nearest, zeroOfEitherSign},
      {{"__nv_normcdfinv*"}, "ff", approximate([](auto x) { return std::sqrt(decltype(x){2}) * (x > 0.25 ? inverseErf(2 * x - 1) : -inverseErfc(2 * x)); }), monotone<0, 1>, {5}, {8}},
      // CUDA's guide now says 5 ulps, but some releases of Triton ship a form for which it said 11.
      {{"__nv_tgamma*"}, "ff", TRISECT_LIBM(tgamma), ofGamma, {11}, {10}},
      // Between -10 and -2 its error is absolute.
      {{"__nv_lgamma*"}, "ff", TRISECT_LIBM(lgamma), ofGamma, {6, 0, 0x1p-18}, {4, 0, 0x1p-46}},
      {{"__nv_j0*"}, "ff", exact([](auto x) { return j0l(x); }), wave<1>, {9, 0, 2.2e-6}, {7, 0, 5e-12}},
      {{"__nv_j1*"}, "ff", exact([](auto x) { return j1l(x); }), wave<1>, {9, 0, 2.2e-6}, {7, 0, 5e-12}},
      {{"__nv_y0*"}, "ff", exact([](auto x) { return y0l(x); }), onlyAtPoints, {9, 0, 2.2e-6}, {7, 0, 5e-12}},
      {{"__nv_y1*"}, "ff", exact([](auto x) { return y1l(x); }), onlyAtPoints, {9, 0, 2.2e-6}, {7, 0, 5e-12}},
      {{"__nv_jn*"}, "iff", exact([](auto n, auto x) { return n < 0 ? notANumber : jnl(static_cast<int>(n), x); }), ofFirstBessel, {9, 0, 2.2e-6}, {7, 0, 5e-12}},
      {{"__nv_ynf"}, "iff", secondBessel, onlyAtPoints, {9, 2.5, 2.2e-6}},
      {{"__nv_yn"}, "iff", secondBessel, ofWideSecondBessel, {}, {7, 0, 5e-12}},
      {{"__nv_cyl_bessel_i0*"}, "ff", exact([](auto x) { return modifiedBessel<0>(x); }), monotone<0>, {6}, {6}},
      {{"__nv_cyl_bessel_i1*"}, "ff", exact([](auto x) { return modifiedBessel<1>(x); }), monotone, {6}, {6}},

      {{"tt.approx_divf", "__nv_fast_fdividef"}, "fff", divide, ofFastQuotient, {2}},
      {{"__nv_fast_exp10f"}, "ff", powerOfTen, monotone, {2, 2.97}},
      {{"__nv_fast_logf"}, "ff", TRISECT_LIBM(log), monotone<0>, {3, 0, 0x1.9p-22}},
      {{"__nv_fast_log2f", "lg2.approx"}, "ff", TRISECT_LIBM(log2), monotone<0>, {2, 0, 0x1p-22}},
      {{"__nv_fast_log10f"}, "ff", TRISECT_LIBM(log10), monotone<0>, {3, 0, 0x1p-24}},
      {{"__nv_fast_sinf", "sin.approx"}, "ff", TRISECT_LIBM(sin), wave<1>, {1, 0, 0x1.4p-15, 100 * pi}},
      {{"__nv_fast_cosf", "cos.approx"}, "ff", TRISECT_LIBM(cos), wave<1>, {1, 0, 0x1.4p-15, 100 * pi}},
      {{"__nv_fast_tanf"}, "ff", TRISECT_LIBM(tan), ofFastTangent, {2}},
      {{"__nv_fast_powf"}, "fff", approximate([](auto x, auto y) { return std::exp2(y * std::log2(x)); }), ofFastPower, {1}},
      // Only the upper half of each double takes part, which has 20 bits of its fraction.
      {{"__nv_rcp64h"}, "ff", {reciprocal, reciprocal}, ofCoarseReciprocal, {}, {0x1p34}},
      {{"__nv_fast_tanhf", "tanh.approx"}, "ff", TRISECT_LIBM(tanh), monotone, {0x1p13}},
      {{"rcp.approx"}, "ff", {reciprocal, reciprocal}, monotone<0>, {1}},
  };
  // clang-format on
  addDirected<sum>(functions, "fff", monotoneInEach, {"fadd", "dadd"});
  addDirected<difference>(functions, "fff", monotoneInEach, {"fsub", "dsub"});
  addDirected<product>(functions, "fff", monotoneInEach, {"fmul", "dmul"});
  addDirected<quotient>(functions, "fff", ofQuotient, {"fdiv", "ddiv"});
  addDirected<reciprocal>(functions, "ff", monotone<0>, {"frcp", "drcp"});
  addDirected<root>(functions, "ff", monotone<0>, {"fsqrt", "dsqrt"});
  addDirected<fused>(functions, "ffff", monotoneInEach, {"fmaf", "fma"});
  return functions;
}

} // namespace

const std::vector<MathFunction> &mathFunctions() {
  static const std::vector<MathFunction> functions = makeFunctions();
  return functions;
}

} // namespace trisect::tile
