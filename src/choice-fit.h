// The maximum of an ordered or multinomial likelihood. Both are concave, so Newton's method with
// step halving finds it from anywhere.
#ifndef MARGINSFAST_CHOICE_FIT_H
#define MARGINSFAST_CHOICE_FIT_H

#include "choice-rows.h"
#include "fit.h"

namespace marginsfast {

struct ChoiceFit {
  int iterations = 0;
  double log_likelihood = 0;
  double decrement = 0;  // Twice the gain that one more step promises.
  // The most that one more step would move an index or a threshold. It stays large where the
  // likelihood has no maximum.
  double movement = 0;
  bool singular = false;
  // Laid out as a point, but with every column of the design, and zero where aliased.
  Vector coefficients;
  std::vector<int> kept;  // The columns of the design.
  Matrix triangle;        // The upper Cholesky factor of the observed information.
  std::vector<Vector> aliased_directions;
};

// With no iterations, this describes the likelihood at `control.start`, which must be given. With a
// `stream`, the design's rows are a sample of it that leaves the same directions open.
ChoiceFit fit_choices(const Design& design, const Choices& choices, const FitControl& control,
                      const Stream* stream, Workers& workers);

}  // namespace marginsfast

#endif
