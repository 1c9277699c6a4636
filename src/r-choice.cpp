// R's way in to ordered and multinomial fits.
#include "choice-fit.h"
#include "r-plan.h"
#include "r-stream.h"
#include "stage-rows.h"

using namespace marginsfast;

// `control$start` has the coefficients of each index, and then the thresholds from the second on.
// [[Rcpp::export(rng = false)]]
Rcpp::List core_fit_choices(const Rcpp::List& design, const Rcpp::List& response, SEXP outcome,
                            SEXP weights, const Rcpp::List& control, int threads) {
  const Design model = as_design(design);
  const Choices choices{Rcpp::as<std::string>(response["kind"]) == "ordered",
                        as_link(response["link"]), as_groups(outcome, model.rows()),
                        as_column(weights, model.rows())};
  require_size(std::min(choices.outcome.count, 2), 2);
  const Rcpp::NumericVector start = control["start"];
  require_size(start.size(),
               Index{model.coefficients()} * choices.full() + choices.free_thresholds());
  Workers workers = make_workers(threads);
  const std::optional<Stream> stream = as_stream(control["stream"]);
  const ChoiceFit fit = fit_choices(
      model, choices,
      {Rcpp::as<double>(control["epsilon"]), Rcpp::as<int>(control["maxit"]), 0, start.begin()},
      stream ? &*stream : nullptr, workers);
  Rcpp::IntegerVector kept(fit.kept.begin(), fit.kept.end());
  for (int& position : kept) ++position;
  using Rcpp::_;
  return Rcpp::List::create(
      _["iterations"] = fit.iterations, _["log_likelihood"] = fit.log_likelihood,
      _["decrement"] = fit.decrement, _["movement"] = fit.movement, _["singular"] = fit.singular,
      _["coefficients"] = to_r(fit.coefficients), _["kept"] = kept,
      _["triangle"] = to_r(fit.triangle),
      _["aliased"] = bind_columns(fit.aliased_directions, model.coefficients()));
}

// The derivative of the plan's first quantity, for each row's `outcome`, in each index.
// [[Rcpp::export(rng = false)]]
Rcpp::List core_index_gradients(const Rcpp::List& design, const Rcpp::List& plan,
                                const Rcpp::NumericVector& coefficients, SEXP outcome,
                                int threads) {
  const Design model = as_design(design);
  const Plan job = as_plan(plan, model);
  const Shape& shape = job.shape();
  require_size(coefficients.size(), job.coefficients());
  const Thetas thetas = job.thetas(coefficients.begin());
  const int* codes = as_groups(outcome, model.rows()).codes;
  Rcpp::List out(shape.indices());
  std::vector<double*> columns;
  for (int k = 0; k < shape.indices(); ++k) {
    Rcpp::NumericVector column(model.rows());
    out[k] = column;
    columns.push_back(column.begin());
  }
  Workers workers = make_workers(threads);
  run_pass({model.rows(), job.operations_per_row()}, workers, [&]() -> Visitor {
    return [&, rows = std::make_shared<StageRows>(job, thetas)](Span span, double* /*totals*/) {
      rows->read(span);
      rows->evaluate(job.stages.at(0));
      for (int k = 0; k < count_of(shape.pairs); ++k) {
        const double* gradient = rows->gradient(kMoved, k);
        double* column = columns[shape.pairs[k].index] + span.first;
        const int code = shape.pairs[k].outcome + 1;
        for (int i = 0; i < span.count; ++i)
          column[i] = codes[span.first + i] == code ? gradient[i] : column[i];
      }
    };
  });
  return out;
}
