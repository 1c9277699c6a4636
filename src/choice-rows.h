// The log-likelihood of an ordered or multinomial model, with its score and observed information.
//
// A point has the working coefficients of each full index in turn, and then an ordered model's
// thresholds from the second on. The first threshold is zero, since the index has an intercept.
#ifndef MARGINSFAST_CHOICE_ROWS_H
#define MARGINSFAST_CHOICE_ROWS_H

#include "gram.h"
#include "response.h"

namespace marginsfast {

struct Choices {
  bool ordered;
  Link link;  // Of an ordered model. It must be symmetric.
  Groups outcome;
  Column weights;
  const Stream* stream = nullptr;  // Takes the place of the design's rows.

  int full() const { return ordered ? 1 : outcome.count - 1; }
  int free_thresholds() const { return ordered ? outcome.count - 2 : 0; }
};

// Uses one block of rows in every `stride`.
Evaluation evaluate(const Basis& basis, const Choices& choices, const Vector& point, int stride,
                    Workers& workers);

}  // namespace marginsfast

#endif
