#include "plan.h"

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

Plan::Plan(const Design& design, Link link, bool logarithm, const std::vector<Quantity>& quantities,
           std::vector<Effect> effects)
    : design(design), link(link), logarithm(logarithm), effects(std::move(effects)) {
  int unit_step = -1;
  for (const Quantity& quantity : quantities) {
    Step step = make_step(design, quantity);
    if (step.order != 1 || step.moved || !step.parts[kFirst].is_constant()) {
      sources.push_back({count_of(steps), false, {}});
      steps.push_back(std::move(step));
      continue;
    }
    if (unit_step < 0) {
      unit_step = count_of(steps);
      steps.push_back({1, true, false, {}, {}});
    }
    sources.push_back({unit_step, true, std::move(step.parts[kFirst])});
  }
}

double Plan::operations_per_row() const {
  const double strips = design.form().size();
  return 20 + 4 * strips + (30 + strips) * count_of(steps);
}

}  // namespace marginsfast
