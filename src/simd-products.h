// The kernels that sum products of columns. They work a tile at a time: a few columns against a few
// others, with the sums in registers.
#ifndef MARGINSFAST_SIMD_PRODUCTS_H
#define MARGINSFAST_SIMD_PRODUCTS_H

#include "simd-algebra.h"

namespace marginsfast::MARGINSFAST_TARGET {

// Only AVX-512 has more than 16 registers.
constexpr int kTileLeft = 4;
constexpr int kTileRight = kLanes == 8 ? 5 : 3;

template <int Left, int Right>
inline void add_products(const double* const* left, const double* const* right, int row,
                         Vec (&sums)[Right][Left]) {
#pragma GCC unroll 4
  for (int i = 0; i < Left; ++i) {
    const Vec values = load(left[i] + row);
#pragma GCC unroll 5
    for (int j = 0; j < Right; ++j) sums[j][i] += values * load(right[j] + row);
  }
}

// A tile leaves memory idle, so it asks for the block that follows `ahead`.
template <int Left, int Right>
__attribute__((flatten)) inline void cross_tile(const double* const* left,
                                                const double* const* right, const double* ahead,
                                                int rows, double* out, int stride) {
  // A small tile keeps two sets of sums, or each addition would wait for the one before.
  constexpr int kSets = Left * Right <= 4 ? 2 : 1;
  Vec sums[kSets][Right][Left] = {};
  int row = 0;
  for (; row + kSets * kLanes <= rows; row += kSets * kLanes) {
    if (kSets == 1) prefetch(ahead, rows + row);
    add_products(left, right, row, sums[0]);
    if constexpr (kSets > 1) add_products(left, right, row + kLanes, sums[1]);
  }
  if (kSets > 1 && row < rows) add_products(left, right, row, sums[0]);
#pragma GCC unroll 5
  for (int j = 0; j < Right; ++j) {
#pragma GCC unroll 4
    for (int i = 0; i < Left; ++i) {
      if constexpr (kSets > 1) sums[0][j][i] += sums[1][j][i];
      out[i + std::int64_t{stride} * j] += sum_lanes(sums[0][j][i]);
    }
  }
}

// Runs the tile that fits the columns left over at an edge.
template <int Left = kTileLeft, int Right = kTileRight>
inline void cross_fitting_tile(Columns left, Columns right, const double* ahead, int rows,
                               double* out, int stride) {
  if constexpr (Left > 1) {
    if (left.count < Left)
      return cross_fitting_tile<Left - 1, Right>(left, right, ahead, rows, out, stride);
  }
  if constexpr (Right > 1) {
    if (right.count < Right)
      return cross_fitting_tile<Left, Right - 1>(left, right, ahead, rows, out, stride);
  }
  cross_tile<Left, Right>(left.values, right.values, ahead, rows, out, stride);
}

inline void cross_product(Columns left, Columns right, int rows, bool upper, double* out,
                          int stride) {
  for (int j = 0; j < right.count; j += kTileRight) {
    const int end = upper && j + kTileRight < left.count ? j + kTileRight : left.count;
    for (int i = 0; i < end; i += kTileLeft) {
      cross_fitting_tile({left.values + i, end - i}, {right.values + j, right.count - j},
                         left.values[i], rows, out + i + std::int64_t{stride} * j, stride);
    }
  }
}

// The tile of `count` columns from `first` with themselves. It also does the work that each column
// needs once: its weighting, and its product with the score.
template <int Count = kTileRight>
inline void diagonal_tile(const GramRows& data, int first, int count, const double* ahead, int rows,
                          double* out) {
  if constexpr (Count > 1) {
    if (count < Count) return diagonal_tile<Count - 1>(data, first, count, ahead, rows, out);
  }
  const double* column[Count];
  double* weighted[Count];
#pragma GCC unroll 5
  for (int j = 0; j < Count; ++j) {
    column[j] = data.columns.values[first + j];
    weighted[j] = data.weighted[first + j];
  }
  const double* curvatures = data.curvature;
  const double* scores = data.score;
  Vec sums[Count][Count] = {};
  Vec score_sums[Count] = {};
  for (int row = 0; row < rows; row += kLanes) {
    prefetch(ahead, rows + row);
    const Vec curvature = load(curvatures + row);
    const Vec score = load(scores + row);
    Vec values[Count];
#pragma GCC unroll 5
    for (int j = 0; j < Count; ++j) {
      values[j] = load(column[j] + row);
      const Vec product = values[j] * curvature;
      store(product, weighted[j] + row);
      score_sums[j] += values[j] * score;
#pragma GCC unroll 5
      for (int i = 0; i <= j; ++i) sums[j][i] += values[i] * product;
    }
  }
  const std::int64_t stride = data.columns.count;
#pragma GCC unroll 5
  for (int j = 0; j < Count; ++j) {
    out[first + j + stride * stride] += sum_lanes(score_sums[j]);
#pragma GCC unroll 5
    for (int i = 0; i <= j; ++i) out[first + i + stride * (first + j)] += sum_lanes(sums[j][i]);
  }
}

// Each panel of columns is weighted just before it meets the earlier ones, while it is in the
// nearest cache. The narrow panel comes first, where it meets none.
inline void gram(GramRows data, int rows, double* out) {
  const Columns all = data.columns;
  int tile = 0;
  int width = (all.count - 1) % kTileRight + 1;
  for (int j = 0; j < all.count; j += width, width = kTileRight) {
    diagonal_tile(data, j, width, all.values[++tile % all.count], rows, out);
    for (int i = 0; i < j; i += kTileLeft) {
      cross_fitting_tile({all.values + i, j - i}, {data.weighted + j, width},
                         all.values[++tile % all.count], rows,
                         out + i + std::int64_t{all.count} * j, all.count);
    }
  }
}

}  // namespace marginsfast::MARGINSFAST_TARGET

#endif
