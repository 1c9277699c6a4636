// X'U in slot space: a form's strips against some columns of row weights, within groups of rows.
// Scores, information, Jacobians and cluster totals are all sums of this kind.
#ifndef MARGINSFAST_SLOT_SUMS_H
#define MARGINSFAST_SLOT_SUMS_H

#include <vector>

#include "block.h"
#include "pass.h"

namespace marginsfast {

// Codes from 1 to `count`. Without codes, all rows form one group.
struct Groups {
  const int* codes = nullptr;
  int count = 1;
};

// What a thread needs to add blocks to any SlotSums.
class SumSpace {
 public:
  void read_groups(const Groups& groups, Span span);

 private:
  friend class SlotSums;
  std::vector<int> group_;
  std::vector<int> target_;
  AlignedVector rows_;
};

class SlotSums {
 public:
  SlotSums() = default;
  // Reserves its totals in `pass`. The form must outlive it.
  SlotSums(const Form& form, int columns, int groups, Pass& pass);

  void add(Block& block, Columns columns, SumSpace& space, double* totals) const;
  // For a caller that adds to the dense strips' sums itself. They start at `dense_start(0, 0)`.
  void add_celled(const Block& block, Columns columns, SumSpace& space, double* totals) const;

  // Adds `scale` times the sums of one column and group to their slots.
  void add_to_slots(const double* totals, int column, int group, double scale, double* by_slot,
                    const std::vector<char>* skipped = nullptr) const;

  Index dense_start(int column, int group) const {
    return dense_start_ + (Index{column} * groups_ + group) * dense_width_;
  }
  double dense_sum(const double* totals, int strip, int column, int group) const {
    return totals[dense_start(column, group) + strip];
  }
  double celled_sum(const double* totals, int strip, int cell, int column, int group) const {
    return totals[celled_start_[strip] +
                  (Index{group} * form_->celled[strip].cells + cell) * column_width_ + column];
  }

 private:
  const Form* form_ = nullptr;
  int groups_ = 1;
  int dense_width_ = 0;
  int column_width_ = 0;
  Index dense_start_ = 0;
  std::vector<Index> celled_start_;
};

}  // namespace marginsfast

#endif
