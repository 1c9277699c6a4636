#include "slot-sums.h"

#include <algorithm>
#include <climits>
#include <stdexcept>

namespace marginsfast {

void SumSpace::read_groups(const Groups& groups, Span span) {
  if (groups.count == 1) return;
  group_.resize(kBlockRows);
  target_.resize(kBlockRows);
  const int* codes = groups.codes + span.first;
  for (int i = 0; i < span.count; ++i) group_[i] = codes[i] - 1;
  std::fill(group_.begin() + span.count, group_.begin() + span.padded(), group_[span.count - 1]);
}

SlotSums::SlotSums(const Form& form, int columns, int groups, Pass& pass)
    : form_(&form),
      groups_(groups),
      dense_width_(groups == 1 ? count_of(form.dense) : row_width(count_of(form.dense))),
      column_width_(row_width(columns)),
      dense_start_(pass.reserve(Index{dense_width_} * columns * groups)) {
  for (const Strip& strip : form.celled) {
    if (Index{strip.cells} * groups > INT_MAX) throw std::length_error("too many cells");
    celled_start_.push_back(pass.reserve(Index{strip.cells} * groups * column_width_));
  }
}

void SlotSums::add(Block& block, Columns columns, SumSpace& space, double* totals) const {
  const int rows = block.rows();
  if (groups_ == 1) {
    kernels().cross_product(block.dense(), columns, rows, false, totals + dense_start_,
                            dense_width_);
  } else if (dense_width_ > 0) {
    for (int k = 0; k < columns.count; ++k) {
      kernels().scatter_rows(space.group_.data(), columns.values[k], block.dense_rows(),
                             dense_width_, rows, totals + dense_start(k, 0));
    }
  }
  add_celled(block, columns, space, totals);
}

void SlotSums::add_celled(const Block& block, Columns columns, SumSpace& space,
                          double* totals) const {
  if (form_->celled.empty()) return;
  const int rows = block.rows();
  const double* by_row = transpose(columns, rows, space.rows_);
  for (int k = 0; k < count_of(form_->celled); ++k) {
    const int* target = block.cells(k);
    if (groups_ > 1) {
      const int cells = form_->celled[k].cells;
      for (int i = 0; i < rows; ++i) space.target_[i] = space.group_[i] * cells + target[i];
      target = space.target_.data();
    }
    kernels().scatter_rows(target, block.celled_values(k), by_row, column_width_, rows,
                           totals + celled_start_[k]);
  }
}

void SlotSums::add_to_slots(const double* totals, int column, int group, double scale,
                            double* by_slot, const std::vector<char>* skipped) const {
  const auto counts = [&](const Strip& strip) {
    return skipped == nullptr || (*skipped)[strip.term] == 0;
  };
  for (int k = 0; k < count_of(form_->dense); ++k) {
    const Strip& strip = form_->dense[k];
    if (counts(strip)) by_slot[strip.slot] += scale * dense_sum(totals, k, column, group);
  }
  for (int k = 0; k < count_of(form_->celled); ++k) {
    const Strip& strip = form_->celled[k];
    if (!counts(strip)) continue;
    for (int cell = 0; cell < strip.cells; ++cell) {
      by_slot[strip.slot + cell] += scale * celled_sum(totals, k, cell, column, group);
    }
  }
}

}  // namespace marginsfast
