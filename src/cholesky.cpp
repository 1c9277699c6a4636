#include "cholesky.h"

#include <algorithm>
#include <cmath>
#include <utility>

namespace marginsfast {

Cholesky::Cholesky(Matrix matrix, Workers& workers) : lower_(std::move(matrix)) {
  factorise(kWeakShare * lower_.diagonal().cwiseAbs(), workers);
}

Cholesky::Cholesky(Matrix matrix, const Vector& floors, Workers& workers)
    : lower_(std::move(matrix)) {
  factorise(floors, workers);
}

void Cholesky::factorise(const Vector& floors, Workers& workers) {
  constexpr Index kPanel = 64;
  const Index size = lower_.rows();
  for (Index start = 0; start < size; start += kPanel) {
    const Index end = std::min(size, start + kPanel);
    for (Index j = start; j < end; ++j) {
      auto column = lower_.col(j).tail(size - j);
      for (Index k = start; k < j; ++k) column -= lower_(j, k) * lower_.col(k).tail(size - j);
      const double pivot = column[0];
      if (pivot > floors[j]) {
        column /= std::sqrt(pivot);
      } else {
        indefinite_ = indefinite_ || pivot < -floors[j];
        weak_.push_back(static_cast<int>(j));
        column.setZero();
        column[0] = 1;
      }
    }
    const Index rest = size - end;
    if (rest == 0) break;
    lower_.bottomRightCorner(rest, rest)
        .selfadjointView<Eigen::Lower>()
        .rankUpdate(lower_.block(end, start, rest, end - start), -1.0);
    workers.checkpoint();
  }
}

Vector Cholesky::solve(Vector right) const {
  lower_.triangularView<Eigen::Lower>().solveInPlace(right);
  for (const int column : weak_) right[column] = 0;
  lower_.triangularView<Eigen::Lower>().transpose().solveInPlace(right);
  return right;
}

Vector Cholesky::regression(int column) const {
  Vector coefficients = lower_.row(column);
  coefficients.tail(lower_.rows() - column).setZero();
  lower_.triangularView<Eigen::Lower>().transpose().solveInPlace(coefficients);
  return coefficients;
}

void backsolve(const Eigen::Ref<const Matrix>& triangle, Eigen::Ref<Matrix> right, bool transpose,
               Workers& workers) {
  constexpr Index kOperationsPerTask = 2000000;
  // Columns that need no whitening are stacked after the others, with an identity as their block.
  Index size = triangle.cols();
  while (size > 0 && triangle(size - 1, size - 1) == 1 &&
         triangle.col(size - 1).head(size - 1).isZero(0))
    --size;
  if (size == 0) return;
  if (size < triangle.cols())
    return backsolve(triangle.topLeftCorner(size, size), right.topRows(size), transpose, workers);
  const Index width = std::max<Index>(128, kOperationsPerTask / (triangle.size() + 1));
  workers.run((right.cols() + width - 1) / width, [&]() -> Workers::Task {
    return [&](Index task) {
      auto columns = right.middleCols(task * width, std::min(width, right.cols() - task * width));
      if (transpose) {
        triangle.triangularView<Eigen::Upper>().transpose().solveInPlace(columns);
      } else {
        triangle.triangularView<Eigen::Upper>().solveInPlace(columns);
      }
    };
  });
}

Matrix solve_both_sides(const Matrix& triangle, Matrix middle, bool transpose, Workers& workers) {
  for (int side = 0; side < 2; ++side) {
    backsolve(triangle, middle, transpose, workers);
    middle.transposeInPlace();
  }
  return middle;
}

}  // namespace marginsfast
