// A plan's effects for each row.
#ifndef MARGINSFAST_UNITS_H
#define MARGINSFAST_UNITS_H

#include <vector>

#include "plan.h"
#include "workers.h"

namespace marginsfast {

// `out` has a column of the design's length for each of the plan's results.
void unit_values(const Plan& plan, const double* coefficients, const std::vector<double*>& out,
                 Workers& workers);

// The coefficients' covariance, as the sum of sign * direction * direction' over some directions.
struct Spread {
  std::vector<Thetas> thetas;
  std::vector<double> signs;
};

// The delta-method standard error of each of unit_values().
void unit_errors(const Plan& plan, const double* coefficients, const Spread& spread,
                 const std::vector<double*>& out, Workers& workers);

}  // namespace marginsfast

#endif
