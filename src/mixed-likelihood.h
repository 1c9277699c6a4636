// The likelihood of a model with a normal random intercept, with its score and information.
//
// Both are moments of each group's posterior. The score is the mean of the score that the rows
// would have if the intercept were known, and the information is the mean of their information less
// the variance of that score (Louis 1982). A group costs only the slots that its own rows touch.
#ifndef MARGINSFAST_MIXED_LIKELIHOOD_H
#define MARGINSFAST_MIXED_LIKELIHOOD_H

#include <vector>

#include "evaluation.h"
#include "mixed-posterior.h"

namespace marginsfast {

// What an evaluation leaves for each row and group.
struct MixedMoments {
  std::vector<double> index;      // Without the random intercept.
  std::vector<double> score;      // A row's share of its group's score in the index,
  std::vector<double> sd_score;   // and in the standard deviation.
  std::vector<double> curvature;  // The posterior mean of a row's curvature.
  std::vector<double> mean;       // The posterior mean of a group's intercept,
  std::vector<double> spread;     // and its standard deviation.
};

class MixedLikelihood {
 public:
  MixedLikelihood(const Basis& basis, const Objective& objective, Groups groups, double accuracy,
                  Workers& workers);

  // A point is the basis's working coefficients, and then the intercept's standard deviation.
  Evaluation evaluate(const Vector& point);

  const MixedMoments& moments() const { return moments_; }
  int groups() const { return count_of(hints_); }

 private:
  class GroupAdder;

  const Basis& basis_;
  const Objective& objective_;
  double accuracy_;
  Workers& workers_;
  std::vector<int> order_;   // The rows, group by group.
  std::vector<int> starts_;  // Where each group starts in that order, and where the last ends.
  std::vector<GridHint> hints_;
  MixedMoments moments_;
};

}  // namespace marginsfast

#endif
