// The kernels that move, multiply and combine columns.
#ifndef MARGINSFAST_SIMD_ALGEBRA_H
#define MARGINSFAST_SIMD_ALGEBRA_H

#include "simd-vector.h"

namespace marginsfast::MARGINSFAST_TARGET {

inline void fill(double value, int rows, double* out) {
  for (int i = 0; i < rows; i += kLanes) store(all(value), out + i);
}

inline void copy(const double* values, int rows, double* out) {
  for (int i = 0; i < rows; i += kLanes) store(load(values + i), out + i);
}

// By way of an integer, since the address may lie past the end, which a pointer may not.
template <class Value>
inline void prefetch(const Value* values, int row) {
  const std::uintptr_t address = reinterpret_cast<std::uintptr_t>(values) + sizeof(Value) * row;
  __builtin_prefetch(reinterpret_cast<const void*>(address), 0, 2);
}

inline void stream(const double* values, int rows, double* out) {
  for (int i = 0; i < rows; i += kLanes) {
    prefetch(values, rows + i);
    store(load(values + i), out + i);
  }
}

inline Vec load(const int* from) {
  Integers integers;
  __builtin_memcpy(&integers, from, sizeof integers);
  return __builtin_convertvector(integers, Vec);
}

inline void convert(const int* values, int rows, double* out) {
  for (int i = 0; i < rows; i += kLanes) {
    prefetch(values, rows + i);
    store(load(values + i), out + i);
  }
}

// Where few rows are left out, most of the others lie next to each other.
template <class Value>
void pick(const Value* values, const int* places, int rows, double* out) {
  for (int i = 0; i < rows; i += kLanes) {
    const Value* first = values + places[i] - 1;
    prefetch(first, places[rows - 1] - places[0] + kLanes);
    if (places[i + kLanes - 1] - places[i] == kLanes - 1) {
      store(load(first), out + i);
      continue;
    }
#pragma GCC unroll 8
    for (int k = i; k < i + kLanes; ++k) out[k] = values[places[k] - 1];
  }
}

inline void add_cells(const int* codes, int first_code, int levels, int stride, int rows,
                      int* out) {
  using Levels = unsigned __attribute__((vector_size(sizeof(Vec))));
  const Levels last = Levels{} + (levels - 1);
  for (int i = 0; i < rows; i += 2 * kLanes) {
    prefetch(codes, rows + i);
    Levels level;
    Levels cells;
    __builtin_memcpy(&level, codes + i, sizeof level);
    __builtin_memcpy(&cells, out + i, sizeof cells);
    level -= first_code;
    cells += (level < last ? level : last) * stride;
    __builtin_memcpy(out + i, &cells, sizeof cells);
  }
}

inline void multiply(const double* left, const double* right, int rows, double* out) {
  for (int i = 0; i < rows; i += kLanes) store(load(left + i) * load(right + i), out + i);
}

inline void add_product(const double* left, const double* right, double scale, int rows,
                        double* out) {
  for (int i = 0; i < rows; i += kLanes)
    store(load(out + i) + scale * load(left + i) * load(right + i), out + i);
}

inline void keep_matches(const double* codes, double code, int rows, double* out) {
  for (int i = 0; i < rows; i += kLanes)
    store(load(codes + i) == code ? load(out + i) : all(0.0), out + i);
}

inline double least_positive(const double* values, int rows) {
  Vec least = all(__builtin_inf());
  for (int i = 0; i < rows; i += kLanes) {
    const Vec next = load(values + i) > 0.0 ? load(values + i) : all(__builtin_inf());
    least = next < least ? next : least;
  }
  double result = least[0];
  for (int k = 1; k < kLanes; ++k) result = least[k] < result ? least[k] : result;
  return result;
}

inline bool all_within(const double* values, double low, double high, int rows) {
  Vec outside{};
  for (int i = 0; i < rows; i += kLanes) {
    const Vec next = load(values + i);
    outside += next >= low ? (next <= high ? all(0.0) : all(1.0)) : all(1.0);
  }
  return sum_lanes(outside) == 0;
}

inline void add_bits(const double* values, int rows, double* hashes) {
  for (int i = 0; i < rows; i += kLanes) {
    prefetch(values, rows + i);
    const Bits hash = to_bits(load(hashes + i));
    store(from_bits((hash << 7 | hash >> 57) + to_bits(load(values + i))), hashes + i);
  }
}

inline double weigh_hits(const double* index, double threshold, const double* outcome,
                         const double* weight, int rows) {
  Vec hits{};
  for (int i = 0; i < rows; i += kLanes) {
    hits += load(weight + i) *
            (load(index + i) > threshold ? load(outcome + i) : 1.0 - load(outcome + i));
  }
  return sum_lanes(hits);
}

// Memory keeps up best when it is asked for many columns at once.
constexpr int kCombined = 10;

template <int Count = kCombined>
inline void combine_some(Columns columns, const double* coefficients, int rows, double* out) {
  if constexpr (Count > 1) {
    if (columns.count < Count) return combine_some<Count - 1>(columns, coefficients, rows, out);
  }
  const double* column[Count];
  Vec coefficient[Count];
#pragma GCC unroll 10
  for (int k = 0; k < Count; ++k) {
    column[k] = columns.values[k];
    coefficient[k] = all(coefficients[k]);
  }
  for (int i = 0; i < rows; i += kLanes) {
    Vec sum = load(out + i);
#pragma GCC unroll 10
    for (int k = 0; k < Count; ++k) sum += coefficient[k] * load(column[k] + i);
    store(sum, out + i);
  }
}

inline void combine(Columns columns, const double* coefficients, int rows, double* out) {
  for (int k = 0; k < columns.count; k += kCombined)
    combine_some({columns.values + k, columns.count - k}, coefficients + k, rows, out);
}

// Interleaves the lower or the upper halves of two vectors.
template <int Start, int... Lane>
inline Vec interleave(Vec a, Vec b, std::integer_sequence<int, Lane...> /*lanes*/) {
  return Vec{(Lane % 2 == 0 ? a : b)[Start + Lane / 2]...};
}

// Interleaving a square's two halves once for each bit of its size transposes it.
template <int Size = kLanes>
inline void transpose_square(Vec (&square)[kLanes]) {
  constexpr std::make_integer_sequence<int, kLanes> kEachLane{};
  Vec next[kLanes];
#pragma GCC unroll 8
  for (int k = 0; k < kLanes; k += 2) {
    next[k] = interleave<0>(square[k / 2], square[(k + kLanes) / 2], kEachLane);
    next[k + 1] = interleave<kLanes / 2>(square[k / 2], square[(k + kLanes) / 2], kEachLane);
  }
#pragma GCC unroll 8
  for (int k = 0; k < kLanes; ++k) square[k] = next[k];
  if constexpr (Size > 2) transpose_square<Size / 2>(square);
}

// The last column also fills the padding, whose sums are never read.
__attribute__((flatten)) inline void transpose(Columns columns, int rows, int width, double* out) {
  for (int first = 0; first < width; first += kLanes) {
    const double* column[kLanes];
#pragma GCC unroll 8
    for (int k = 0; k < kLanes; ++k)
      column[k] = columns.values[first + k < columns.count ? first + k : columns.count - 1];
    for (int row = 0; row < rows; row += kLanes) {
      Vec square[kLanes];
#pragma GCC unroll 8
      for (int k = 0; k < kLanes; ++k) square[k] = load(column[k] + row);
      transpose_square(square);
#pragma GCC unroll 8
      for (int k = 0; k < kLanes; ++k)
        store(square[k], out + std::int64_t{width} * (row + k) + first);
    }
  }
}

// `width` is 1 or a multiple of the lanes.
inline void scatter_rows(const int* target, const double* scale, const double* matrix, int width,
                         int rows, double* out) {
  if (width == 1) {
    for (int i = 0; i < rows; ++i) out[target[i]] += scale[i] * matrix[i];
    return;
  }
  for (int i = 0; i < rows; ++i, matrix += width) {
    double* sums = out + std::int64_t{target[i]} * width;
    const Vec factor = all(scale[i]);
    for (int k = 0; k < width; k += kLanes)
      store(load(sums + k) + factor * load(matrix + k), sums + k);
  }
}

}  // namespace marginsfast::MARGINSFAST_TARGET

#endif
