// The columns of a matrix as R vectors that share its memory. Each column is a variable, and
// copying them all would be holding the model matrix a second time.
#include <Rcpp/Lightest>
#include <algorithm>
#include <stdexcept>

// This needs R's own headers to come first.
#include <R_ext/Altrep.h>

namespace {

// A view's first field is list(matrix, start). Its second is a copy, once R has asked to write.
R_altrep_class_t view_class;

SEXP matrix_of(SEXP view) { return VECTOR_ELT(R_altrep_data1(view), 0); }

R_xlen_t view_length(SEXP view) { return Rf_nrows(matrix_of(view)); }

const void* readable_values(SEXP view) {
  if (R_altrep_data2(view) != R_NilValue) return REAL_RO(R_altrep_data2(view));
  const auto start = static_cast<R_xlen_t>(Rf_asReal(VECTOR_ELT(R_altrep_data1(view), 1)));
  return REAL_RO(matrix_of(view)) + start;
}

void* view_values(SEXP view, Rboolean writable) {
  if (writable != FALSE && R_altrep_data2(view) == R_NilValue) {
    const auto* values = static_cast<const double*>(readable_values(view));
    SEXP copy = Rf_allocVector(REALSXP, view_length(view));
    std::copy_n(values, view_length(view), REAL(copy));
    R_set_altrep_data2(view, copy);
  }
  return const_cast<void*>(readable_values(view));
}

double view_element(SEXP view, R_xlen_t row) {
  return static_cast<const double*>(readable_values(view))[row];
}

}  // namespace

// [[Rcpp::init]]
void register_views(DllInfo* library) {
  view_class = R_make_altreal_class("column_view", "marginsfast", library);
  R_set_altrep_Length_method(view_class, view_length);
  R_set_altvec_Dataptr_method(view_class, view_values);
  R_set_altvec_Dataptr_or_null_method(view_class, readable_values);
  R_set_altreal_Elt_method(view_class, view_element);
}

// [[Rcpp::export(rng = false)]]
Rcpp::List core_column_views(SEXP matrix) {
  if (TYPEOF(matrix) != REALSXP || Rf_isMatrix(matrix) == FALSE)
    throw std::invalid_argument("expected a matrix of doubles");
  Rcpp::List views(Rf_ncols(matrix));
  for (int k = 0; k < views.size(); ++k) {
    const Rcpp::List place = Rcpp::List::create(matrix, static_cast<double>(Rf_nrows(matrix)) * k);
    views[k] = R_new_altrep(view_class, place, R_NilValue);
  }
  return views;
}
