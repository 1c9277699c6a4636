#include "step-rows.h"

#include <algorithm>

namespace marginsfast {

namespace {

int lowest_order(const Step& step) { return std::min(step.order, 1); }

}  // namespace

StepRows::StepRows(const Plan& plan, const std::vector<double>& theta)
    : plan_(plan), theta_(theta.data()), block_(plan.design.form().size()) {
  std::array<int, kParts> strips{};
  for (const Step& step : plan.steps) {
    for (int part = 0; part < kParts; ++part)
      strips[part] = std::max(strips[part], step.parts[part].size());
    if (step.moved) continue;
    lowest_order_ = std::min(lowest_order_, lowest_order(step));
    highest_order_ = std::max(highest_order_, step.order + 1);
  }
  for (const int most : strips) parts_.emplace_back(most);
}

void StepRows::apply_link(int index, int lowest_order, int highest_order, int curve) {
  Curve out{};
  for (int order = lowest_order; order <= highest_order; ++order)
    out.derivative[order] = buffers_[curve + order];
  kernels().curve(plan_.link, plan_.logarithm, buffers_[index], block_.rows(), out);
}

void StepRows::read(Span span) {
  span_ = span;
  kept_without_ = nullptr;
  block_.read(plan_.design.form(), span);
  block_.index(theta_, buffers_[kIndex]);
  if (highest_order_ > 0) apply_link(kIndex, lowest_order_, highest_order_, kCurve);
}

// The first of the buffers that hold the link's derivatives under this step.
int StepRows::curve_of(const Step& step) {
  if (!step.moved) return kCurve;
  // The levels of a factor follow each other, and share the index of the terms that they leave
  // alone.
  if (kept_without_ == nullptr || *kept_without_ != step.moved_terms) {
    kept_without_ = &step.moved_terms;
    block_.index(theta_, buffers_[kKeptIndex], kept_without_);
  }
  kernels().copy(buffers_[kKeptIndex], block_.rows(), buffers_[kMovedIndex]);
  parts_[kMoved].read(step.parts[kMoved], span_);
  parts_[kMoved].add_index(theta_, buffers_[kMovedIndex]);
  apply_link(kMovedIndex, lowest_order(step), step.order + 1, kMovedCurve);
  return kMovedCurve;
}

const double* StepRows::product(int left, int right, int out) {
  kernels().multiply(buffers_[left], buffers_[right], block_.rows(), buffers_[out]);
  return buffers_[out];
}

void StepRows::add_product(int left, int right, int out) {
  kernels().add_product(buffers_[left], buffers_[right], 1, block_.rows(), buffers_[out]);
}

void StepRows::evaluate(const Step& step) {
  const int curve = curve_of(step);
  if (step.order == 0 || step.unit_slope) {
    value_ = buffers_[curve + step.order];
    gradient_[kMoved] = buffers_[curve + step.order + 1];
    return;
  }
  for (int part = kFirst; part <= (step.order == 1 ? kFirst : kMixed); ++part) {
    parts_[part].read(step.parts[part], span_);
    parts_[part].index(theta_, buffers_[kFirstSlope + part - kFirst]);
  }
  if (step.order == 1) {
    value_ = product(curve + 1, kFirstSlope, kValue);
    gradient_[kMoved] = product(curve + 2, kFirstSlope, kByIndex);
    gradient_[kFirst] = buffers_[curve + 1];
    return;
  }
  // The cross-derivative is F'' * first * second + F' * mixed.
  gradient_[kFirst] = product(curve + 2, kSecondSlope, kByFirst);
  gradient_[kSecond] = product(curve + 2, kFirstSlope, kBySecond);
  gradient_[kMixed] = buffers_[curve + 1];
  value_ = product(kByFirst, kFirstSlope, kValue);
  add_product(curve + 1, kMixedSlope, kValue);
  product(kFirstSlope, kSecondSlope, kByIndex);
  gradient_[kMoved] = product(curve + 3, kByIndex, kByIndex);
  add_product(curve + 2, kMixedSlope, kByIndex);
}

}  // namespace marginsfast
