// The log-likelihood of a model's rows, or minus half their sum of squares under the identity link.
#ifndef MARGINSFAST_OBJECTIVE_H
#define MARGINSFAST_OBJECTIVE_H

#include <optional>

#include "columns.h"

namespace marginsfast {

struct Stream;

struct Objective {
  Link link{LinkKind::kIdentity, 1};
  Column outcome;
  Column weights;
  const double* penalty = nullptr;
  // The outcome is read as shift + scale * outcome.
  double outcome_shift = 0;
  double outcome_scale = 1;
  int stride = 1;                  // Uses one block of rows in this many.
  const Stream* stream = nullptr;  // Takes the place of the design's rows.
  // Asks for a count of the outcomes on the same side of this as their index.
  std::optional<double> threshold = std::nullopt;

  bool least_squares() const { return link.kind == LinkKind::kIdentity; }
};

// One block's contributions to an objective.
class Contributions {
 public:
  explicit Contributions(const Objective& objective) : objective_(objective) {}

  // Returns the block's log-likelihood.
  double evaluate(const double* index, Span span, Curvature curvature, Columns ahead = {});

  const double* outcome() const { return buffers_[kOutcome]; }
  const double* weight() const { return buffers_[kWeight]; }
  const double* log_likelihood() const { return buffers_[kLogLikelihood]; }
  const double* score() const { return buffers_[kScore]; }
  const double* curvature() const { return buffers_[kCurvature]; }

 private:
  enum { kOutcome, kWeight, kPenalty, kLogLikelihood, kScore, kCurvature, kCount };
  const Objective& objective_;
  Buffers buffers_{kCount};
};

}  // namespace marginsfast

#endif
