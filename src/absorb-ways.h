// Fixed effects: factors with a parameter for every level, and their normal equations.
//
// The first way's block of those equations is diagonal, so it is eliminated exactly. Conjugate
// gradients solve what is left, the Schur complement, which is applied row by row unless it is
// tiny. Work and memory therefore grow in step with rows and levels. The largest way should come
// first.
#ifndef MARGINSFAST_ABSORB_WAYS_H
#define MARGINSFAST_ABSORB_WAYS_H

#include <vector>

#include "cholesky.h"
#include "slot-sums.h"

namespace marginsfast {

// A row for each level of each way in turn.
using LevelTable = Eigen::Matrix<double, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;

class Ways {
 public:
  Ways(const std::vector<Groups>& ways, Index rows);

  Index rows() const { return rows_; }
  int count() const { return count_of(form_.celled); }
  int levels() const { return levels_; }
  int levels(int way) const { return form_.celled[way].cells; }
  // A celled strip for each way, whose slots are the rows of a LevelTable.
  const Form& form() const { return form_; }
  int level(int way, Index row) const {
    const Strip& strip = form_.celled[way];
    return strip.slot + strip.factors[0].offset(row);
  }

  // The sums of `columns` columns, in a table as wide as LevelSolver needs it.
  void tabulate(const SlotSums& sums, const double* totals, int columns, LevelTable& out) const;

  // How many sets the levels of two ways fall into, if rows with weight link them. Each set leaves
  // one parameter open.
  int components(int first, int second, Column weights) const;

  // Whether each level has all its rows with weight in one group.
  std::vector<int> nested(const Groups& groups, Column weights) const;

 private:
  Form form_;
  Index rows_;
  int levels_ = 0;
};

class LevelSolver {
 public:
  LevelSolver(const Ways& ways, Workers& workers);

  // Tables have one or two columns, or a multiple of this many.
  static constexpr int kPanel = 8;
  static int width(int columns) { return columns <= 2 ? columns : round_up(columns, kPanel); }

  // Takes the weights of a block's rows. Threads may do so for different blocks at once.
  void set_weights(Span span, const double* weights);
  // Takes each level's total weight. A level with none is held at zero.
  void set_diagonal(const Vector& diagonal);

  // The size of each column of a right-hand side, on the scale of solve()'s `floors`.
  Vector energy(const LevelTable& right) const;

  // Improves `solution` until each column's residual has an energy below its floor. Returns the
  // residual in the levels after the first way's, where alone there is any.
  LevelTable solve(const LevelTable& right, const Vector& floors, LevelTable& solution) const;

 private:
  template <int Width>
  class Panel;

  void build_complement(const Vector& diagonal);

  const Ways& ways_;
  Workers& workers_;
  // The rows in the order of the first way: where each level starts, and where each row goes.
  std::vector<int> starts_;
  std::vector<int> places_;
  std::vector<int> others_;  // Each sorted row's levels in the other ways.
  std::vector<double> weights_;
  Vector inverse_;
  Matrix complement_;  // Empty unless the second of two ways has only a few levels.
};

}  // namespace marginsfast

#endif
