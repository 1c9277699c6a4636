// The objective, its score and its information, from one read of each block.
#ifndef MARGINSFAST_EVALUATION_H
#define MARGINSFAST_EVALUATION_H

#include <optional>

#include "gram.h"
#include "objective.h"

namespace marginsfast {

// Without a curvature, the information is left empty.
Evaluation evaluate(const Basis& basis, const Objective& objective, const Vector& working,
                    std::optional<Curvature> curvature, Workers& workers);

// The score and information of each group, given each row's in its index.
class GroupSums {
 public:
  GroupSums(const Basis& basis, Column scores, Column information, Groups groups, Workers& workers);

  Evaluation of(int group) const;
  Evaluation of_all() const;

 private:
  const Basis& basis_;
  Index width_;
  AlignedVector totals_;
};

}  // namespace marginsfast

#endif
