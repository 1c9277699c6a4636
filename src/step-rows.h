// The steps of a plan, worked out for each row of a block.
#ifndef MARGINSFAST_STEP_ROWS_H
#define MARGINSFAST_STEP_ROWS_H

#include <vector>

#include "block.h"
#include "plan.h"

namespace marginsfast {

class StepRows {
 public:
  StepRows(const Plan& plan, const std::vector<double>& theta);

  void read(Span span);
  void evaluate(const Step& step);

  Block& block() { return block_; }
  const double* index() const { return buffers_[kIndex]; }

  // Of the step evaluated last: its value, and its derivative in the value of each part.
  // The derivative in the moved part is that in the whole index.
  const double* value() const { return value_; }
  const double* gradient(Part part) const { return gradient_[part]; }
  Block& part(Part part) { return parts_[part]; }

 private:
  // The curve as the rows are, and after a step has moved them, takes four buffers each.
  enum {
    kIndex,
    kKeptIndex,
    kMovedIndex,
    kFirstSlope,
    kSecondSlope,
    kMixedSlope,
    kValue,
    kByIndex,
    kByFirst,
    kBySecond,

    kCurve,
    kMovedCurve = kCurve + 4,
    kCount = kMovedCurve + 4
  };

  int curve_of(const Step& step);
  void apply_link(int index, int lowest_order, int highest_order, int curve);
  const double* product(int left, int right, int out);
  void add_product(int left, int right, int out);

  const Plan& plan_;
  const double* theta_;
  int lowest_order_ = 4;  // The derivatives of the link that unmoved steps need.
  int highest_order_ = -1;
  Block block_;
  std::vector<Block> parts_;
  Buffers buffers_{kCount};
  Span span_{0, 0};
  const std::vector<char>* kept_without_ = nullptr;  // The terms that kKeptIndex leaves out.
  const double* value_ = nullptr;
  std::array<const double*, kParts> gradient_{};
};

}  // namespace marginsfast

#endif
