// Elementary functions on vectors, accurate to a few units in the last place.
#ifndef MARGINSFAST_SIMD_MATH_H
#define MARGINSFAST_SIMD_MATH_H

#include "simd-vector.h"

namespace marginsfast::MARGINSFAST_TARGET {

constexpr double kPi = 3.141592653589793;
constexpr double kLog2High = 6.93147180369123816490e-01;  // Its multiples up to 2^20 are exact.
constexpr double kLog2Low = 1.90821492927058770002e-10;
constexpr double kTwoTo52 = 4503599627370496.0;
constexpr int kMantissaBits = 52;
constexpr int kExponentBias = 1023;

template <int Exponent>
inline Vec repeated_square(Vec x) {
  if constexpr (Exponent == 1) {
    return x;
  } else {
    return repeated_square<Exponent / 2>(x * x);
  }
}

// Estrin's scheme: its partial sums do not wait for each other, as Horner's would.
template <int Terms>
inline Vec estrin(Vec x, const double* coefficients) {
  if constexpr (Terms == 1) {
    return all(coefficients[0]);
  } else {
    constexpr int kLow = Terms > 16 ? 16 : Terms > 8 ? 8 : Terms > 4 ? 4 : Terms > 2 ? 2 : 1;
    return estrin<kLow>(x, coefficients) +
           repeated_square<kLow>(x) * estrin<Terms - kLow>(x, coefficients + kLow);
  }
}

template <int Terms>
inline Vec polynomial(Vec x, const double (&coefficients)[Terms]) {
  return estrin<Terms>(x, coefficients);
}

// exp(x) - 1 for |x| <= log(2) / 2.
inline Vec expm1_near_zero(Vec x) {
  static constexpr double kInverseFactorials[] = {1.0,
                                                  1.0 / 2,
                                                  1.0 / 6,
                                                  1.0 / 24,
                                                  1.0 / 120,
                                                  1.0 / 720,
                                                  1.0 / 5040,
                                                  1.0 / 40320,
                                                  1.0 / 362880,
                                                  1.0 / 3628800,
                                                  1.0 / 39916800,
                                                  1.0 / 479001600,
                                                  1.0 / 6227020800};
  return x * polynomial(x, kInverseFactorials);
}

// Zero below -708.7 and infinite above 709.4.
inline Vec exp(Vec x) {
  x = at_most(at_least(x, -709.0), 710.0);
  // Adding the shift rounds to a whole number, and leaves the biased exponent in the low bits.
  constexpr double kShift = kTwoTo52 + kExponentBias;
  const Vec shifted = x * 1.4426950408889634 + kShift;
  const Vec twos = shifted - kShift;
  const Vec rest = (x - twos * kLog2High) - twos * kLog2Low;
  return (1.0 + expm1_near_zero(rest)) * from_bits(to_bits(shifted) << kMantissaBits);
}

// atanh(x) / x at `square` = x^2, and atan(x) / x at `square` = -x^2. Needs |x| <= 0.2.
inline Vec odd_series(Vec square) {
  static constexpr double kInverseOdds[] = {1.0,      1.0 / 3,  1.0 / 5,  1.0 / 7,
                                            1.0 / 9,  1.0 / 11, 1.0 / 13, 1.0 / 15,
                                            1.0 / 17, 1.0 / 19, 1.0 / 21};
  return polynomial(square, kInverseOdds);
}

// For positive, normal x.
inline Vec log(Vec x) {
  // Moves the step of the exponent to sqrt(1/2), so that the mantissa lies around 1.
  const Bits exponent =
      (to_bits(x) + (to_bits(all(1.0)) - to_bits(all(0.7071067811865476)))) >> kMantissaBits;
  const Vec mantissa = from_bits(to_bits(x) - ((exponent - kExponentBias) << kMantissaBits));
  const Vec twos = from_bits(exponent | to_bits(all(kTwoTo52))) - (kTwoTo52 + kExponentBias);
  const Vec ratio = (mantissa - 1.0) / (mantissa + 1.0);
  return twos * kLog2High + (2.0 * ratio * odd_series(ratio * ratio) + twos * kLog2Low);
}

// For x in [-1/2, 1]. The second term restores what rounding 1 + x lost.
inline Vec log1p(Vec x) {
  const Vec sum = 1.0 + x;
  return log(sum) + (x - (sum - 1.0));
}

// atan(opposite / adjacent) for 0 <= opposite <= adjacent.
inline Vec first_octant_angle(Vec opposite, Vec adjacent) {
  constexpr double kTanEighth = 0.41421356237309503;
  const auto past_low = opposite > adjacent * 0.19891236737965800;
  const auto past_high = opposite > adjacent * 0.66817863791929891;
  const Vec tangent = past_high ? all(1.0) : past_low ? all(kTanEighth) : all(0.0);
  const Vec angle = past_high ? all(kPi / 4) : past_low ? all(kPi / 8) : all(0.0);
  const Vec rest = (opposite - tangent * adjacent) / (adjacent + tangent * opposite);
  return angle + rest * odd_series(-rest * rest);
}

// pnorm(-t) / dnorm(t) for t >= 0. The coefficients come from tools/mills-ratio.R.
inline Vec mills_ratio(Vec t) {
  static constexpr double kCoefficients[] = {
      1.8932190633084831,      -1.5237709108200044,     0.97040955486818614,
      -0.46754096299697612,    0.15139176228897452,     -0.018900450889767034,
      -0.0087222949125185904,  0.0040878559567096955,   0.00033424173340213691,
      -0.00057927082335378684, -4.7697555384940132e-06, 8.8100858951953862e-05,
      1.756583559426872e-06,   -1.4854366036107791e-05, -1.502537328867959e-06,
      2.5843506655576224e-06,  5.8757142411991487e-07,  -4.1459915763653047e-07,
      -1.4134305445168139e-07, 5.2566756494343276e-08,  1.6825410966703203e-08,
      -3.8687903725076464e-09};
  constexpr double kCentre = 4;
  const Vec inverse = 1.0 / (t + kCentre);
  return polynomial(1.0 - 2 * kCentre * inverse, kCoefficients) * inverse;
}

}  // namespace marginsfast::MARGINSFAST_TARGET

#endif
