// R's way in to what exists where the data leave directions of the coefficients open.
#include "existence.h"
#include "r-plan.h"

using namespace marginsfast;

namespace {

// `open` has the fit's `design`, `outcome` and `weights`, and its `diverging` and `aliased`
// directions.
Directions as_directions(const Rcpp::List& open) {
  const Design design = as_design(open["design"]);
  const auto matrix = [&](const char* name) {
    const Rcpp::NumericMatrix values = open[name];
    return as_matrix(values, design.coefficients(), values.ncol());
  };
  return {design, as_column(open["outcome"], design.rows()),
          as_column(open["weights"], design.rows()), matrix("diverging"), matrix("aliased")};
}

Tails as_tails(const Rcpp::List& tails) {
  const auto tail = [&](const char* name) {
    const auto shape = Rcpp::as<std::string>(tails[name]);
    return shape == "flat" ? Tail::kFlat : shape == "linear" ? Tail::kLinear : Tail::kSteep;
  };
  return {Rcpp::as<bool>(tails["linear"]), tail("down"), tail("up")};
}

}  // namespace

// The position of each estimate's verdict in `Verdict`, counted from 1.
// [[Rcpp::export(rng = false)]]
Rcpp::IntegerVector core_verdicts(const Rcpp::List& design, const Rcpp::List& plan,
                                  const Rcpp::List& tails, const Rcpp::List& open,
                                  const Rcpp::List& observed, SEXP weights, SEXP groups,
                                  int threads) {
  const Design model = as_design(design);
  const Design before = as_design(observed);
  require_size(before.rows(), model.rows());
  Workers workers = make_workers(threads);
  const std::vector<Verdict> verdicts =
      judge(as_plan(plan, model), as_tails(tails), as_directions(open), before,
            as_column(weights, model.rows()), as_groups(groups, model.rows()), workers);
  Rcpp::IntegerVector out = Rcpp::no_init(static_cast<R_xlen_t>(verdicts.size()));
  std::transform(verdicts.begin(), verdicts.end(), out.begin(),
                 [](Verdict verdict) { return static_cast<int>(verdict) + 1; });
  return out;
}

// Multiples of the diverging directions that move every separated row outwards by 1 or more.
// [[Rcpp::export(rng = false)]]
Rcpp::NumericMatrix core_outwards(const Rcpp::List& open) {
  Workers workers = make_workers(1);
  return to_r(as_directions(open).outwards(workers));
}
