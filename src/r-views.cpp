// R vectors that share another's memory: a column of a matrix, or some rows of a column. Copying
// those for every variable would be holding the data a second time. The core reads a view where it
// lies, and to R's `serialize()` it is an ordinary vector.
#include <algorithm>
#include <functional>
#include <stdexcept>

#include "r-bridge.h"

// This needs R's own headers to come first.
#include <R_ext/Altrep.h>

using namespace marginsfast;

namespace {

// A view's first field is a list of these. Its second is a copy, once R has needed one.
enum Field { kSource, kStart, kRows };

R_altrep_class_t real_views;
R_altrep_class_t integer_views;

SEXP field(SEXP view, Field which) { return VECTOR_ELT(R_altrep_data1(view), which); }

bool is_view(SEXP values) {
  return ALTREP(values) != 0 && (R_altrep_inherits(values, real_views) != FALSE ||
                                 R_altrep_inherits(values, integer_views) != FALSE);
}

bool shares_rows(SEXP values) {
  return is_view(values) && R_altrep_data2(values) == R_NilValue &&
         field(values, kRows) != R_NilValue;
}

R_xlen_t view_length(SEXP view) {
  SEXP rows = field(view, kRows);
  return rows == R_NilValue ? Rf_nrows(field(view, kSource)) : Rf_xlength(rows);
}

// Null if the values do not lie together.
template <class Value>
const void* view_in_place(SEXP view) {
  if (R_altrep_data2(view) != R_NilValue) return DATAPTR_RO(R_altrep_data2(view));
  if (field(view, kRows) != R_NilValue) return nullptr;
  const auto start = static_cast<R_xlen_t>(Rf_asReal(field(view, kStart)));
  return static_cast<const Value*>(DATAPTR_RO(field(view, kSource))) + start;
}

template <class Value>
R_xlen_t view_region(SEXP view, R_xlen_t first, R_xlen_t count, Value* out) {
  count = std::min(count, view_length(view) - first);
  if (const void* values = view_in_place<Value>(view)) {
    std::copy_n(static_cast<const Value*>(values) + first, count, out);
  } else {
    const auto* source = static_cast<const Value*>(DATAPTR_RO(field(view, kSource)));
    const int* rows = INTEGER_RO(field(view, kRows)) + first;
    for (R_xlen_t i = 0; i < count; ++i) out[i] = source[rows[i] - 1];
  }
  return count;
}

template <class Value>
Value view_element(SEXP view, R_xlen_t row) {
  Value value{};
  view_region(view, row, 1, &value);
  return value;
}

void* writable_values(SEXP values) {
  return TYPEOF(values) == REALSXP ? static_cast<void*>(REAL(values)) : INTEGER(values);
}

template <class Value>
void* view_values(SEXP view, Rboolean writable) {
  const bool copied = R_altrep_data2(view) != R_NilValue;
  if (!copied && (writable != FALSE || view_in_place<Value>(view) == nullptr)) {
    SEXP copy = PROTECT(Rf_allocVector(TYPEOF(view), view_length(view)));
    view_region(view, 0, view_length(view), static_cast<Value*>(writable_values(copy)));
    R_set_altrep_data2(view, copy);
    UNPROTECT(1);
  }
  return const_cast<void*>(view_in_place<Value>(view));
}

// R would ask for one element at a time. Null leaves unusual positions to it.
template <class Value>
SEXP view_subset(SEXP view, SEXP positions, SEXP /*call*/) {
  if (!shares_rows(view) || TYPEOF(positions) != INTSXP) return nullptr;
  const int* first = INTEGER_RO(positions);
  const int* end = first + Rf_xlength(positions);
  const R_xlen_t length = view_length(view);
  if (std::any_of(first, end, [&](int row) { return row < 1 || row > length; })) return nullptr;
  const auto* source = static_cast<const Value*>(DATAPTR_RO(field(view, kSource)));
  const int* rows = INTEGER_RO(field(view, kRows));
  SEXP subset = Rf_allocVector(TYPEOF(view), end - first);
  std::transform(first, end, static_cast<Value*>(writable_values(subset)),
                 [&](int row) { return source[rows[row - 1] - 1]; });
  return subset;
}

template <class Value>
void set_vector_methods(R_altrep_class_t views) {
  R_set_altrep_Length_method(views, view_length);
  R_set_altvec_Dataptr_method(views, view_values<Value>);
  R_set_altvec_Extract_subset_method(views, view_subset<Value>);
  R_set_altvec_Dataptr_or_null_method(views, view_in_place<Value>);
}

SEXP new_view(SEXP source, double start, SEXP rows) {
  const Rcpp::List fields = Rcpp::List::create(source, start, rows);
  return R_new_altrep(TYPEOF(source) == REALSXP ? real_views : integer_views, fields, R_NilValue);
}

// The rows `inner` of the rows `outer`.
Rcpp::IntegerVector compose(SEXP outer, const Rcpp::IntegerVector& inner) {
  Rcpp::IntegerVector rows = Rcpp::no_init(inner.size());
  const int* places = INTEGER_RO(outer);
  std::transform(inner.begin(), inner.end(), rows.begin(),
                 [&](int row) { return places[row - 1]; });
  return rows;
}

}  // namespace

Column marginsfast::as_view(SEXP values, Index rows) {
  if (!shares_rows(values)) return as_column(values, rows);
  require_size(Rf_xlength(values), rows);
  SEXP source = field(values, kSource);
  Column column = as_column(source, Rf_xlength(source));
  column.rows = INTEGER_RO(field(values, kRows));
  return column;
}

// [[Rcpp::init]]
void register_views(DllInfo* library) {
  real_views = R_make_altreal_class("real_view", "marginsfast", library);
  set_vector_methods<double>(real_views);
  R_set_altreal_Elt_method(real_views, view_element<double>);
  R_set_altreal_Get_region_method(real_views, view_region<double>);
  integer_views = R_make_altinteger_class("integer_view", "marginsfast", library);
  set_vector_methods<int>(integer_views);
  R_set_altinteger_Elt_method(integer_views, view_element<int>);
  R_set_altinteger_Get_region_method(integer_views, view_region<int>);
}

// [[Rcpp::export(rng = false)]]
Rcpp::List core_column_views(SEXP matrix) {
  if (TYPEOF(matrix) != REALSXP || Rf_isMatrix(matrix) == FALSE)
    throw std::invalid_argument("expected a matrix of doubles");
  Rcpp::List views(Rf_ncols(matrix));
  for (int k = 0; k < views.size(); ++k)
    views[k] = new_view(matrix, static_cast<double>(Rf_nrows(matrix)) * k, R_NilValue);
  return views;
}

// Whether there are rows, each after the last and none missing.
// [[Rcpp::export(rng = false)]]
bool core_is_rising(const Rcpp::IntegerVector& rows) {
  return rows.size() > 0 && rows[0] >= 1 &&
         std::adjacent_find(rows.begin(), rows.end(), std::greater_equal<>()) == rows.end();
}

// Some `rows` of each column of plain numbers. They must be in rising order.
// [[Rcpp::export(rng = false)]]
Rcpp::List core_row_views(const Rcpp::List& columns, const Rcpp::IntegerVector& rows) {
  if (!core_is_rising(rows)) throw std::invalid_argument("expected rising rows");
  Rcpp::List views(columns.size());
  SEXP outer = R_NilValue;
  Rcpp::IntegerVector composed;
  for (int k = 0; k < views.size(); ++k) {
    SEXP values = columns[k];
    if (!is_bare(values) || Rf_xlength(values) < rows[rows.size() - 1])
      throw std::invalid_argument("expected numbers in every row");
    if (!shares_rows(values)) {
      views[k] = new_view(values, 0, rows);
      continue;
    }
    if (field(values, kRows) != outer) composed = compose(outer = field(values, kRows), rows);
    views[k] = new_view(field(values, kSource), 0, composed);
  }
  return views;
}

// For each of `columns`, the position of the one in `sources` that it is or shows rows of, or `NA`.
// The attribute `rows` has those rows, which are the same for all.
// [[Rcpp::export(rng = false)]]
Rcpp::IntegerVector core_find_sources(const Rcpp::List& columns, const Rcpp::List& sources) {
  Rcpp::IntegerVector positions(columns.size(), NA_INTEGER);
  SEXP common = nullptr;
  for (int k = 0; k < columns.size(); ++k) {
    SEXP values = columns[k];
    SEXP rows = is_view(values) ? field(values, kRows) : R_NilValue;
    if (rows != R_NilValue) values = field(values, kSource);
    for (int j = 0; j < sources.size() && (common == nullptr || rows == common); ++j) {
      if (VECTOR_ELT(sources, j) != values) continue;
      positions[k] = j + 1;
      common = rows;
      break;
    }
  }
  if (common != nullptr) positions.attr("rows") = common;
  return positions;
}
