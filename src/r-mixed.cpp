// R's way in to the model with a random intercept.
#include "mixed-fit.h"
#include "r-bridge.h"

using namespace marginsfast;

// `pooled` is a fit without the intercepts, whose `kept` and `triangle` give well-conditioned
// columns. With no iterations in `control`, this only evaluates its `start` and `sd`.
// [[Rcpp::export(rng = false)]]
Rcpp::List core_mixed_fit(const Rcpp::List& design, const Rcpp::List& link, SEXP outcome,
                          SEXP weights, SEXP codes, const Rcpp::List& pooled,
                          const Rcpp::List& control, int threads) {
  const Design model = as_design(design);
  const Objective objective{as_link(link), as_column(outcome, model.rows()),
                            as_column(weights, model.rows())};
  const std::vector<int> kept = as_positions(pooled["kept"], model.coefficients());
  const int size = count_of(kept);
  Matrix triangle = as_matrix(pooled["triangle"], size, size);
  const Basis basis(model, kept, triangle);
  const Groups groups = as_groups(codes, model.rows());
  if (groups.codes == nullptr) throw std::invalid_argument("no groups");
  Workers workers = make_workers(threads);
  const auto number = [&](const char* name) { return Rcpp::as<double>(control[name]); };
  MixedLikelihood likelihood(basis, objective, groups, -std::log(number("error")), workers);

  const Rcpp::NumericVector coefficients = control["start"];
  require_size(coefficients.size(), model.coefficients());
  Vector start(size + 1);
  start << basis.to_working(Eigen::Map<const Vector>(coefficients.begin(), coefficients.size())),
      number("sd");
  const MixedFit fit = fit_mixed(
      likelihood, start,
      {number("tolerance"), Rcpp::as<int>(control["maxit"]), number("least_sd"), number("most_sd")},
      workers);

  static const char* const statuses[] = {"converged", "not converged", "zero variance",
                                         "infinite variance"};
  const auto copy = [](const auto& values) {
    return Rcpp::NumericVector(values.data(), values.data() + values.size());
  };
  const MixedMoments& moments = likelihood.moments();
  using Rcpp::_;
  return Rcpp::List::create(
      _["status"] = statuses[static_cast<int>(fit.status)], _["iterations"] = fit.iterations,
      _["log_likelihood"] = fit.log_likelihood,
      _["coefficients"] = copy(basis.to_model(fit.point.head(size))), _["sd"] = fit.point[size],
      _["triangle"] = to_r(fit.triangle.size() > 0 ? basis.model_triangle(fit.triangle) : Matrix()),
      _["index"] = copy(moments.index), _["score"] = copy(moments.score),
      _["sd_score"] = copy(moments.sd_score), _["intercepts"] = copy(moments.mean),
      _["intercept_errors"] = copy(moments.spread));
}
