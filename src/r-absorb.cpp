// R's way in to fixed effects.
#include "r-absorb.h"

#include <algorithm>

#include "absorb-bias.h"
#include "absorb-fit.h"

using namespace marginsfast;

namespace {

Ways as_ways(const Rcpp::List& ways) {
  const Index rows = Rf_xlength(ways.at(0));
  std::vector<Groups> groups;
  for (SEXP codes : ways) {
    groups.push_back({as_column(codes, rows).integers, Rf_nlevels(codes)});
    if (groups.back().count == 0) throw std::invalid_argument("expected a factor");
  }
  return {groups, rows};
}

Design as_covariates(const Rcpp::List& design, const Ways& ways) {
  Design covariates = as_design(design);
  require_size(covariates.rows(), ways.rows());
  return covariates;
}

Objective absorbed_objective(const Rcpp::List& link, SEXP outcome, SEXP weights, Index rows) {
  return {as_link(link), as_column(outcome, rows), as_column(weights, rows)};
}

WithinColumns as_within(const Design& design, const Ways& ways, const Rcpp::NumericMatrix& mix,
                        const Rcpp::NumericMatrix& shift) {
  require_size(shift.nrow(), mix.ncol());
  require_size(shift.ncol(), ways.levels());
  return {design, ways, as_matrix(mix, design.coefficients(), mix.ncol()),
          LevelTable::Map(shift.begin(), shift.ncol(), shift.nrow())};
}

Rcpp::NumericMatrix table_to_r(const LevelTable& table) {
  return {static_cast<int>(table.cols()), static_cast<int>(table.rows()), table.data()};
}

Rcpp::NumericVector point_to_r(const AbsorbedPoint& point) {
  Rcpp::NumericVector out = Rcpp::no_init(point.coefficients.size() + point.effects.size());
  Vector::Map(out.begin(), out.size()) << point.coefficients, point.effects;
  return out;
}

Rcpp::IntegerVector from_one(const std::vector<int>& positions) {
  Rcpp::IntegerVector out(positions.begin(), positions.end());
  for (int& position : out) ++position;
  return out;
}

Rcpp::List system_to_r(const AbsorbedStep& newton) {
  const Rcpp::NumericVector step = point_to_r(newton.step());
  Rcpp::NumericMatrix aliased(static_cast<int>(step.size()), count_of(newton.aliased()));
  for (int k = 0; k < aliased.ncol(); ++k) aliased.column(k) = point_to_r(newton.aliased()[k]);
  using Rcpp::_;
  return Rcpp::List::create(_["kept"] = from_one(newton.kept()), _["aliased"] = aliased,
                            _["triangle"] = to_r(newton.triangle()),
                            _["projection"] = table_to_r(newton.projection()), _["step"] = step);
}

}  // namespace

Within::Within(const Rcpp::List& parts)
    : ways(as_ways(parts["ways"])),
      design(as_covariates(parts["design"], ways)),
      columns(as_within(design, ways, parts["mix"], parts["shift"])) {}

// `parameters` and `control$start` are the coefficients and then the effects. Only the `free`
// coefficients move.
// [[Rcpp::export(rng = false)]]
Rcpp::List core_absorbed_fit(const Rcpp::List& design, const Rcpp::List& ways,
                             const Rcpp::IntegerVector& free, const Rcpp::List& link, SEXP outcome,
                             SEXP weights, const Rcpp::List& control, int threads) {
  const Ways effects = as_ways(ways);
  const Design model = as_covariates(design, effects);
  const int size = model.coefficients();
  AbsorbedControl rule{Rcpp::as<double>(control["epsilon"]), Rcpp::as<int>(control["maxit"]), {}};
  if (const double* start = as_column(control["start"], size + effects.levels()).reals)
    rule.start = {Vector::Map(start, size), Vector::Map(start + size, effects.levels())};
  Workers workers = make_workers(threads);
  Rcpp::NumericVector index = Rcpp::no_init(model.rows());
  Rcpp::NumericVector mean = Rcpp::no_init(model.rows());
  AbsorbedStep newton(model, effects, as_positions(free, size), workers);
  const AbsorbedFit fit =
      fit_absorbed(model, effects, absorbed_objective(link, outcome, weights, model.rows()), rule,
                   newton, {index.begin(), mean.begin()}, workers);
  using Rcpp::_;
  if (fit.status == FitStatus::kCompletelySeparated) return Rcpp::List::create(_["varies"] = false);
  return Rcpp::List::create(
      _["varies"] = true, _["converged"] = fit.status == FitStatus::kConverged,
      _["iterations"] = fit.iterations, _["log_likelihood"] = fit.log_likelihood,
      _["parameters"] = point_to_r(fit.point), _["certain"] = fit.certain,
      _["certain_rows"] = static_cast<double>(fit.certain_rows),
      _["diverging"] = from_one(fit.diverging), _["system"] = system_to_r(newton),
      _["index"] = index, _["mean"] = mean);
}

// The Newton step from rows with these `scores` and this `information` in their index.
// [[Rcpp::export(rng = false)]]
Rcpp::List core_absorbed_step(const Rcpp::List& design, const Rcpp::List& ways,
                              const Rcpp::IntegerVector& free, SEXP scores, SEXP information,
                              int threads) {
  const Ways effects = as_ways(ways);
  const Design model = as_covariates(design, effects);
  Workers workers = make_workers(threads);
  AbsorbedStep newton(model, effects, as_positions(free, model.coefficients()), workers);
  StepRequest request;
  request.scores = as_column(scores, model.rows());
  request.information = as_column(information, model.rows());
  newton.read(request);
  newton.solve(true);
  return system_to_r(newton);
}

// Solves the effects' own normal equations for each column of `right`, which has a row for each
// level. If `free` marks some levels, the others are held at zero.
// [[Rcpp::export(rng = false)]]
Rcpp::NumericMatrix core_absorbed_solve(const Rcpp::List& ways, SEXP information,
                                        const Rcpp::NumericMatrix& right, SEXP free, int threads) {
  constexpr double kExact = 1e-22;
  const Ways effects = as_ways(ways);
  require_size(right.nrow(), effects.levels());
  const Column weights = as_column(information, effects.rows());
  Workers workers = make_workers(threads);
  LevelSolver solver(effects, workers);
  run_pass({effects.rows(), 20}, workers, [&]() -> Visitor {
    return [&, own = std::make_shared<Buffers>(1)](Span span, double* /*totals*/) {
      read_weights(weights, span, (*own)[0]);
      solver.set_weights(span, (*own)[0]);
    };
  });
  Vector diagonal = level_sums(effects, weights, workers);
  const Column moves = as_column(free, effects.levels());
  for (int level = 0; level < effects.levels(); ++level) diagonal[level] *= moves[level];
  solver.set_diagonal(diagonal);
  const auto columns = Matrix::Map(right.begin(), right.nrow(), right.ncol());
  Rcpp::NumericMatrix out = Rcpp::no_init(right.ncol(), right.nrow());
  auto solved = LevelTable::Map(out.begin(), right.nrow(), right.ncol());
  LevelTable padded;
  LevelTable solution;
  for (int first = 0; first < right.ncol(); first += LevelSolver::kPanel) {
    const int count = std::min(LevelSolver::kPanel, right.ncol() - first);
    padded.setZero(right.nrow(), LevelSolver::width(count));
    padded.leftCols(count) = columns.middleCols(first, count);
    solution.setZero(padded.rows(), padded.cols());
    solver.solve(padded, kExact * solver.energy(padded), solution);
    solved.middleCols(first, count) = solution.leftCols(count);
  }
  return out;
}

// X * mix - D * t(shift), where D holds the dummies of the effects. `columns` is as in `Within`.
// [[Rcpp::export(rng = false)]]
Rcpp::NumericMatrix core_within_rows(const Rcpp::List& columns, int threads) {
  const Within within(columns);
  Workers workers = make_workers(threads);
  Rcpp::NumericMatrix out =
      Rcpp::no_init(static_cast<int>(within.ways.rows()), within.columns.count());
  within_rows(within.columns, out.begin(), workers);
  return out;
}

// The sums of those columns times `values`, with a column for each group.
// [[Rcpp::export(rng = false)]]
Rcpp::NumericMatrix core_within_sums(const Rcpp::List& columns, SEXP values, SEXP groups,
                                     int threads) {
  const Within within(columns);
  const Groups grouping = as_groups(groups, within.ways.rows());
  Workers workers = make_workers(threads);
  Rcpp::NumericMatrix out = Rcpp::no_init(within.columns.count(), grouping.count);
  within_sums(within.columns, as_column(values, within.ways.rows()), grouping, out.begin(),
              workers);
  return out;
}

// [[Rcpp::export(rng = false)]]
Rcpp::NumericVector core_level_sums(const Rcpp::List& ways, SEXP values, int threads) {
  const Ways effects = as_ways(ways);
  Workers workers = make_workers(threads);
  const Vector sums = level_sums(effects, as_column(values, effects.rows()), workers);
  return {sums.data(), sums.data() + sums.size()};
}

// [[Rcpp::export(rng = false)]]
Rcpp::LogicalVector core_nested_levels(const Rcpp::List& ways, const Rcpp::IntegerVector& groups,
                                       SEXP weights) {
  const Ways effects = as_ways(ways);
  const std::vector<int> nested =
      effects.nested(as_groups(groups, effects.rows()), as_column(weights, effects.rows()));
  return {nested.begin(), nested.end()};
}

// The number of unconnected sets that the levels of two ways form.
// [[Rcpp::export(rng = false)]]
int core_components(const Rcpp::List& pair, SEXP weights) {
  require_size(pair.size(), 2);
  const Ways effects = as_ways(pair);
  return effects.components(0, 1, as_column(weights, effects.rows()));
}

// [[Rcpp::export(rng = false)]]
Rcpp::List core_effect_noise(const Rcpp::List& ways, const Rcpp::List& link,
                             const Rcpp::NumericVector& index, SEXP weights, bool counts,
                             int threads) {
  const Ways effects = as_ways(ways);
  require_size(index.size(), effects.rows());
  Workers workers = make_workers(threads);
  Rcpp::NumericVector push = Rcpp::no_init(index.size());
  Rcpp::NumericVector spread = Rcpp::no_init(index.size());
  effect_noise(effects, absorbed_objective(link, R_NilValue, weights, effects.rows()),
               index.begin(), counts, {push.begin(), spread.begin()}, workers);
  return Rcpp::List::create(Rcpp::_["push"] = push, Rcpp::_["spread"] = spread);
}
