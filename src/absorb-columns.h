// Combinations of a design's columns, less some fixed effects: X * mix - D * shift. With the shift
// that a regression on the effects gives, they are the columns "within" the effects' levels.
#ifndef MARGINSFAST_ABSORB_COLUMNS_H
#define MARGINSFAST_ABSORB_COLUMNS_H

#include <vector>

#include "absorb-ways.h"

namespace marginsfast {

struct WithinColumns {
  const Design& design;
  const Ways& ways;
  Matrix mix;
  LevelTable shift;  // Empty if there is none.

  int count() const { return static_cast<int>(mix.cols()); }
};

// One thread's view of them, a block at a time.
class WithinBlock {
 public:
  explicit WithinBlock(const WithinColumns& columns);

  void read(Span span);

  Columns columns() const { return {pointers_.data(), source_.count()}; }
  Block& covariates() { return covariates_; }
  Block& levels() { return levels_; }

 private:
  const WithinColumns& source_;
  std::vector<std::vector<double>> thetas_;
  std::vector<int> strips_;  // The dense strip that each column simply is, if not negative.
  Block covariates_;
  Block levels_;
  Buffers buffers_;
  std::vector<const double*> pointers_;
};

// The columns in every row, as a column-major matrix.
void within_rows(const WithinColumns& columns, double* out, Workers& workers);

// The sums of the columns times `values`, as a column-major matrix with a column for each group.
void within_sums(const WithinColumns& columns, Column values, Groups groups, double* out,
                 Workers& workers);

// The sum of `values` in each level.
Vector level_sums(const Ways& ways, Column values, Workers& workers);

}  // namespace marginsfast

#endif
