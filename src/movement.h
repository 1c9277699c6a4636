// What the next Newton step would do to each row.
//
// If it would barely move any row's index, the residuals after it keep their signs and are
// orthogonal to every column. That proves that no direction separates the outcomes, so the maximum
// exists. A small gain in the likelihood proves nothing: rows far in a tail have none to give.
#ifndef MARGINSFAST_MOVEMENT_H
#define MARGINSFAST_MOVEMENT_H

#include <vector>

#include "newton.h"

namespace marginsfast {

// 1 for a success, -1 for a failure, and 0 for a row that has both.
inline double side(double outcome) { return outcome == 1 ? 1 : outcome == 0 ? -1 : 0; }

// Where to write each row's index and mean. Both may be null.
struct FittedRows {
  double* index = nullptr;
  double* mean = nullptr;
};

// Whether the next step moves any row. Writes the rows as they are after that step.
bool moves_rows(const Newton& newton, FittedRows fitted, Workers& workers);

// Whether the point is proved to be a maximum that exists. Writes the rows as moves_rows() does.
bool proves_maximum(const Newton& newton, FittedRows fitted, Workers& workers);

// Each row's index at these working coefficients, without offsets.
std::vector<double> row_moves(const Basis& basis, const Vector& working, Workers& workers);

// The rounding in a residual column can outweigh a pull that is smaller than this.
constexpr float kFaintPull = 1e-5F;

struct RowState {
  bool moving;
  bool certain;  // The step leaves its outcome a probability of all but 1.
  float pull;    // The size of its score, over the average row's log-likelihood, up to 1.
};

// Rows without weight are neither moving nor certain.
std::vector<RowState> row_states(const Newton& newton, Workers& workers);

// The multiple of the next step, at least 1, that suits the moving rows best. In a tail, Newton's
// own steps are far too short, and their gain is lost in the rounding of the whole likelihood.
double best_stretch(const Newton& newton, Workers& workers);

}  // namespace marginsfast

#endif
