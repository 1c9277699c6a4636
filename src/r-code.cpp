// Searches of R expressions, which a formula of hundreds of terms makes too many of for R.
#include <Rcpp/Lightest>

namespace {

bool holds(SEXP code, SEXP part) {
  constexpr int kAsIdentical = 16;  // The defaults of R's `identical()`.
  if (R_compute_identical(code, part, kAsIdentical) != FALSE) return true;
  if (TYPEOF(code) != LANGSXP) return false;
  for (SEXP rest = CDR(code); rest != R_NilValue; rest = CDR(rest)) {
    if (holds(CAR(rest), part)) return true;
  }
  return false;
}

}  // namespace

// Whether each of `codes` is `part`, or has it among its arguments at any depth.
// [[Rcpp::export(rng = false)]]
Rcpp::LogicalVector core_holds(const Rcpp::List& codes, SEXP part) {
  Rcpp::LogicalVector found(codes.size());
  for (int k = 0; k < codes.size(); ++k) found[k] = static_cast<int>(holds(codes[k], part));
  return found;
}
