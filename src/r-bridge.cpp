#include "r-bridge.h"

#include <algorithm>
#include <map>
#include <stdexcept>
#include <string>
#include <utility>

namespace marginsfast {

namespace {

// Each column has the design's rows, or one row that stands for all.
void add_columns(SEXP values, Index rows, int levels, Values& view) {
  if (TYPEOF(values) == VECSXP) {
    for (Index k = 0; k < Rf_xlength(values); ++k)
      add_columns(VECTOR_ELT(values, k), rows, levels, view);
    return;
  }
  const Index own_rows = Rf_isMatrix(values) != FALSE ? Rf_nrows(values) : Rf_xlength(values);
  if (own_rows != 1) require_size(own_rows, rows);
  const Column data = (levels > 0 ? as_column : as_view)(values, Rf_xlength(values));
  for (Index first = 0; first < Rf_xlength(values); first += own_rows)
    view.columns.push_back({data.from(first), own_rows == 1});
}

// From a vector, a matrix, or a list of its columns.
Values as_values(SEXP values, Index rows, int levels) {
  Values view{{}, TYPEOF(values) == LGLSXP ? 0 : 1};
  add_columns(values, rows, levels, view);
  if (levels > 0) require_size(count_of(view.columns), TYPEOF(values) == REALSXP ? levels : 1);
  return view;
}

LinkTable as_table(SEXP breaks, SEXP coefficients) {
  if (TYPEOF(breaks) != REALSXP || TYPEOF(coefficients) != REALSXP || Rf_length(breaks) < 2)
    throw std::invalid_argument("expected the pieces of a link");
  const int pieces = Rf_length(breaks) - 1;
  const int terms = Rf_nrows(coefficients) / 4;
  require_size(Rf_xlength(coefficients), Index{4} * terms * pieces);
  return {REAL_RO(breaks), REAL_RO(coefficients), pieces, terms};
}

}  // namespace

void require_size(Index actual, Index expected) {
  if (actual != expected) {
    throw std::length_error("expected " + std::to_string(expected) + " values, not " +
                            std::to_string(actual));
  }
}

Column as_column(SEXP values, Index rows) {
  if (values == R_NilValue) return {};
  require_size(Rf_xlength(values), rows);
  if (TYPEOF(values) == REALSXP) return {REAL_RO(values), nullptr};
  if (TYPEOF(values) == INTSXP) return {nullptr, INTEGER_RO(values)};
  if (TYPEOF(values) == LGLSXP) return {nullptr, LOGICAL_RO(values)};
  throw std::invalid_argument("expected numbers");
}

bool is_bare(SEXP values) {
  const bool number = TYPEOF(values) == REALSXP || TYPEOF(values) == INTSXP;
  return number && Rf_isObject(values) == 0 && Rf_isArray(values) == 0;
}

Link as_link(const Rcpp::List& link) {
  static const std::map<std::string, LinkKind> kinds{
      {"identity", LinkKind::kIdentity}, {"logit", LinkKind::kLogit},
      {"probit", LinkKind::kProbit},     {"cloglog", LinkKind::kCloglog},
      {"cauchit", LinkKind::kCauchit},   {"log", LinkKind::kLog},
      {"power", LinkKind::kPower},       {"table", LinkKind::kTable}};
  const LinkKind kind = kinds.at(Rcpp::as<std::string>(link["kind"]));
  return {kind, Rcpp::as<double>(link["exponent"]),
          kind == LinkKind::kTable ? as_table(link["breaks"], link["coefficients"]) : LinkTable{}};
}

Groups as_groups(SEXP codes, Index rows) {
  if (codes == R_NilValue) return {};
  const int* values = as_column(codes, rows).integers;
  if (values == nullptr || rows == 0) throw std::invalid_argument("expected group codes");
  int least = 1;
  int most = 1;
  for (Index i = 0; i < rows; ++i) {
    least = std::min(least, values[i]);
    most = std::max(most, values[i]);
  }
  require_size(least, 1);
  return {values, most};
}

Design as_design(const Rcpp::List& design) {
  const Rcpp::List values = design["values"];
  const Rcpp::IntegerVector levels = design["level_counts"];
  const Rcpp::List contrasts = design["contrasts"];
  const Rcpp::IntegerMatrix coding = design["coding"];
  const auto rows = static_cast<Index>(Rcpp::as<double>(design["rows"]));
  require_size(coding.nrow(), values.size());
  std::vector<Variable> variables;
  for (int k = 0; k < values.size(); ++k) {
    Variable variable{as_values(values[k], rows, levels.at(k)), levels[k]};
    SEXP matrix = contrasts.at(k);
    if (matrix != R_NilValue) {
      variable.contrast_count = Rf_ncols(matrix);
      variable.contrasts =
          as_column(matrix, Index{variable.levels} * variable.contrast_count).reals;
    }
    variables.push_back(variable);
  }
  std::vector<Term> terms(Rcpp::as<bool>(design["intercept"]) ? 1 : 0);
  for (int column = 0; column < coding.ncol(); ++column) {
    Term& term = terms.emplace_back();
    for (int k = 0; k < coding.nrow(); ++k) {
      if (coding(k, column) > 0) term.push_back({k, coding(k, column) == 1});
    }
  }
  const std::vector<int> offsets = as_positions(design["offsets"], count_of(variables));
  return {std::move(variables), std::move(terms), offsets, rows};
}

// From list(positions, values), or NULL.
Changes as_changes(SEXP changes, const Design& design) {
  if (changes == R_NilValue) return {};
  const Rcpp::List pair(changes);
  const Rcpp::IntegerVector positions = pair["positions"];
  const Rcpp::List values = pair["values"];
  Changes result;
  for (int k = 0; k < positions.size(); ++k) {
    const Variable& variable = design.variable(positions[k] - 1);
    result.push_back({positions[k] - 1, as_values(values.at(k), design.rows(), variable.levels)});
    if (variable.levels == 0)
      require_size(count_of(result.back().values.columns), count_of(variable.values.columns));
  }
  return result;
}

std::vector<int> as_positions(const Rcpp::IntegerVector& positions, int size) {
  std::vector<int> from_zero;
  for (const int position : positions) {
    if (position < 1 || position > size) throw std::out_of_range("a position is out of range");
    from_zero.push_back(position - 1);
  }
  return from_zero;
}

Resampling as_resampling(const Rcpp::List& resampling, Index rows) {
  const Rcpp::NumericVector seeds = resampling["seeds"];
  return {rows,
          as_column(resampling["outcome"], rows),
          as_column(resampling["weights"], rows),
          as_groups(resampling["clusters"], rows),
          Rcpp::as<bool>(resampling["frequencies"]),
          Rcpp::as<bool>(resampling["trials"]),
          {seeds.begin(), seeds.end()}};
}

// R's own jump goes on once the threads have stopped, so a time limit ends in its usual error.
Workers make_workers(int threads) {
  const auto check = [](void* /*nothing*/) {
    R_CheckUserInterrupt();
    return R_NilValue;
  };
  return {threads, [check] { Rcpp::unwindProtect(check, nullptr); }};
}

Matrix as_matrix(const Rcpp::NumericMatrix& matrix, Index rows, Index columns) {
  require_size(matrix.nrow(), rows);
  require_size(matrix.ncol(), columns);
  return Eigen::Map<const Matrix>(matrix.begin(), rows, columns);
}

Rcpp::NumericMatrix bind_columns(const std::vector<Vector>& columns, int rows) {
  Rcpp::NumericMatrix matrix(rows, count_of(columns));
  for (int k = 0; k < count_of(columns); ++k)
    std::copy_n(columns[k].data(), rows, matrix.begin() + Index{rows} * k);
  return matrix;
}

Rcpp::NumericMatrix to_r(const Matrix& matrix) {
  return {static_cast<int>(matrix.rows()), static_cast<int>(matrix.cols()), matrix.data()};
}

}  // namespace marginsfast
