#include "objective.h"

namespace marginsfast {

double Contributions::evaluate(const double* index, Span span, Curvature curvature, Columns ahead) {
  const int rows = span.padded();
  double* outcome = buffers_[kOutcome];
  read_values(objective_.outcome, span, outcome);
  if (objective_.outcome_scale != 1) {
    for (int i = 0; i < rows; ++i)
      outcome[i] = objective_.outcome_shift + objective_.outcome_scale * outcome[i];
  }
  read_weights(objective_.weights, span, buffers_[kWeight]);
  double* penalty = objective_.penalty != nullptr ? buffers_[kPenalty] : nullptr;
  if (penalty != nullptr) read_weights({objective_.penalty, nullptr}, span, penalty);
  return kernels().likelihood(objective_.link, curvature,
                              {index, outcome, weight(), penalty, buffers_[kLogLikelihood],
                               buffers_[kScore], buffers_[kCurvature], ahead},
                              rows);
}

}  // namespace marginsfast
