// Whether the maximum of a Bernoulli likelihood exists, judged where Newton's method stopped.
//
// If one more step would barely move any row's index, the residuals after it keep their signs and
// are orthogonal to every column, which proves that no direction separates the outcomes. Otherwise,
// the rows that are still moving or already certain are set aside. A direction that the other rows
// leave free is one along which the coefficients diverge.
#ifndef MARGINSFAST_SEPARATION_H
#define MARGINSFAST_SEPARATION_H

#include <vector>

#include "newton.h"

namespace marginsfast {

// Where to write each row's index and mean. Both may be null.
struct FittedRows {
  double* index = nullptr;
  double* mean = nullptr;
};

// Whether the next step moves no row. Writes the rows as they are after that step.
bool has_settled(const Newton& newton, FittedRows fitted, Workers& workers);

struct Separation {
  bool complete = false;
  std::vector<Vector> directions;
};

Separation find_separation(const Newton& newton, Workers& workers);

}  // namespace marginsfast

#endif
