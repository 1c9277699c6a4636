#include "arithmetic.h"

#include <cmath>

#define MARGINSFAST_REFUSAL(flags, remedy)                                \
  "marginsfast would give wrong results if built with " flags ". " remedy \
  " the compiler flags in your Makevars file (usually ~/.R/Makevars), and install again."

#define MARGINSFAST_REMOVE(flags) MARGINSFAST_REFUSAL(flags, "Remove that from")
#define MARGINSFAST_REORDERING "-funsafe-math-optimizations or -fassociative-math"

#if defined(__FAST_MATH__)
static_assert(false, MARGINSFAST_REMOVE("-ffast-math or -Ofast"));
#elif __FINITE_MATH_ONLY__
static_assert(false, MARGINSFAST_REMOVE("-ffinite-math-only, -ffast-math or -Ofast"));
#elif defined(__ASSOCIATIVE_MATH__)
static_assert(false, MARGINSFAST_REMOVE(MARGINSFAST_REORDERING));
#elif __FLT_EVAL_METHOD__ == 2 || (__FLT_EVAL_METHOD__ < 0 && !defined(__clang__))
static_assert(false, MARGINSFAST_REFUSAL("x87 arithmetic (-mfpmath=387)",
                                         "Add -msse2 -mfpmath=sse to the end of"));
#endif

namespace marginsfast {

namespace {

// The compiler may not assume what this returns, so it treats the tests as it does real data.
double unknown(double value) {
  const volatile double stored = value;
  return stored;
}

}  // namespace

const char* arithmetic_fault() {
  constexpr double kTwoTo52 = 4503599627370496.0;
  if ((unknown(1.25) + kTwoTo52) - kTwoTo52 != 1) return MARGINSFAST_REMOVE(MARGINSFAST_REORDERING);
  // 49 times its rounded reciprocal is less than 1.
  if (unknown(49) / 49 != 1) return MARGINSFAST_REMOVE("-freciprocal-math");
  if (!std::isnan(unknown(0) / unknown(0))) return MARGINSFAST_REMOVE("-fno-honor-nans");
  if (!std::isinf(unknown(1) / unknown(0))) return MARGINSFAST_REMOVE("-fno-honor-infinities");
  return nullptr;
}

}  // namespace marginsfast
