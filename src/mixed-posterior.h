// Adaptive quadrature over one group's random intercept, sd * u for a standard normal u.
//
// The grid is centred on the posterior's mode. It is made finer until it resolves the sharpest bend
// that carries any mass, and wider until both ends are negligible.
#ifndef MARGINSFAST_MIXED_POSTERIOR_H
#define MARGINSFAST_MIXED_POSTERIOR_H

#include <vector>

#include "eigen.h"
#include "objective.h"

namespace marginsfast {

// Nodes come in batches, which fill the kernels' lanes however few rows a group has.
using Nodes = Eigen::Array<double, kMostLanes, 1>;
using NodesByRow = Eigen::Map<const Eigen::Array<double, kMostLanes, Eigen::Dynamic>>;

struct Batch {
  Nodes position;
  Nodes log_density;  // Of the group's outcomes and u together.
  Nodes bend;         // Minus its second derivative in u.
  Nodes mass;         // The posterior probability.
  // Each row's score and curvature in its index, node by node.
  std::vector<double> scores;
  std::vector<double> curvatures;
};

// What a group's last grid tells the next one.
struct GridHint {
  double mode = 0;
  double fineness = 1;
};

class Posterior {
 public:
  // The error of each integral is about exp(-accuracy).
  Posterior(const Objective& objective, const double* index, double sd, double accuracy)
      : objective_(objective), index_(index), sd_(sd), accuracy_(accuracy) {}

  // The log-likelihood of the group that has these rows. NaN if no grid can hold it.
  double integrate(const int* rows, int count, GridHint& hint);

  int batches() const { return used_; }
  const Batch& batch(int k) const { return batches_[k]; }
  NodesByRow scores(int k) const { return {batches_[k].scores.data(), kMostLanes, count_}; }
  NodesByRow curvatures(int k) const { return {batches_[k].curvatures.data(), kMostLanes, count_}; }

 private:
  double find_mode(double& mode);
  bool cover(double centre, double spacing, double accuracy);
  void add_batch(double first, double spacing);
  double sharpest_bend(double accuracy) const;

  enum { kIndex, kOutcome, kWeight, kLogLikelihood, kScore, kCurvature, kBuffers };
  const Objective& objective_;
  const double* index_;
  double sd_;
  double accuracy_;
  const int* rows_ = nullptr;
  int count_ = 0;
  std::vector<Batch> batches_;
  int used_ = 0;
  double peak_ = 0;
  Buffers buffers_{kBuffers};
};

}  // namespace marginsfast

#endif
