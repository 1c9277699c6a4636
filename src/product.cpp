#include "product.h"

#include <algorithm>
#include <memory>

namespace marginsfast {

namespace {

// A task takes one square of the product through all the rows, with its columns in cache.
constexpr Index kSide = 96;

Columns pack(const MatrixView& matrix, Span span, Index first, const Buffers& buffers) {
  const int count = static_cast<int>(std::min(kSide, matrix.cols() - first));
  // A few rows at a time suits a matrix and its transpose alike.
  for (int start = 0; start < span.count; start += kMostLanes) {
    const int rows = std::min(kMostLanes, span.count - start);
    for (int k = 0; k < count; ++k) {
      for (int i = 0; i < kMostLanes; ++i)
        buffers[k][start + i] = i < rows ? matrix(span.first + start + i, first + k) : 0;
    }
  }
  return buffers.first(count);
}

}  // namespace

void cross_product(const MatrixView& left, const MatrixView& right, bool symmetric,
                   Eigen::Ref<Matrix> out, Workers& workers) {
  const Index down = (left.cols() + kSide - 1) / kSide;
  const Index across = (right.cols() + kSide - 1) / kSide;
  out.setZero();
  workers.run(down * across, [&]() -> Workers::Task {
    return [&, lefts = std::make_shared<Buffers>(std::min(kSide, left.cols())),
            rights = std::make_shared<Buffers>(std::min(kSide, right.cols()))](Index square) {
      const Index i = square % down * kSide;
      const Index j = square / down * kSide;
      if (symmetric && i > j) return;
      for (Index first = 0; first < left.rows(); first += kBlockRows) {
        const Span span = block_from(first, left.rows());
        kernels().cross_product(pack(left, span, i, *lefts), pack(right, span, j, *rights),
                                span.padded(), symmetric && i == j, &out(i, j),
                                static_cast<int>(out.outerStride()));
        workers.checkpoint();
      }
    };
  });
  if (symmetric) out.triangularView<Eigen::StrictlyLower>() = out.transpose();
}

}  // namespace marginsfast
