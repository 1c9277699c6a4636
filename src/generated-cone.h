// The sums of non-negative multiples of some sparse vectors, and whether a point is one of them.
//
// One cone is asked about many points, so it remembers the vectors and the separating planes that
// settled earlier ones.
#ifndef MARGINSFAST_GENERATED_CONE_H
#define MARGINSFAST_GENERATED_CONE_H

#include <vector>

#include "cholesky.h"
#include "design.h"

namespace marginsfast {

using SparseVector = std::vector<SlotWeight>;

double dot(const SparseVector& left, const Vector& right);

class Cone {
 public:
  // The generators must outlive it.
  explicit Cone(const std::vector<SparseVector>& generators) : generators_(generators) {}

  bool contains(const Vector& point);
  // The point less the nearest one in the cone. No generator makes an acute angle with it.
  Vector residual(const Vector& point);

 private:
  // The generator that would shorten the residual fastest, or -1 if none would.
  int steepest(const Vector& residual);

  const std::vector<SparseVector>& generators_;
  std::vector<int> useful_;
  std::vector<Vector> planes_;
};

}  // namespace marginsfast

#endif
