#include "columns.h"

#include <algorithm>

#ifdef __linux__
#include <sys/mman.h>
#endif

namespace marginsfast {

void read_values(Column column, Span span, double* out) {
  if (!column) return kernels().fill(1.0, span.padded(), out);
  if (span.picks != nullptr) {
    const auto gather = [&](const auto* values) {
      for (int i = 0; i < span.count; ++i)
        out[i] = values[column.place(span.first + span.picks[i])];
    };
    column.reals != nullptr ? gather(column.reals) : gather(column.integers);
    return std::fill(out + span.count, out + span.padded(), out[span.count - 1]);
  }
  const int whole = span.count / kMostLanes * kMostLanes;
  const Column block = column.from(span.first);
  if (block.rows != nullptr) {
    block.reals != nullptr ? kernels().pick(block.reals, block.rows, whole, out)
                           : kernels().pick_integers(block.integers, block.rows, whole, out);
  } else if (block.reals != nullptr) {
    kernels().stream(block.reals, whole, out);
  } else {
    kernels().convert(block.integers, whole, out);
  }
  for (int i = whole; i < span.padded(); ++i) out[i] = block[std::min(i, span.count - 1)];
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

void expect_writes([[maybe_unused]] void* start, [[maybe_unused]] Index bytes) {
#ifdef __linux__
  constexpr std::size_t kLargePage = 1 << 21;
  auto space = static_cast<std::size_t>(bytes);
  if (std::align(kLargePage, kLargePage, start, space) != nullptr)
    madvise(start, space / kLargePage * kLargePage, MADV_HUGEPAGE);
#endif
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
