#include "cone.h"

#include <utility>

#include "columns.h"

namespace marginsfast {

GrowingQr::GrowingQr(Eigen::Index rows, Eigen::Index most_columns)
    : q_(rows, most_columns), r_(most_columns, most_columns) {}

// Gram-Schmidt, done twice so that the columns stay orthogonal to rounding.
Vector GrowingQr::residual(const Vector& target) const {
  Vector left = target;
  for (int round = 0; round < 2; ++round) {
    for (Index k = 0; k < size_; ++k) left -= q_.col(k).dot(left) * q_.col(k);
  }
  return left;
}

bool GrowingQr::add(const Vector& column) {
  constexpr double kRounding = 1e-14;
  const Vector left = residual(column);
  if (size_ == q_.cols() || !(left.norm() > kRounding * column.norm())) return false;
  q_.col(size_) = left.normalized();
  for (Index k = 0; k <= size_; ++k) r_(k, size_) = q_.col(k).dot(k < size_ ? column : left);
  ++size_;
  return true;
}

Vector GrowingQr::solve(const Vector& target) const {
  Vector solution = orthonormal().transpose() * target;
  r_.topLeftCorner(size_, size_).triangularView<Eigen::Upper>().solveInPlace(solution);
  return solution;
}

ConeProjection::ConeProjection(Vector target)
    : target_(std::move(target)), factor_(target_.size(), target_.size()) {}

bool ConeProjection::impose(const Vector& constraint) {
  if (!factor_.add(constraint)) return false;
  Vector best = -factor_.solve(target_);
  if (!(best[count_of(active_)] > 0)) {
    factor_.keep_first(count_of(active_));
    return false;
  }
  active_.push_back(constraint);
  multiples_.push_back(0);
  // Moves towards the best multiples, and releases each constraint whose own reaches zero.
  for (;;) {
    int blocking = -1;
    double share = 1;
    for (int k = 0; k < count_of(active_); ++k) {
      if (best[k] >= 0) continue;
      const double reach = multiples_[k] / (multiples_[k] - best[k]);
      if (reach <= share) {
        share = reach;
        blocking = k;
      }
    }
    for (int k = 0; k < count_of(active_); ++k) multiples_[k] += share * (best[k] - multiples_[k]);
    if (blocking < 0) return true;
    release(blocking);
    best = -factor_.solve(target_);
  }
}

void ConeProjection::release(int position) {
  active_.erase(active_.begin() + position);
  multiples_.erase(multiples_.begin() + position);
  factor_.keep_first(position);
  for (int k = position; k < count_of(active_); ++k) {
    if (!factor_.add(active_[k])) return release(k);
  }
}

}  // namespace marginsfast
