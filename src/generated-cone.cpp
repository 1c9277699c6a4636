#include "generated-cone.h"

#include <algorithm>
#include <cmath>

#include "cone.h"

namespace marginsfast {

namespace {

constexpr double kTolerance = 1e-9;

double norm(const SparseVector& vector) {
  double squares = 0;
  for (const SlotWeight& entry : vector) squares += entry.weight * entry.weight;
  return std::sqrt(squares);
}

}  // namespace

double dot(const SparseVector& left, const Vector& right) {
  double sum = 0;
  for (const SlotWeight& entry : left) sum += entry.weight * right[entry.slot];
  return sum;
}

int Cone::steepest(const Vector& residual) {
  int best = -1;
  double most = kTolerance * residual.norm();
  const auto consider = [&](int k) {
    const double gain = dot(generators_[k], residual);
    if (gain <= 0 || gain <= most * norm(generators_[k])) return;
    most = gain / norm(generators_[k]);
    best = k;
  };
  for (const int k : useful_) consider(k);
  if (best >= 0) return best;
  for (int k = 0; k < count_of(generators_); ++k) consider(k);
  if (best >= 0) useful_.push_back(best);
  return best;
}

Vector Cone::residual(const Vector& point) {
  ConeProjection projection(-point);
  Vector left = point;
  while (left.norm() > kTolerance * point.norm()) {
    const int next = steepest(left);
    if (next < 0) break;
    Vector generator = Vector::Zero(point.size());
    for (const SlotWeight& entry : generators_[next]) generator[entry.slot] = entry.weight;
    if (!projection.impose(generator)) break;
    const Vector shorter = -projection.direction();
    if (!(shorter.norm() < left.norm())) break;
    left = shorter;
  }
  return left;
}

bool Cone::contains(const Vector& point) {
  constexpr int kMostPlanes = 64;
  const double slack = kTolerance * point.norm();
  const auto separates = [&](const Vector& plane) { return plane.dot(point) > 1e3 * slack; };
  if (std::any_of(planes_.begin(), planes_.end(), separates)) return false;
  const Vector left = residual(point);
  if (left.norm() <= slack) return true;
  // A short residual is mostly rounding, and would make a crooked plane.
  if (count_of(planes_) < kMostPlanes && left.norm() > 1e6 * slack)
    planes_.emplace_back(left.normalized());
  return false;
}

}  // namespace marginsfast
