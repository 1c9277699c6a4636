// R's way in to fitting, and to the sums that covariances are made of.
#include "r-bridge.h"
#include "r-stream.h"
#include "rows.h"

using namespace marginsfast;

namespace {

Objective as_objective(const Rcpp::List& link, SEXP outcome, SEXP weights, Index rows) {
  Objective objective;
  objective.link = as_link(link);
  objective.outcome = as_column(outcome, rows);
  objective.weights = as_column(weights, rows);
  return objective;
}

FitControl as_control(const Rcpp::List& control, const Design& design) {
  return {Rcpp::as<double>(control["epsilon"]), Rcpp::as<int>(control["maxit"]),
          Rcpp::as<double>(control["firth"]),
          as_column(control["start"], design.coefficients()).reals};
}

const char* status_name(FitStatus status) {
  static const char* const names[] = {"converged", "not converged", "separated",
                                      "completely separated", "lost rank"};
  return names[static_cast<int>(status)];
}

}  // namespace

// [[Rcpp::export(rng = false)]]
Rcpp::List core_fit(const Rcpp::List& design, const Rcpp::List& link, SEXP outcome, SEXP weights,
                    const Rcpp::List& control, int threads) {
  const Design model = as_design(design);
  Workers workers = make_workers(threads);
  Rcpp::NumericVector index = Rcpp::no_init(model.rows());
  Rcpp::NumericVector mean = Rcpp::no_init(model.rows());
  const FitControl settings = as_control(control, model);
  Fit fit = fit_model(model, as_objective(link, outcome, weights, model.rows()), settings,
                      {index.begin(), mean.begin()}, workers);
  const std::optional<Stream> stream = as_stream(control["stream"]);
  if (stream && (fit.status == FitStatus::kConverged || fit.status == FitStatus::kSeparated))
    fit = continue_fit(model, as_link(link), *stream, settings, fit, workers);
  Rcpp::IntegerVector kept(fit.kept.begin(), fit.kept.end());
  for (int& position : kept) ++position;
  using Rcpp::_;
  return Rcpp::List::create(
      _["status"] = status_name(fit.status), _["iterations"] = fit.iterations,
      _["log_likelihood"] = fit.log_likelihood,
      _["coefficients"] = Rcpp::NumericVector(fit.coefficients.data(),
                                              fit.coefficients.data() + fit.coefficients.size()),
      _["kept"] = kept, _["triangle"] = to_r(fit.triangle),
      _["aliased"] = bind_columns(fit.aliased_directions, model.coefficients()),
      _["diverging"] = bind_columns(fit.diverging_directions, model.coefficients()),
      _["index"] = index, _["mean"] = mean);
}

// [[Rcpp::export(rng = false)]]
Rcpp::List core_bootstrap(const Rcpp::List& design, const Rcpp::List& link,
                          const Rcpp::IntegerVector& kept, const Rcpp::List& control,
                          const Rcpp::List& resampling, int threads) {
  const Design model = as_design(design);
  const Resampling scheme = as_resampling(resampling, model.rows());
  Workers workers = make_workers(threads);
  Rcpp::NumericMatrix coefficients(model.coefficients(), count_of(scheme.seeds));
  const std::vector<FitStatus> statuses =
      bootstrap_coefficients(model, as_positions(kept, model.coefficients()), as_link(link),
                             as_control(control, model), scheme, coefficients.begin(), workers);
  Rcpp::CharacterVector names(statuses.size());
  for (int k = 0; k < count_of(statuses); ++k) names[k] = status_name(statuses[k]);
  return Rcpp::List::create(Rcpp::_["coefficients"] = coefficients, Rcpp::_["status"] = names);
}

// Each row's "log_likelihood", "score", or "expected" or "observed" information in its index.
// [[Rcpp::export(rng = false)]]
Rcpp::NumericVector core_contributions(const std::string& what, const Rcpp::List& link,
                                       const Rcpp::NumericVector& index, SEXP outcome, SEXP weights,
                                       int threads) {
  Workers workers = make_workers(threads);
  Rcpp::NumericVector out = Rcpp::no_init(index.size());
  RowContributions where{};
  (what == "log_likelihood" ? where.log_likelihood
   : what == "score"        ? where.score
                            : where.curvature) = out.begin();
  row_contributions(as_objective(link, outcome, weights, index.size()),
                    what == "observed" ? Curvature::kObserved : Curvature::kExpected, index.begin(),
                    index.size(), where, workers);
  return out;
}

// inverse(triangle) * right, or inverse(triangle)' * right. R's own backsolve() can wake a threaded
// BLAS, whose idle threads then spin on the cores that the next pass needs.
// [[Rcpp::export(rng = false)]]
Rcpp::NumericMatrix core_backsolve(const Rcpp::NumericMatrix& triangle,
                                   const Rcpp::NumericMatrix& right, bool transpose, int threads) {
  require_size(triangle.ncol(), triangle.nrow());
  require_size(right.nrow(), triangle.nrow());
  Rcpp::NumericMatrix solution = Rcpp::no_init(right.nrow(), right.ncol());
  expect_writes(solution.begin(), right.size() * Index{sizeof(double)});
  std::copy(right.begin(), right.end(), solution.begin());
  Workers workers = make_workers(threads);
  backsolve(Eigen::Map<const Matrix>(triangle.begin(), triangle.nrow(), triangle.ncol()),
            Eigen::Map<Matrix>(solution.begin(), right.nrow(), right.ncol()), transpose, workers);
  return solution;
}

// A basis of the directions in which a symmetric matrix is below `least`.
// [[Rcpp::export(rng = false)]]
Rcpp::NumericMatrix core_null_space(const Rcpp::NumericMatrix& matrix, double least) {
  const int size = matrix.nrow();
  Workers workers = make_workers(1);
  const Cholesky factor(as_matrix(matrix, size, size), Vector::Constant(size, least), workers);
  std::vector<Vector> directions;
  for (const int column : factor.weak())
    directions.emplace_back(Vector::Unit(size, column) - factor.regression(column));
  return bind_columns(directions, size);
}

// A matrix of `count` columns, where column to[i] gets slope[i] times column from[i] of `columns`.
// [[Rcpp::export(rng = false)]]
Rcpp::NumericMatrix core_combine(const Rcpp::NumericMatrix& columns,
                                 const Rcpp::IntegerVector& from, const Rcpp::IntegerVector& to,
                                 const Rcpp::NumericVector& slope, int count) {
  require_size(from.size(), slope.size());
  require_size(to.size(), slope.size());
  const std::vector<int> sources = as_positions(from, columns.ncol());
  const std::vector<int> targets = as_positions(to, count);
  Rcpp::NumericMatrix out(columns.nrow(), count);
  const Eigen::Map<const Matrix> old(columns.begin(), columns.nrow(), columns.ncol());
  Eigen::Map<Matrix> combined(out.begin(), columns.nrow(), count);
  for (int i = 0; i < count_of(sources); ++i)
    combined.col(targets[i]) += slope[i] * old.col(sources[i]);
  return out;
}

// With R the triangle, inverse(R)' * X' * diag(weights) * X * inverse(R).
// [[Rcpp::export(rng = false)]]
Rcpp::NumericMatrix core_whitened_gram(const Rcpp::List& design, const Rcpp::IntegerVector& kept,
                                       const Rcpp::NumericMatrix& triangle, SEXP weights,
                                       int threads) {
  const Design model = as_design(design);
  const Whitening fit(model, kept, triangle);
  Workers workers = make_workers(threads);
  Objective squares;
  squares.weights = as_column(weights, model.rows());
  Matrix gram =
      evaluate(fit.basis, squares, Vector::Zero(fit.basis.size()), Curvature::kExpected, workers)
          .information;
  return to_r(solve_both_sides(fit.triangle, std::move(gram), true, workers));
}

// How many `times` over each row counts in the resample of the first seed, and its `outcome` there.
// [[Rcpp::export(rng = false)]]
Rcpp::List core_resample(const Rcpp::List& resampling, double rows) {
  const Resampling scheme = as_resampling(resampling, static_cast<Index>(rows));
  Rcpp::NumericVector times = Rcpp::no_init(scheme.rows);
  Rcpp::NumericVector outcome = Rcpp::no_init(scheme.rows);
  draw_resample(scheme, times.begin(), outcome.begin());
  return Rcpp::List::create(Rcpp::_["times"] = times, Rcpp::_["outcome"] = outcome);
}

// For each row x, x' * inverse(R) * meat * inverse(R)' * x.
// [[Rcpp::export(rng = false)]]
Rcpp::NumericVector core_quadratics(const Rcpp::List& design, const Rcpp::IntegerVector& kept,
                                    const Rcpp::NumericMatrix& triangle,
                                    const Rcpp::NumericMatrix& meat, int threads) {
  const Design model = as_design(design);
  const Whitening fit(model, kept, triangle);
  Workers workers = make_workers(threads);
  Rcpp::NumericVector out = Rcpp::no_init(model.rows());
  row_quadratics(
      fit.basis,
      solve_both_sides(fit.triangle, as_matrix(meat, kept.size(), kept.size()), false, workers),
      out.begin(), workers);
  return out;
}

// [[Rcpp::export(rng = false)]]
Rcpp::NumericMatrix core_group_sums(const Rcpp::List& design, SEXP values, SEXP groups,
                                    int threads) {
  const Design model = as_design(design);
  const Groups grouping = as_groups(groups, model.rows());
  Workers workers = make_workers(threads);
  Rcpp::NumericMatrix out = Rcpp::no_init(model.coefficients(), grouping.count);
  group_sums(model, as_column(values, model.rows()), grouping, out.begin(), workers);
  return out;
}
