#include "absorb-step.h"

#include <cmath>
#include <utility>

namespace marginsfast {

namespace {

template <class Table>
Table some_columns(const Table& table, const std::vector<int>& columns) {
  Table chosen(table.rows(), columns.size());
  for (int k = 0; k < count_of(columns); ++k) chosen.col(k) = table.col(columns[k]);
  return chosen;
}

}  // namespace

// One thread's share of the pass. The totals start with the log-likelihood and the products.
class AbsorbedStep::Adder {
 public:
  Adder(AbsorbedStep* owner, const SlotSums& sums)
      : owner_(*owner),
        request_(owner->request_),
        sums_(sums),
        block_(owner->columns_),
        weighted_(owner->columns_.count() + kFirstColumn) {
    if (request_.objective == nullptr) return;
    theta_ = owner->columns_.design.theta(request_.point->coefficients.data());
    contributions_ = std::make_unique<Contributions>(*request_.objective);
  }

  void visit(Span span, double* totals) {
    block_.read(span);
    const int rows = span.padded();
    if (contributions_) {
      block_.covariates().index(theta_.data(), index_[0]);
      block_.levels().add_index(request_.point->effects.data(), index_[0]);
      totals[0] += contributions_->evaluate(index_[0], span, request_.curvature);
      kernels().copy(contributions_->curvature(), rows, weighted_[kWeight]);
      if (request_.objective->link.kind == LinkKind::kCauchit) {
        for (int i = 0; i < rows; ++i) weighted_[kWeight][i] = std::abs(weighted_[kWeight][i]);
      }
      kernels().copy(contributions_->score(), rows, weighted_[kScore]);
    } else {
      read_weights(request_.information, span, weighted_[kWeight]);
      read_weights(request_.scores, span, weighted_[kScore]);
      for (int i = 0; i < span.count; ++i) {
        const double weight = weighted_[kWeight][i];
        if (weight > 0) totals[0] -= weighted_[kScore][i] * weighted_[kScore][i] / weight / 2;
      }
    }
    owner_.solver_.set_weights(span, weighted_[kWeight]);
    const Columns columns = block_.columns();
    for (int k = 0; k < columns.count; ++k)
      kernels().multiply(columns.values[k], weighted_[kWeight], rows, weighted_[kFirstColumn + k]);
    const Columns all = weighted_.first(kFirstColumn + columns.count);
    kernels().cross_product(columns, {all.values + kScore, all.count - kScore}, rows, false,
                            totals + 1, columns.count);
    sums_.add(block_.levels(), all, space_, totals);
  }

 private:
  AbsorbedStep& owner_;
  const StepRequest& request_;
  const SlotSums& sums_;
  WithinBlock block_;
  Buffers weighted_;
  Buffers index_{1};
  std::vector<double> theta_;
  std::unique_ptr<Contributions> contributions_;
  SumSpace space_;
};

AbsorbedStep::AbsorbedStep(const Design& design, const Ways& ways, std::vector<int> free,
                           Workers& workers)
    : columns_{design,
               ways,
               some_columns<Matrix>(Matrix::Identity(design.coefficients(), design.coefficients()),
                                    free),
               {}},
      kept_(std::move(free)),
      workers_(workers),
      solver_(ways, workers) {}

double AbsorbedStep::read(const StepRequest& request) {
  request_ = request;
  const Index count = columns_.count();
  const int width = columns_.count() + kFirstColumn;
  Pass pass{columns_.design.rows(), 100.0 + width * (10.0 + width)};
  pass.reserve(1);
  pass.totals += count * (count + 1);
  const SlotSums sums(columns_.ways.form(), width, 1, pass);
  pass.spare = &spare_totals_;
  const AlignedVector& totals =
      spare_totals_.emplace_back(run_pass_with<Adder>(pass, workers_, this, sums));
  products_ = Matrix::Map(totals.data() + 1, count, count + 1);
  if (!products_.allFinite()) throw std::overflow_error("the sums of squares overflow");
  columns_.ways.tabulate(sums, totals.data(), width, sums_);
  return log_likelihood_ = totals[0];
}

// Regresses the score and the working columns on the effects, and factorises what is left.
void AbsorbedStep::project() {
  constexpr double kExact = 1e-24;
  constexpr double kRough = 1e-7;
  constexpr double kLongestStep = 2;
  const Index count = columns_.count();
  Vector diagonal = sums_.col(kWeight);
  if (request_.objective != nullptr && !request_.objective->least_squares()) {
    // A level whose rows lie in the tails has little curvature, and would overshoot.
    const Index units = columns_.ways.levels(0);
    diagonal.head(units) =
        diagonal.head(units).cwiseMax(sums_.col(kScore).head(units).cwiseAbs() / kLongestStep);
  }
  solver_.set_diagonal(diagonal);
  sums_.col(kWeight).setZero();
  const Vector squares = products_.rightCols(count).diagonal();
  Vector floors = Vector::Ones(sums_.cols());
  floors.segment(kFirstColumn, count) = (request_.exact ? kExact : kRough) * squares;
  floors[kScore] = kExact * std::abs(log_likelihood_);
  if (!request_.exact) floors[kScore] += kRough * std::min(decrement_, std::abs(log_likelihood_));
  // The columns' regressions change little from one step to the next, but the score's does.
  if (solved_.size() > 0)
    solved_.col(kScore).tail(sums_.rows() - columns_.ways.levels(0)).setZero();
  const LevelTable residual = solver_.solve(sums_, floors, solved_);

  // With the residual's part, the error is only the square of that in the regressions.
  Matrix explained =
      sums_.middleCols(kScore, count + 1).transpose() * solved_.middleCols(kScore, count + 1);
  explained += solved_.bottomRows(residual.rows()).middleCols(kScore, count + 1).transpose() *
               residual.middleCols(kScore, count + 1);
  const Matrix within = products_ - explained.bottomRows(count);
  within_score_ = within.col(0);
  decrement_ = explained(0, 0);
  factor_ = Cholesky(within.rightCols(count), kWeakShare * squares, workers_);
}

void AbsorbedStep::replace_weak_columns() {
  const int count = columns_.count();
  if (columns_.shift.size() == 0) columns_.shift.setZero(sums_.rows(), count);
  for (const int column : factor_.weak()) {
    const Vector rest = Vector::Unit(count, column) - factor_.regression(column);
    const Vector shift = (columns_.shift + solved_.middleCols(kFirstColumn, count)) * rest;
    columns_.mix.col(column) = (columns_.mix * rest).eval();
    columns_.shift.col(column) = shift;
    solved_.col(kFirstColumn + column).setZero();
  }
}

// Drops the columns of which nothing is left but rounding.
bool AbsorbedStep::drop_aliased() {
  constexpr double kRounding = 1e-21;
  std::vector<int> stay;
  std::vector<int> kept;
  for (int k = 0; k < columns_.count(); ++k) {
    if (products_(k, k + 1) > kRounding * raw_squares_[kept_[k]]) {
      stay.push_back(k);
      kept.push_back(kept_[k]);
    } else {
      aliased_.push_back({columns_.mix.col(k), Vector::Zero(sums_.rows())});
      if (columns_.shift.size() > 0) aliased_.back().effects = -columns_.shift.col(k);
    }
  }
  if (kept == kept_) return false;
  kept_ = std::move(kept);
  columns_.mix = some_columns(columns_.mix, stay);
  if (columns_.shift.size() > 0) columns_.shift = some_columns(columns_.shift, stay);
  solved_.resize(0, 0);
  return true;
}

void AbsorbedStep::solve(bool find_rank) {
  if (raw_squares_.size() == 0) {
    raw_squares_.setZero(columns_.design.coefficients());
    for (int k = 0; k < columns_.count(); ++k) raw_squares_[kept_[k]] = products_(k, k + 1);
  }
  // Each round settles at least the first weak column, or takes four more digits off it.
  const int most_rounds = find_rank ? 6 * (columns_.count() + 1) : 2;
  for (int round = 0;; ++round) {
    if (find_rank && drop_aliased()) read(request_);
    project();
    if (factor_.weak().empty() || round == most_rounds) break;
    replace_weak_columns();
    read(request_);
  }
  const Vector working = factor_.solve(within_score_);
  decrement_ += working.dot(within_score_);
  step_.coefficients = columns_.mix * working;
  step_.effects =
      solved_.col(kScore) - solved_.middleCols(kFirstColumn, columns_.count()) * working;
  if (columns_.shift.size() > 0) step_.effects -= columns_.shift * working;
}

Matrix AbsorbedStep::kept_mix() const {
  return some_columns<Matrix>(columns_.mix.transpose(), kept_).transpose();
}

Matrix AbsorbedStep::triangle() const {
  return kept_mix().triangularView<Eigen::UnitUpper>().solve<Eigen::OnTheRight>(factor_.upper());
}

LevelTable AbsorbedStep::projection() const {
  LevelTable table = solved_.middleCols(kFirstColumn, columns_.count());
  if (columns_.shift.size() == 0) return table;
  table += columns_.shift;
  kept_mix().triangularView<Eigen::UnitUpper>().solveInPlace<Eigen::OnTheRight>(table);
  return table;
}

}  // namespace marginsfast
