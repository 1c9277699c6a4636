// A plan's effects for each row.
#ifndef MARGINSFAST_UNITS_H
#define MARGINSFAST_UNITS_H

#include <vector>

#include "plan.h"
#include "workers.h"

namespace marginsfast {

// `out` has a column of the design's length for each effect.
void unit_values(const Plan& plan, const double* coefficients, const std::vector<double*>& out,
                 Workers& workers);

}  // namespace marginsfast

#endif
