#include "r-plan.h"

namespace marginsfast {

namespace {

Quantity as_quantity(const Rcpp::List& parts, const Design& design) {
  const auto part = [&](const char* name) { return as_changes(parts[name], design); };
  const auto has = [&](const char* name) { return static_cast<SEXP>(parts[name]) != R_NilValue; };
  const int order = has("second") ? 2 : has("first") ? 1 : 0;
  return {part("changed"), order, part("first"), part("second"), part("mixed")};
}

}  // namespace

Plan as_plan(const Rcpp::List& plan, const Design& design) {
  const Rcpp::List quantity_list = plan["quantities"];
  std::vector<Quantity> quantities;
  for (SEXP quantity : quantity_list) quantities.push_back(as_quantity(quantity, design));
  const Rcpp::IntegerVector numbers = plan["effects"];
  std::vector<Effect> effects(numbers.size() / kSigns.size());
  const int* number = numbers.begin();
  for (Effect& effect : effects) {
    for (int& quantity : effect) {
      if (*number < 0 || *number > count_of(quantities))
        throw std::out_of_range("no such quantity");
      quantity = *number++ - 1;
    }
  }
  return {design, as_link(plan["link"]), Rcpp::as<bool>(plan["logarithm"]), quantities,
          std::move(effects)};
}

}  // namespace marginsfast
