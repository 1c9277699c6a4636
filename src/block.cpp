#include "block.h"

#include <algorithm>

namespace marginsfast {

namespace {

void read_cells(const Strip& strip, Span span, int* out) {
  std::fill(out, out + span.padded(), 0);
  for (const Factor factor : strip.factors) {
    if (span.picks != nullptr) {
      for (int i = 0; i < span.count; ++i) out[i] += factor.offset(span.first + span.picks[i]);
    } else {
      const int whole = span.count / (2 * kMostLanes) * (2 * kMostLanes);
      kernels().add_cells(factor.codes + span.first, factor.first_code, factor.levels,
                          factor.stride, whole, out);
      for (int i = whole; i < span.count; ++i) out[i] += factor.offset(span.first + i);
    }
  }
  std::fill(out + span.count, out + span.padded(), out[span.count - 1]);
}

}  // namespace

Block::Block(int strips)
    : spare_(strips), values_(strips + 1), columns_(strips), coefficients_(strips) {}

const double* Block::read_product(const Strip& strip, Span span, double* out) const {
  auto column = strip.product.begin();
  const bool as_stored = strip.product.size() == 1 && strip.indicators.empty() && strip.scale == 1;
  if (as_stored && column->reals != nullptr && column->rows == nullptr && span.count == rows_ &&
      span.picks == nullptr)
    return column->reals + span.first;
  if (strip.product.empty() || strip.scale != 1) {
    kernels().fill(strip.scale, rows_, out);
  } else {
    read_values(*column++, span, out);
  }
  for (; column != strip.product.end(); ++column) {
    read_values(*column, span, values_[spare_]);
    kernels().multiply(out, values_[spare_], rows_, out);
  }
  for (const Indicator indicator : strip.indicators) {
    read_values({nullptr, indicator.codes}, span, values_[spare_]);
    kernels().keep_matches(values_[spare_], indicator.code, rows_, out);
  }
  return out;
}

void Block::read(const Form& form, Span span) {
  form_ = &form;
  rows_ = span.padded();
  dense_rows_ = nullptr;
  cells_.resize(std::max(cells_.size(), form.celled.size() * kBlockRows));
  int next = 0;
  for (; next < count_of(form.dense); ++next)
    columns_[next] = read_product(form.dense[next], span, values_[next]);
  for (int k = 0; k < count_of(form.celled); ++k, ++next) {
    columns_[next] = read_product(form.celled[k], span, values_[next]);
    read_cells(form.celled[k], span, &cells_[Index{kBlockRows} * k]);
  }
}

void Block::add_index(const double* theta, double* out, const std::vector<char>* skipped) {
  const auto counts = [&](const Strip& strip) {
    return skipped == nullptr || (*skipped)[strip.term] == 0;
  };
  for (int k = 0; k < count_of(form_->dense); ++k) {
    coefficients_[k] = counts(form_->dense[k]) ? theta[form_->dense[k].slot] : 0;
  }
  kernels().combine(dense(), coefficients_.data(), rows_, out);
  for (int k = 0; k < count_of(form_->celled); ++k) {
    if (!counts(form_->celled[k])) continue;
    const double* by_cell = theta + form_->celled[k].slot;
    const double* values = celled_values(k);
    const int* cell = cells(k);
    for (int i = 0; i < rows_; ++i) out[i] += by_cell[cell[i]] * values[i];
  }
}

void Block::index(const double* theta, double* out, const std::vector<char>* skipped) {
  kernels().fill(0.0, rows_, out);
  add_index(theta, out, skipped);
}

void Block::overwrite_dense(int strip, const double* theta) {
  index(theta, values_[spare_]);
  kernels().copy(values_[spare_], rows_, values_[strip]);
}

const double* Block::dense_rows() {
  if (dense_rows_ == nullptr) dense_rows_ = transpose(dense(), rows_, row_space_);
  return dense_rows_;
}

int row_width(int columns) { return columns == 1 ? 1 : round_up(columns, kernels().lanes); }

const double* transpose(Columns columns, int rows, AlignedVector& space) {
  if (columns.count == 1) return columns.values[0];
  const int width = row_width(columns.count);
  space.resize(std::max<std::size_t>(space.size(), Index{width} * rows));
  kernels().transpose(columns, rows, width, space.data());
  return space.data();
}

}  // namespace marginsfast
