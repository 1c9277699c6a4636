// The projection of a vector on the cone of directions r with a . r >= 0 for every constraint a.
//
// It is the shortest vector that adding non-negative multiples of the constraints can give, which
// Lawson and Hanson's active-set method finds in a finite number of steps. The caller supplies the
// constraints one at a time, as the projection breaks them, so they are never all stored.
#ifndef MARGINSFAST_CONE_H
#define MARGINSFAST_CONE_H

#include <vector>

#include "cholesky.h"

namespace marginsfast {

// A QR factorisation that grows by a column at a time.
class GrowingQr {
 public:
  GrowingQr(Eigen::Index rows, Eigen::Index most_columns);

  // False, and nothing is added, if the earlier columns span this one.
  bool add(const Vector& column);
  void keep_first(Eigen::Index columns) { size_ = columns; }

  Eigen::Ref<const Matrix> orthonormal() const { return q_.leftCols(size_); }
  // The least-squares coefficients of `target` on the columns.
  Vector solve(const Vector& target) const;
  Vector residual(const Vector& target) const;

 private:
  Matrix q_;
  Matrix r_;
  Eigen::Index size_ = 0;
};

class ConeProjection {
 public:
  explicit ConeProjection(Vector target);

  // The projection under the constraints so far.
  Vector direction() const { return factor_.residual(target_); }
  // Adds a constraint that direction() breaks. False if it breaks it only by rounding.
  bool impose(const Vector& constraint);

 private:
  void release(int position);

  Vector target_;
  std::vector<Vector> active_;
  std::vector<double> multiples_;
  GrowingQr factor_;
};

}  // namespace marginsfast

#endif
