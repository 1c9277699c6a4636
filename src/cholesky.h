// A Cholesky factor that keeps the columns in order and steps over those it cannot trust.
#ifndef MARGINSFAST_CHOLESKY_H
#define MARGINSFAST_CHOLESKY_H

#include <vector>

#include "eigen.h"
#include "workers.h"

namespace marginsfast {

using Matrix = Eigen::MatrixXd;
using Vector = Eigen::VectorXd;

// A column is weak if earlier columns explain all but this share of its sum of squares.
// Rounding errors grow by the inverse of the share.
constexpr double kWeakShare = 1e-4;

class Cholesky {
 public:
  Cholesky() = default;
  // Reads the lower triangle.
  Cholesky(Matrix matrix, Workers& workers);
  // A column is weak if what earlier ones leave of its sum of squares is below its floor.
  Cholesky(Matrix matrix, const Vector& floors, Workers& workers);

  const std::vector<int>& weak() const { return weak_; }
  bool indefinite() const { return indefinite_; }

  // Solves for the strong columns, and gives zero for the weak.
  Vector solve(Vector right) const;
  // The coefficients of a weak column on the strong columns before it, and zero for the others.
  Vector regression(int column) const;
  // The upper factor, whose diagonal is 1 at a weak column.
  Matrix upper() const { return lower_.triangularView<Eigen::Lower>().transpose(); }

 private:
  void factorise(const Vector& floors, Workers& workers);

  Matrix lower_;
  std::vector<int> weak_;
  bool indefinite_ = false;
};

// Multiplies `right` by the inverse of an upper triangle, or of its transpose.
void backsolve(const Eigen::Ref<const Matrix>& triangle, Eigen::Ref<Matrix> right, bool transpose,
               Workers& workers);

// inverse(triangle) * middle * inverse(triangle)', with the triangle transposed if asked.
Matrix solve_both_sides(const Matrix& triangle, Matrix middle, bool transpose, Workers& workers);

}  // namespace marginsfast

#endif
