#include "r-stream.h"

#include <algorithm>
#include <utility>

#include "choice-rows.h"

using namespace marginsfast;

namespace {

Rcpp::List request_to_r(const Basis& basis, const Vector& point,
                        std::optional<Curvature> curvature) {
  Rcpp::IntegerVector replaced;
  std::vector<Vector> residuals;
  for (const auto& [coefficient, residual] : basis.residuals()) {
    replaced.push_back(coefficient + 1);
    residuals.push_back(residual);
  }
  Rcpp::IntegerVector kept(basis.kept().begin(), basis.kept().end());
  for (int& position : kept) ++position;
  using Rcpp::_;
  return Rcpp::List::create(_["kept"] = kept, _["replaced"] = replaced,
                            _["residuals"] = bind_columns(residuals, basis.design().coefficients()),
                            _["point"] = to_r(point), _["curved"] = curvature.has_value(),
                            _["observed"] = curvature == Curvature::kObserved);
}

Basis as_basis(const Rcpp::List& request, const Design& design) {
  const std::vector<int> replaced = as_positions(request["replaced"], design.coefficients());
  const Matrix columns = as_matrix(request["residuals"], design.coefficients(), count_of(replaced));
  std::map<int, Vector> residuals;
  for (int k = 0; k < count_of(replaced); ++k) residuals[replaced[k]] = columns.col(k);
  return {design, as_positions(request["kept"], design.coefficients()), std::move(residuals)};
}

Rcpp::List evaluation_to_r(const Evaluation& evaluation) {
  using Rcpp::_;
  const auto size = static_cast<int>(evaluation.information.rows());
  Rcpp::NumericMatrix information = Rcpp::no_init(size, size);
  Eigen::Map<Matrix>(information.begin(), size, size) =
      evaluation.information.selfadjointView<Eigen::Lower>();
  return Rcpp::List::create(_["log_likelihood"] = evaluation.log_likelihood,
                            _["score"] = to_r(evaluation.score), _["information"] = information,
                            _["hits"] = evaluation.hits);
}

Evaluation as_evaluation(const Rcpp::List& sums) {
  const Rcpp::NumericMatrix score = sums["score"];
  const Rcpp::NumericMatrix information = sums["information"];
  return {Rcpp::as<double>(sums["log_likelihood"]), as_matrix(score, score.nrow(), 1),
          as_matrix(information, information.nrow(), information.nrow())};
}

}  // namespace

std::optional<Stream> marginsfast::as_stream(SEXP stream) {
  if (stream == R_NilValue) return std::nullopt;
  const Rcpp::List parts(stream);
  const Rcpp::Function add_up = parts["evaluate"];
  return Stream{
      [add_up](const Basis& basis, const Vector& point, std::optional<Curvature> curvature) {
        return as_evaluation(add_up(request_to_r(basis, point, curvature)));
      },
      Rcpp::as<double>(parts["rows"]), Rcpp::as<double>(parts["weight"])};
}

// One chunk's part of an evaluation. `threshold` is the index at which the probability is one half.
// [[Rcpp::export(rng = false)]]
Rcpp::List core_evaluate(const Rcpp::List& request, const Rcpp::List& design,
                         const Rcpp::List& link, SEXP outcome, SEXP weights, double threshold,
                         int threads) {
  const Design model = as_design(design);
  const Basis basis = as_basis(request, model);
  Objective objective{as_link(link), as_column(outcome, model.rows()),
                      as_column(weights, model.rows())};
  objective.threshold = threshold;
  std::optional<Curvature> curvature;
  if (Rcpp::as<bool>(request["curved"]))
    curvature = Rcpp::as<bool>(request["observed"]) ? Curvature::kObserved : Curvature::kExpected;
  Workers workers = make_workers(threads);
  return evaluation_to_r(
      evaluate(basis, objective, as_matrix(request["point"], basis.size(), 1), curvature, workers));
}

// The same for an ordered or multinomial outcome, of which the chunk may lack some levels.
// [[Rcpp::export(rng = false)]]
Rcpp::List core_evaluate_choices(const Rcpp::List& request, const Rcpp::List& design,
                                 const Rcpp::List& response, SEXP outcome, SEXP weights,
                                 int threads) {
  const Design model = as_design(design);
  const Basis basis = as_basis(request, model);
  Groups levels = as_groups(outcome, model.rows());
  const int count = Rf_length(response["outcomes"]);
  require_size(std::max(levels.count, count), count);
  levels.count = count;
  const Choices choices{Rcpp::as<std::string>(response["kind"]) == "ordered",
                        as_link(response["link"]), levels, as_column(weights, model.rows())};
  const Index size = Index{basis.size()} * choices.full() + choices.free_thresholds();
  Workers workers = make_workers(threads);
  return evaluation_to_r(
      evaluate(basis, choices, as_matrix(request["point"], size, 1), 1, workers));
}
