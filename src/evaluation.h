// The objective, its score and its information, from one read of each block.
#ifndef MARGINSFAST_EVALUATION_H
#define MARGINSFAST_EVALUATION_H

#include <optional>

#include "basis.h"
#include "objective.h"

namespace marginsfast {

struct Evaluation {
  double log_likelihood = 0;
  Vector score;
  Matrix information;
};

// Without a curvature, the information is left empty.
Evaluation evaluate(const Basis& basis, const Objective& objective, const Vector& working,
                    std::optional<Curvature> curvature, Workers& workers);

}  // namespace marginsfast

#endif
