// The strips of a form, read for one block of rows.
#ifndef MARGINSFAST_BLOCK_H
#define MARGINSFAST_BLOCK_H

#include <vector>

#include "design.h"

namespace marginsfast {

class Block {
 public:
  // Has room for any form of up to `strips` strips.
  explicit Block(int strips);

  void read(const Form& form, Span span);

  // Adds the form's value at theta to `out`, leaving out the terms that `skipped` marks.
  void add_index(const double* theta, double* out, const std::vector<char>* skipped = nullptr);
  void index(const double* theta, double* out, const std::vector<char>* skipped = nullptr);

  // Puts the form's value at theta in the place of one dense strip.
  void overwrite_dense(int strip, const double* theta);

  const Form& form() const { return *form_; }
  int rows() const { return rows_; }
  Columns dense() const { return {columns_.data(), count_of(form_->dense)}; }
  const double* celled_values(int strip) const { return columns_[count_of(form_->dense) + strip]; }
  const int* cells(int strip) const { return &cells_[Index{kBlockRows} * strip]; }

  // The dense strips, row by row. Built on first use.
  const double* dense_rows();

 private:
  const double* read_product(const Strip& strip, Span span, double* out) const;

  const Form* form_ = nullptr;
  int rows_ = 0;
  int spare_;
  Buffers values_;
  std::vector<const double*> columns_;  // Each strip's buffer, or the data itself.
  std::vector<int> cells_;
  std::vector<double> coefficients_;
  AlignedVector row_space_;
  const double* dense_rows_ = nullptr;
};

// The length of a row that holds `columns` values, padded as scatter_rows() needs it.
int row_width(int columns);

// The columns row by row, laid out in `space` if there are several.
const double* transpose(Columns columns, int rows, AlignedVector& space);

}  // namespace marginsfast

#endif
