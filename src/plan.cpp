#include "plan.h"

#include <algorithm>
#include <utility>

namespace marginsfast {

namespace {

Step make_step(const Design& design, const Quantity& quantity) {
  Step step;
  step.order = quantity.order;
  step.moved = !quantity.changes.empty();
  if (step.moved) {
    step.moved_terms = design.changed_terms(quantity.changes);
    step.parts[kMoved] = design.changed_form(quantity.changes);
  }
  step.parts[kFirst] = design.derivative(quantity.changes, quantity.first);
  step.parts[kSecond] = design.derivative(quantity.changes, quantity.second);
  step.parts[kMixed] =
      design.cross_derivative(quantity.changes, quantity.first, quantity.second, quantity.mixed);
  return step;
}

}  // namespace

double Source::scale(const std::vector<double>& theta) const {
  double sum = scaled ? 0 : 1;
  for (const Strip& strip : slope.dense) sum += strip.scale * theta[strip.slot];
  return sum;
}

Plan::Plan(const Design& design, std::unique_ptr<Response> response,
           const std::vector<Quantity>& quantities, std::vector<Effect> effects)
    : design(design), response(std::move(response)), effects(std::move(effects)) {
  std::vector<Step> own;
  own.reserve(quantities.size());
  for (const Quantity& quantity : quantities) own.push_back(make_step(design, quantity));
  const auto is_linear = [](const Step& step) {
    return step.order == 1 && !step.moved && step.parts[kFirst].is_constant();
  };
  const bool sharing = std::count_if(own.begin(), own.end(), is_linear) >= shape().full;
  for (int k = 0; sharing && k < shape().full; ++k) steps.push_back({1, k, false, {}, {}});
  for (Step& step : own) {
    if (sharing && is_linear(step)) {
      sources.push_back({0, true, std::move(step.parts[kFirst])});
    } else {
      sources.push_back({count_of(steps), false, {}});
      steps.push_back(std::move(step));
    }
  }
}

Thetas Plan::thetas(const double* coefficients, bool with_offset) const {
  Thetas thetas;
  for (int k = 0; k < shape().full; ++k, coefficients += design.coefficients())
    thetas.full.push_back(design.theta(coefficients, with_offset && k == 0));
  thetas.constants.assign(coefficients, coefficients + shape().constants);
  return thetas;
}

double Plan::operations_per_row() const {
  const double strips = design.form().size();
  return 20 + 4 * strips * shape().full + (30 + strips) * count_of(steps) * shape().full_pairs();
}

}  // namespace marginsfast
