#include "r-plan.h"

#include "choice.h"
#include "mixture.h"

namespace marginsfast {

namespace {

Quantity as_quantity(const Rcpp::List& parts, const Design& design) {
  const auto part = [&](const char* name) { return as_changes(parts[name], design); };
  const auto has = [&](const char* name) { return static_cast<SEXP>(parts[name]) != R_NilValue; };
  const int order = has("second") ? 2 : has("first") ? 1 : 0;
  return {part("changed"), order, part("first"), part("second"), part("mixed")};
}

// A plan without a `response` has just its link.
std::unique_ptr<Response> as_response(const Rcpp::List& plan) {
  const bool logarithm = Rcpp::as<bool>(plan["logarithm"]);
  if (!plan.containsElementNamed("response") || static_cast<SEXP>(plan["response"]) == R_NilValue)
    return link_response(as_link(plan["link"]), logarithm);
  const Rcpp::List parts = plan["response"];
  const auto kind = Rcpp::as<std::string>(parts["kind"]);
  const int full = Rcpp::as<int>(parts["full"]);
  const int constants = Rcpp::as<int>(parts["constants"]);
  std::unique_ptr<Response> response;
  if (kind == "ordered") {
    response = ordered_response(as_link(parts["link"]), constants + 1);
  } else if (kind == "multinomial") {
    response = multinomial_response(full + 1);
  } else if (kind == "mixture" && full + constants == 2) {
    response = mixture_response(as_link(parts["link"]), full == 2);
  } else if (kind == "index") {
    response = index_response(full, constants, std::clamp(Rf_length(parts["outcomes"]), 1, full));
  } else {
    throw std::invalid_argument("no such response");
  }
  return logarithm ? log_response(std::move(response)) : std::move(response);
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
  return {design, as_response(plan), quantities, std::move(effects)};
}

}  // namespace marginsfast
