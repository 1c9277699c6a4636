#include "stage-rows.h"

#include <algorithm>

namespace marginsfast {

namespace {

int lowest_order(const Stage& stage) { return std::min(stage.order, 1); }

}  // namespace

StageRows::StageRows(const Plan& plan, const Thetas& thetas)
    : plan_(plan),
      shape_(plan.shape()),
      thetas_(&thetas),
      block_(plan.design.form().size()),
      response_(plan.response->clone()),
      moved_response_(plan.response->clone()),
      indices_(shape_.indices()),
      moved_indices_(shape_.indices()),
      kept_indices_(shape_.full),
      value_(shape_.outcomes),
      spare_(count_of(shape_.pairs)) {
  std::array<int, kParts> strips{};
  for (const Stage& stage : plan.stages) {
    for (int part = 0; part < kParts; ++part)
      strips[part] = std::max(strips[part], stage.parts[part].size());
    if (stage.moved) continue;
    lowest_order_ = std::min(lowest_order_, lowest_order(stage));
    highest_order_ = std::max(highest_order_, stage.order + 1);
  }
  for (const int most : strips) {
    parts_.emplace_back(most);
    directions_.emplace_back(shape_.full);
    gradient_.emplace_back(count_of(shape_.pairs));
  }
  for (const int value : {0, 1}) kernels().fill(value, kBlockRows, zero_and_one_[value]);
}

void StageRows::read(Span span) {
  span_ = span;
  block_.read(plan_.design.form(), span);
  use(*thetas_);
}

void StageRows::use(const Thetas& thetas) {
  thetas_ = &thetas;
  kept_without_ = nullptr;
  for (int k = shape_.full; k < shape_.indices(); ++k) {
    kernels().fill(thetas.constants[k - shape_.full], block_.rows(), indices_.claim(k));
    moved_indices_.columns[k] = indices_.columns[k];
  }
  for (int k = 0; k < shape_.full; ++k) block_.index(thetas_->full[k].data(), indices_.claim(k));
  if (highest_order_ > 0)
    response_->read(indices_.columns, block_.rows(), lowest_order_, highest_order_);
}

Response& StageRows::response_of(const Stage& stage) {
  if (!stage.moved) return *response_;
  // The levels of a factor follow each other, and share the index of the terms that they leave
  // alone.
  const bool known = kept_without_ != nullptr && *kept_without_ == stage.moved_terms;
  kept_without_ = &stage.moved_terms;
  parts_[kMoved].read(stage.parts[kMoved], span_);
  for (int k = 0; k < shape_.full; ++k) {
    const double* theta = thetas_->full[k].data();
    if (!known) block_.index(theta, kept_indices_[k], kept_without_);
    kernels().copy(kept_indices_[k], block_.rows(), moved_indices_.claim(k));
    parts_[kMoved].add_index(theta, moved_indices_.buffers[k]);
  }
  moved_response_->read(moved_indices_.columns, block_.rows(), lowest_order(stage),
                        stage.order + 1);
  return *moved_response_;
}

// How fast one of the stage's derivatives moves each full index.
const Pointers& StageRows::direction(const Stage& stage, Part part) {
  Output& out = directions_[part];
  if (stage.unit_index == kNoIndex) parts_[part].read(stage.parts[part], span_);
  for (int k = 0; k < shape_.full; ++k) {
    if (stage.unit_index == kNoIndex) {
      parts_[part].index(thetas_->full[k].data(), out.claim(k));
    } else {
      out.columns[k] = zero_and_one_[k == stage.unit_index ? 1 : 0];
    }
  }
  return out.columns;
}

void StageRows::evaluate(const Stage& stage) {
  Response& response = response_of(stage);
  const int rows = block_.rows();
  if (stage.order == 0) {
    for (int m = 0; m < shape_.outcomes; ++m) value_.columns[m] = response.value(m);
    return response.derive(nullptr, nullptr, gradient_[kMoved]);
  }
  const Pointers& first = direction(stage, kFirst);
  if (stage.order == 1) {
    response.derive(nullptr, nullptr, gradient_[kFirst]);
    response.derive(&first, nullptr, gradient_[kMoved]);
    return contract(shape_, gradient_[kFirst].columns, first, rows, value_);
  }
  // The cross-derivative is F'' * first * second + F' * mixed.
  const Pointers& second = direction(stage, kSecond);
  const Pointers& mixed = direction(stage, kMixed);
  response.derive(&second, nullptr, gradient_[kFirst]);
  response.derive(&first, nullptr, gradient_[kSecond]);
  response.derive(nullptr, nullptr, gradient_[kMixed]);
  contract(shape_, gradient_[kFirst].columns, first, rows, value_);
  contract(shape_, gradient_[kMixed].columns, mixed, rows, value_, true);
  response.derive(&first, &second, spare_);
  Output& by_index = gradient_[kMoved];
  response.derive(&mixed, nullptr, by_index);
  // One column may stand for several pairs, so the sums go to buffers that nothing points at.
  for (int k = 0; k < count_of(shape_.pairs); ++k)
    rows_of(sums_[k], rows) = rows_of(spare_.columns[k], rows) + rows_of(by_index.columns[k], rows);
  for (int k = 0; k < count_of(shape_.pairs); ++k) by_index.columns[k] = sums_[k];
}

}  // namespace marginsfast
