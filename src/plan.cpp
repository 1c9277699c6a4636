#include "plan.h"

#include <algorithm>
#include <utility>

namespace marginsfast {

namespace {

Stage make_stage(const Design& design, const Quantity& quantity) {
  Stage stage;
  stage.order = quantity.order;
  stage.moved = !quantity.changes.empty();
  if (stage.moved) {
    stage.moved_terms = design.changed_terms(quantity.changes);
    stage.parts[kMoved] = design.changed_form(quantity.changes);
  }
  stage.parts[kFirst] = design.derivative(quantity.changes, quantity.first);
  stage.parts[kSecond] = design.derivative(quantity.changes, quantity.second);
  stage.parts[kMixed] =
      design.cross_derivative(quantity.changes, quantity.first, quantity.second, quantity.mixed);
  return stage;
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
  std::vector<Stage> own;
  own.reserve(quantities.size());
  for (const Quantity& quantity : quantities) own.push_back(make_stage(design, quantity));
  const auto is_linear = [](const Stage& stage) {
    return stage.order == 1 && !stage.moved && stage.parts[kFirst].is_constant();
  };
  const bool sharing = std::count_if(own.begin(), own.end(), is_linear) >= shape().full;
  for (int k = 0; sharing && k < shape().full; ++k) stages.push_back({1, k, false, {}, {}});
  for (Stage& stage : own) {
    if (sharing && is_linear(stage)) {
      sources.push_back({0, true, std::move(stage.parts[kFirst])});
    } else {
      sources.push_back({count_of(stages), false, {}});
      stages.push_back(std::move(stage));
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
  return 20 + 4 * strips * shape().full + (30 + strips) * count_of(stages) * shape().full_pairs();
}

}  // namespace marginsfast
