// The vector type of one target. The simd-*.h headers are built once for each kernels-*.cpp.
#ifndef MARGINSFAST_SIMD_VECTOR_H
#define MARGINSFAST_SIMD_VECTOR_H

namespace marginsfast::MARGINSFAST_TARGET {

constexpr int kLanes = MARGINSFAST_LANES;
using Vec = double __attribute__((vector_size(kLanes * sizeof(double))));
using Bits = std::uint64_t __attribute__((vector_size(kLanes * sizeof(double))));
using Integers = int __attribute__((vector_size(kLanes * sizeof(int))));

inline Vec all(double value) { return value - Vec{}; }

inline Vec load(const double* from) {
  Vec values;
  __builtin_memcpy(&values, from, sizeof values);
  return values;
}

inline void store(Vec values, double* to) { __builtin_memcpy(to, &values, sizeof values); }

inline Bits to_bits(Vec values) { return reinterpret_cast<Bits>(values); }
inline Vec from_bits(Bits bits) { return reinterpret_cast<Vec>(bits); }

inline Vec abs(Vec x) { return from_bits(to_bits(x) & (~std::uint64_t{0} >> 1)); }

// Both keep a NaN.
inline Vec at_most(Vec x, double limit) { return all(limit) < x ? all(limit) : x; }
inline Vec at_least(Vec x, double limit) { return all(limit) > x ? all(limit) : x; }

// Adds pairwise, which keeps the chain of dependent additions short.
template <int First = 0, int Count = kLanes>
inline double sum_lanes(Vec values) {
  if constexpr (Count == 1) {
    return values[First];
  } else {
    return sum_lanes<First, Count / 2>(values) + sum_lanes<First + Count / 2, Count / 2>(values);
  }
}

}  // namespace marginsfast::MARGINSFAST_TARGET

#endif
