// R's way in to predictions and effects.
#include "r-plan.h"
#include "rows.h"
#include "units.h"

using namespace marginsfast;

namespace {

std::vector<std::vector<double>> as_thetas(const Rcpp::NumericMatrix& coefficients,
                                           const Design& design, bool with_offset) {
  require_size(coefficients.nrow(), design.coefficients());
  std::vector<std::vector<double>> thetas(coefficients.ncol());
  for (int k = 0; k < coefficients.ncol(); ++k) {
    thetas[k] = design.theta(coefficients.begin() + Index{coefficients.nrow()} * k, with_offset);
  }
  return thetas;
}

Spread as_spread(const Rcpp::List& parts, const Plan& plan) {
  const Rcpp::NumericMatrix directions = parts["directions"];
  require_size(directions.nrow(), plan.coefficients());
  Spread spread{{}, Rcpp::as<std::vector<double>>(parts["signs"])};
  for (Index k = 0; k < directions.ncol(); ++k)
    spread.thetas.push_back(plan.thetas(directions.begin() + directions.nrow() * k, false));
  require_size(count_of(spread.signs), count_of(spread.thetas));
  return spread;
}

StoredRows as_stored_rows(SEXP stored, Index rows) {
  if (stored == R_NilValue) return {};
  const Rcpp::List columns(stored);
  return {as_column(columns["index"], rows),         as_column(columns["outcome"], rows),
          as_column(columns["prior_weights"], rows), as_column(columns["weights"], rows),
          as_column(columns["residuals"], rows),     Rcpp::as<double>(columns["threshold"])};
}

Rcpp::RObject audit_to_r(const std::optional<AuditReport>& report) {
  if (!report) return R_NilValue;
  using Rcpp::_;
  return Rcpp::List::create(
      _["squared_gap"] = report->squared_gap, _["squared_index"] = report->squared_index,
      _["share_correct"] = report->share_correct, _["outcome_mean"] = report->outcome_mean,
      _["total_weight"] = report->total_weight, _["pearson"] = report->pearson,
      _["least_pearson"] = report->least_pearson, _["score"] = report->score);
}

}  // namespace

// [[Rcpp::export(rng = false)]]
Rcpp::List core_averages(const Rcpp::List& design, const Rcpp::List& plan,
                         const Rcpp::NumericVector& coefficients, SEXP weights, SEXP groups,
                         SEXP stored, int threads) {
  const Design model = as_design(design);
  const Plan job = as_plan(plan, model);
  require_size(coefficients.size(), job.coefficients());
  const Averages averages(job, as_groups(groups, model.rows()), true,
                          as_stored_rows(stored, model.rows()));
  Workers workers = make_workers(threads);
  Rcpp::NumericVector estimates = Rcpp::no_init(averages.size());
  Rcpp::NumericMatrix jacobian =
      Rcpp::no_init(job.coefficients(), static_cast<int>(averages.size()));
  const auto report = averages.compute(coefficients.begin(), as_column(weights, model.rows()),
                                       {estimates.begin(), jacobian.begin()}, workers);
  using Rcpp::_;
  return Rcpp::List::create(_["estimate"] = estimates, _["jacobian"] = jacobian,
                            _["audit"] = audit_to_r(report));
}

// [[Rcpp::export(rng = false)]]
Rcpp::NumericMatrix core_replicates(const Rcpp::List& design, const Rcpp::List& plan,
                                    const Rcpp::NumericMatrix& coefficients, SEXP weights,
                                    SEXP groups, SEXP resampling, int threads) {
  const Design model = as_design(design);
  const Plan job = as_plan(plan, model);
  require_size(coefficients.nrow(), job.coefficients());
  const Averages averages(job, as_groups(groups, model.rows()), false);
  Workers workers = make_workers(threads);
  Rcpp::NumericMatrix out = Rcpp::no_init(static_cast<int>(averages.size()), coefficients.ncol());
  const Column prior = as_column(weights, model.rows());
  if (resampling == R_NilValue) {
    averages.replicate(coefficients.begin(), coefficients.ncol(), prior, out.begin(), workers);
    return out;
  }
  const Resampling scheme = as_resampling(resampling, model.rows());
  require_size(count_of(scheme.seeds), coefficients.ncol());
  replicate_averages(averages, {coefficients.begin(), coefficients.nrow(), coefficients.ncol()},
                     prior, scheme, out.begin(), workers);
  return out;
}

// Each row's effects, or their standard errors if `spread` has the `directions` and `signs` of a
// covariance.
// [[Rcpp::export(rng = false)]]
Rcpp::List core_units(const Rcpp::List& design, const Rcpp::List& plan,
                      const Rcpp::NumericVector& coefficients, int threads,
                      SEXP spread = R_NilValue) {
  const Design model = as_design(design);
  const Plan job = as_plan(plan, model);
  require_size(coefficients.size(), job.coefficients());
  Rcpp::List out(job.results());
  std::vector<double*> columns;
  for (int k = 0; k < out.size(); ++k) {
    Rcpp::NumericVector column = Rcpp::no_init(model.rows());
    out[k] = column;
    columns.push_back(column.begin());
  }
  Workers workers = make_workers(threads);
  if (spread == R_NilValue) {
    unit_values(job, coefficients.begin(), columns, workers);
  } else {
    unit_errors(job, coefficients.begin(), as_spread(spread, job), columns, workers);
  }
  return out;
}

// Slopes of variables that enter linearly are multiples of each other in every row. For each
// result, gives the `first` that it is a multiple of, and that `multiple`.
// [[Rcpp::export(rng = false)]]
Rcpp::List core_multiples(const Rcpp::List& design, const Rcpp::List& plan,
                          const Rcpp::NumericVector& coefficients) {
  const Design model = as_design(design);
  const Plan job = as_plan(plan, model);
  require_size(coefficients.size(), job.coefficients());
  const std::vector<double> theta = model.theta(coefficients.begin());
  const int outcomes = job.shape().outcomes;
  Rcpp::IntegerVector first(job.results());
  Rcpp::NumericVector multiple(job.results(), 1.0);
  int leader = -1;
  const auto scale = [&](int k) { return job.sources[job.effects[k][0]].scale(theta); };
  for (int result = 0; result < job.results(); ++result) {
    const int k = result / outcomes;
    const Effect& effect = job.effects[k];
    const bool linear = job.shape().full == 1 && effect[0] != kNoQuantity &&
                        effect[1] == kNoQuantity && job.sources[effect[0]].scaled && scale(k) != 0;
    if (linear && leader < 0) leader = k;
    first[result] = 1 + (linear ? leader * outcomes + result % outcomes : result);
    if (linear) multiple[result] = scale(k) / scale(leader);
  }
  return Rcpp::List::create(Rcpp::_["first"] = first, Rcpp::_["multiple"] = multiple);
}

// X times each column of `coefficients`.
// [[Rcpp::export(rng = false)]]
Rcpp::NumericMatrix core_index(const Rcpp::List& design, const Rcpp::NumericMatrix& coefficients,
                               bool with_offset, int threads) {
  const Design model = as_design(design);
  Workers workers = make_workers(threads);
  Rcpp::NumericMatrix out = Rcpp::no_init(static_cast<int>(model.rows()), coefficients.ncol());
  row_indices(model, as_thetas(coefficients, model, with_offset), out.begin(), workers);
  return out;
}

// A derivative, of order 0 to 3, of the inverse link or its logarithm.
// [[Rcpp::export(rng = false)]]
Rcpp::NumericVector core_curve(const Rcpp::List& link, const Rcpp::NumericVector& index, int order,
                               bool logarithm = false) {
  if (order < 0 || order > 3) throw std::out_of_range("no such derivative");
  Rcpp::NumericVector out = Rcpp::no_init(index.size());
  Curve curve{};
  curve.derivative[order] = out.begin();
  Workers workers = make_workers(1);
  if (index.size() > 0)
    row_curve(as_link(link), logarithm, index.begin(), index.size(), curve, workers);
  return out;
}

// [[Rcpp::export(rng = false)]]
std::vector<std::string> core_targets() {
  std::vector<std::string> names;
  for (const Kernels* target : supported_targets()) names.emplace_back(target->name);
  return names;
}

// Switches to another build of the kernels, for tests and benchmarks. Returns the one it replaces.
// [[Rcpp::export(rng = false)]]
std::string core_use_target(const std::string& name) {
  std::string previous = kernels().name;
  for (const Kernels* target : supported_targets()) {
    if (name == target->name) use_target(*target);
  }
  return previous;
}
