// The columns that the normal equations are formed in.
//
// Normal equations square the condition number. So a column that earlier ones nearly explain, such
// as the cube of a calendar year, is replaced by its residual on them, worked out afresh in each
// block. That is as accurate as a QR factorisation, and costs nothing in a well-conditioned model.
#ifndef MARGINSFAST_BASIS_H
#define MARGINSFAST_BASIS_H

#include <map>
#include <vector>

#include "block.h"
#include "cholesky.h"

namespace marginsfast {

class Basis {
 public:
  // The model's own columns: all of them, or those in `kept`.
  explicit Basis(const Design& design);
  Basis(const Design& design, std::vector<int> kept);
  // Another basis's columns, for other rows of the same model.
  Basis(const Design& design, std::vector<int> kept, std::map<int, Vector> residuals);
  // The basis for a triangular factor of the kept columns, which it rewrites in the new columns.
  Basis(const Design& design, std::vector<int> kept, Matrix& triangle);

  const Design& design() const { return *design_; }
  const std::vector<int>& kept() const { return kept_; }
  int size() const { return count_of(kept_); }
  int slots() const { return design_->slots() + count_of(residuals_); }
  const Form& form() const { return form_; }

  // Reads the design's strips and works out the residual columns.
  void read(Block& block, Span span) const;

  Vector to_model(const Vector& working) const;
  Vector to_working(const Vector& coefficients) const;
  Matrix model_triangle(Matrix working) const;

  // One row of the working columns.
  Vector row(Index row) const;

  Vector theta(const Vector& working) const;
  // The theta of a change in the coefficients, which leaves out the offsets.
  Vector direction(const Vector& working) const;
  void ignore_offsets() { offset_ = 0; }
  // Carry sums over slots to sums over working columns, and a quadratic form the other way.
  Vector collect(const Vector& by_slot) const;
  Matrix collect(const Matrix& by_slots) const;
  Matrix spread(const Matrix& working) const;

  // Replaces each weak column by its residual.
  void orthogonalise(const Cholesky& factor);
  // Drops columns that the data show to be zero, each leaving a direction that moves no index.
  void drop(const std::vector<int>& columns);
  const std::vector<Vector>& null_directions() const { return null_directions_; }

  // A working column as a combination of the model's columns.
  Vector combination(int column) const;
  const std::map<int, Vector>& residuals() const { return residuals_; }
  bool has_residuals() const { return !residuals_.empty(); }
  bool is_residual(int column) const { return residuals_.count(kept_[column]) > 0; }

 private:
  void rebuild();

  const Design* design_;
  std::vector<int> kept_;
  std::map<int, Vector> residuals_;  // By the coefficient replaced.
  std::vector<Vector> null_directions_;
  double offset_ = 1;
  Form form_;
  std::vector<std::vector<double>> residual_thetas_;
  std::vector<std::vector<SlotWeight>> coding_;
};

}  // namespace marginsfast

#endif
