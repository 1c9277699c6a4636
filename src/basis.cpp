#include "basis.h"

#include <numeric>
#include <utility>

namespace marginsfast {

namespace {

std::vector<int> all_coefficients(const Design& design) {
  std::vector<int> all(design.coefficients());
  std::iota(all.begin(), all.end(), 0);
  return all;
}

}  // namespace

Basis::Basis(const Design& design) : Basis(design, all_coefficients(design)) {}

Basis::Basis(const Design& design, std::vector<int> kept) : Basis(design, std::move(kept), {}) {}

Basis::Basis(const Design& design, std::vector<int> kept, std::map<int, Vector> residuals)
    : design_(&design), kept_(std::move(kept)), residuals_(std::move(residuals)) {
  rebuild();
}

Basis::Basis(const Design& design, std::vector<int> kept, Matrix& triangle)
    : design_(&design), kept_(std::move(kept)) {
  // From the last column back, so that the columns before each are still the model's.
  for (int j = size() - 1; j > 0; --j) {
    auto above = triangle.col(j).head(j);
    if (triangle(j, j) * triangle(j, j) > kWeakShare * above.squaredNorm()) continue;
    Vector explained = above;
    triangle.topLeftCorner(j, j).triangularView<Eigen::Upper>().solveInPlace(explained);
    Vector residual = Vector::Unit(design.coefficients(), kept_[j]);
    for (int k = 0; k < j; ++k) residual[kept_[k]] = -explained[k];
    residuals_[kept_[j]] = std::move(residual);
    above.setZero();
  }
  rebuild();
}

// Each residual column is a dense strip in a slot of its own, after those of the design.
void Basis::rebuild() {
  form_ = design_->form();
  residual_thetas_.clear();
  coding_.clear();
  for (const int coefficient : kept_) {
    const auto residual = residuals_.find(coefficient);
    if (residual == residuals_.end()) {
      const Coding::List slots = design_->coding(coefficient);
      coding_.emplace_back(slots.begin(), slots.end());
      continue;
    }
    Strip strip;
    strip.slot = design_->slots() + count_of(residual_thetas_);
    coding_.push_back({{strip.slot, 1.0}});
    form_.add(strip);
    residual_thetas_.push_back(design_->theta(residual->second.data(), false));
    residual_thetas_.back().resize(slots());
  }
}

void Basis::read(Block& block, Span span) const {
  block.read(form_, span);
  int strip = count_of(design_->form().dense);
  for (const auto& theta : residual_thetas_) block.overwrite_dense(strip++, theta.data());
}

Vector Basis::combination(int column) const {
  if (is_residual(column)) return residuals_.at(kept_[column]);
  return Vector::Unit(design_->coefficients(), kept_[column]);
}

Vector Basis::to_model(const Vector& working) const {
  Vector coefficients = Vector::Zero(design_->coefficients());
  for (int j = 0; j < size(); ++j) {
    if (is_residual(j)) {
      coefficients += working[j] * residuals_.at(kept_[j]);
    } else {
      coefficients[kept_[j]] += working[j];
    }
  }
  return coefficients;
}

Vector Basis::to_working(const Vector& coefficients) const {
  Vector left = coefficients;
  Vector working(size());
  for (int j = size() - 1; j >= 0; --j) {
    working[j] = left[kept_[j]];
    if (is_residual(j)) left -= working[j] * residuals_.at(kept_[j]);
  }
  return working;
}

Matrix Basis::model_triangle(Matrix working) const {
  for (int j = 0; j < size(); ++j) {
    if (!is_residual(j)) continue;
    const Vector& residual = residuals_.at(kept_[j]);
    for (int k = 0; k < j; ++k) working.col(j) -= residual[kept_[k]] * working.col(k);
  }
  return working;
}

Vector Basis::row(Index row) const {
  Block block(form_.size());
  read(block, {row, 1});
  Vector by_slot = Vector::Zero(slots());
  for (int k = 0; k < count_of(form_.dense); ++k)
    by_slot[form_.dense[k].slot] += block.dense().values[k][0];
  for (int k = 0; k < count_of(form_.celled); ++k)
    by_slot[form_.celled[k].slot + block.cells(k)[0]] += block.celled_values(k)[0];
  return collect(by_slot);
}

Vector Basis::direction(const Vector& working) const {
  Vector theta = Vector::Zero(slots());
  for (int j = 0; j < size(); ++j) {
    for (const SlotWeight& entry : coding_[j]) theta[entry.slot] += entry.weight * working[j];
  }
  return theta;
}

Vector Basis::theta(const Vector& working) const {
  Vector theta = direction(working);
  theta[design_->offset_slot()] = offset_;
  return theta;
}

Vector Basis::collect(const Vector& by_slot) const {
  Vector sums = Vector::Zero(size());
  for (int j = 0; j < size(); ++j) {
    for (const SlotWeight& entry : coding_[j]) sums[j] += entry.weight * by_slot[entry.slot];
  }
  return sums;
}

Matrix Basis::collect(const Matrix& by_slots) const {
  Matrix sums(size(), size());
  Vector column(slots());
  for (int j = 0; j < size(); ++j) {
    column.setZero();
    for (const SlotWeight& entry : coding_[j]) column += entry.weight * by_slots.col(entry.slot);
    sums.col(j) = collect(column);
  }
  return sums;
}

Matrix Basis::spread(const Matrix& working) const {
  Matrix by_slots = Matrix::Zero(slots(), slots());
  for (int j = 0; j < size(); ++j) {
    const Vector column = direction(working.col(j));
    for (const SlotWeight& entry : coding_[j]) by_slots.col(entry.slot) += entry.weight * column;
  }
  return by_slots;
}

void Basis::orthogonalise(const Cholesky& factor) {
  // A regression draws only on strong columns, which this loop leaves as they are.
  for (const int column : factor.weak()) {
    Vector residual = combination(column) - to_model(factor.regression(column));
    residuals_[kept_[column]] = std::move(residual);
  }
  rebuild();
}

void Basis::drop(const std::vector<int>& columns) {
  for (auto column = columns.rbegin(); column != columns.rend(); ++column) {
    const int coefficient = kept_[*column];
    const Vector null = combination(*column);
    residuals_.erase(coefficient);
    kept_.erase(kept_.begin() + *column);
    const auto eliminate = [&](Vector& other) {
      const double share = other[coefficient];
      if (share != 0) other -= share * null;
    };
    for (auto& residual : residuals_) eliminate(residual.second);
    for (Vector& direction : null_directions_) eliminate(direction);
    null_directions_.push_back(null);
  }
  rebuild();
}

}  // namespace marginsfast
