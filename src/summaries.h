// Quantiles, modes and spreads of weighted columns. A weight counts as that many rows.
#ifndef MARGINSFAST_SUMMARIES_H
#define MARGINSFAST_SUMMARIES_H

#include <vector>

#include "slot-sums.h"

namespace marginsfast {

struct Columnset {
  std::vector<Column> columns;
  Column weights;
  Groups groups;
  Index rows;
};

// Those of R's type 7, without the missing values. The output runs through the probabilities,
// within the groups, within the columns.
void quantiles(const Columnset& data, const std::vector<double>& probabilities, double* out,
               Workers& workers);

// Ties go to the least value, and a missing value is a value above all others. The output runs
// through the groups, within the columns.
void modes(const Columnset& data, double* out, Workers& workers);

// Of the values that have weight and are not missing: their count, weight, weighted total, sum of
// squares about the mean, and ends. Whole numbers have an exact total.
struct Dispersion {
  double count, weight, total, squares, least, most;
};
Dispersion dispersion(Column values, Column weights, Index rows);

}  // namespace marginsfast

#endif
