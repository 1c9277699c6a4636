// The stages of a plan, worked out for each row of a block.
#ifndef MARGINSFAST_STAGE_ROWS_H
#define MARGINSFAST_STAGE_ROWS_H

#include <vector>

#include "block.h"
#include "plan.h"

namespace marginsfast {

class StageRows {
 public:
  StageRows(const Plan& plan, const Thetas& thetas);

  void read(Span span);
  // Goes on with other coefficients, starting with the rows that were read last.
  void use(const Thetas& thetas);
  void evaluate(const Stage& stage);

  Block& block() { return block_; }
  // The first index, as the rows are.
  const double* index() const { return indices_.columns[0]; }

  // Of the stage evaluated last: an outcome's value, and for each of the response's pairs, its
  // derivative in the value of each part. The derivative in the moved part is that in the whole
  // index.
  const double* value(int outcome) const { return value_.columns[outcome]; }
  const double* gradient(Part part, int pair) const { return gradient_[part].columns[pair]; }
  Block& part(Part part) { return parts_[part]; }

 private:
  Response& response_of(const Stage& stage);
  const Pointers& direction(const Stage& stage, Part part);

  const Plan& plan_;
  const Shape& shape_;
  const Thetas* thetas_;
  int lowest_order_ = 4;  // The derivatives of the response that unmoved stages need.
  int highest_order_ = -1;
  Block block_;
  std::vector<Block> parts_;
  Span span_{0, 0};
  // The response as the rows are, and after a stage has moved them.
  std::unique_ptr<Response> response_;
  std::unique_ptr<Response> moved_response_;
  Output indices_;
  Output moved_indices_;
  Buffers kept_indices_;
  const std::vector<char>* kept_without_ = nullptr;  // The terms that `kept_indices_` leave out.
  std::vector<Output> directions_;
  Buffers zero_and_one_{2};
  Output value_;
  std::vector<Output> gradient_;
  Output spare_;
  Buffers sums_{count_of(shape_.pairs)};
};

}  // namespace marginsfast

#endif
