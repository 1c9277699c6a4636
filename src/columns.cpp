#include "columns.h"

#include <algorithm>

namespace marginsfast {

void read_values(Column column, Span span, double* out) {
  if (!column) return kernels().fill(1.0, span.padded(), out);
  if (span.picks != nullptr) {
    const auto gather = [&](const auto* values) {
      for (int i = 0; i < span.count; ++i) out[i] = values[span.first + span.picks[i]];
    };
    column.reals != nullptr ? gather(column.reals) : gather(column.integers);
    return std::fill(out + span.count, out + span.padded(), out[span.count - 1]);
  }
  const int whole = span.count / kMostLanes * kMostLanes;
  if (column.reals != nullptr) {
    kernels().stream(column.reals + span.first, whole, out);
  } else {
    kernels().convert(column.integers + span.first, whole, out);
  }
  for (int i = whole; i < span.padded(); ++i)
    out[i] = column[span.first + std::min(i, span.count - 1)];
}

void read_weights(Column column, Span span, double* out) {
  read_values(column, span, out);
  std::fill(out + span.count, out + span.padded(), 0.0);
}

double dot(const double* left, const double* right, int rows) {
  double sum = 0;
  kernels().cross_product({&left, 1}, {&right, 1}, rows, false, &sum, 1);
  return sum;
}

void add_scaled(const double* values, double scale, int rows, double* out) {
  kernels().combine({&values, 1}, &scale, rows, out);
}

Buffers::Buffers(int count) : columns_(count) {
  // The extra cache line stops every column from falling on the same cache sets.
  constexpr std::size_t kStride = kBlockRows + kMostLanes;
  const std::size_t size = kStride * count + kMostLanes;
  storage_.reset(new double[size]);
  void* start = storage_.get();
  std::size_t space = size * sizeof(double);
  std::align(kMostLanes * sizeof(double), 0, start, space);
  for (int k = 0; k < count; ++k) columns_[k] = static_cast<double*>(start) + kStride * k;
}

}  // namespace marginsfast
