// R's way in to the groups, quantiles, modes and spreads of columns.
#include <algorithm>
#include <climits>
#include <cmath>

#include "numbering.h"
#include "r-bridge.h"
#include "summaries.h"

using namespace marginsfast;

namespace {

Columnset as_columnset(const Rcpp::List& columns, double rows, SEXP weights, SEXP groups) {
  const auto size = static_cast<Index>(rows);
  Columnset data{{}, as_column(weights, size), as_groups(groups, size), size};
  for (SEXP values : columns) data.columns.push_back(as_view(values, size));
  return data;
}

template <class KeyOf>
Rcpp::List number_rows(Index rows, const KeyOf& key_of_row) {
  Rcpp::IntegerVector codes = Rcpp::no_init(rows);
  std::vector<int> first;
  Numbering numbering;
  Key keys[kBlockRows];
  for (Index start = 0; start < rows; start += kBlockRows) {
    const int count = block_from(start, rows).count;
    for (int i = 0; i < count; ++i) keys[i] = key_of_row(start + i);
    int* numbers = codes.begin() + start;
    numbering.number(keys, count, numbers);
    for (int i = 0; i < count; ++i) {
      if (++numbers[i] > count_of(first)) first.push_back(static_cast<int>(start) + i + 1);
    }
  }
  return Rcpp::List::create(Rcpp::_["codes"] = codes, Rcpp::_["first"] = first);
}

// Ids and factors mostly span no more values than there are rows, so a table can stand in for the
// hash. `NULL` if these do not.
SEXP number_in_table(Column column, Index rows) {
  const auto value = [&](Index row) { return Index{column.integers[column.place(row)]}; };
  Index least = INT_MAX;
  Index most = INT_MIN;
  for (Index row = 0; row < rows; ++row) {
    least = std::min(least, value(row));
    most = std::max(most, value(row));
  }
  if (rows == 0 || most - least > rows) return R_NilValue;
  Rcpp::IntegerVector codes = Rcpp::no_init(rows);
  int* out = codes.begin();
  std::vector<int> first;
  std::vector<int> table(most - least + 1);
  for (Index row = 0; row < rows; ++row) {
    int& number = table[value(row) - least];
    if (number == 0) {
      first.push_back(static_cast<int>(row) + 1);
      number = count_of(first);
    }
    out[row] = number;
  }
  return Rcpp::List::create(Rcpp::_["codes"] = codes, Rcpp::_["first"] = first);
}

}  // namespace

// The `codes` of the values, in order of appearance, and the `first` row of each. Text in another
// encoding is another value.
// [[Rcpp::export(rng = false)]]
Rcpp::List core_number(SEXP values) {
  const Index rows = Rf_xlength(values);
  if (TYPEOF(values) == STRSXP) {
    const SEXP* strings = STRING_PTR_RO(values);
    return number_rows(rows,
                       [&](Index row) { return reinterpret_cast<std::uintptr_t>(strings[row]); });
  }
  const Column column = as_view(values, rows);
  if (column.reals == nullptr) {
    const Rcpp::RObject numbered = number_in_table(column, rows);
    if (!numbered.isNULL()) return Rcpp::List(numbered);
    return number_rows(rows, [&](Index row) { return column.integers[column.place(row)]; });
  }
  return number_rows(rows, [&](Index row) {
    const double value = column[row];
    return key_of(!std::isnan(value) ? value : R_IsNA(value) != 0 ? NA_REAL : R_NaN);
  });
}

// The same for the pairs of two sets of codes.
// [[Rcpp::export(rng = false)]]
Rcpp::List core_number_pairs(const Rcpp::IntegerVector& outer, const Rcpp::IntegerVector& inner) {
  require_size(inner.size(), outer.size());
  return number_rows(outer.size(), [left = outer.begin(), right = inner.begin()](Index row) {
    return static_cast<Key>(left[row]) << 32 | static_cast<unsigned>(right[row]);
  });
}

// A column for each of `columns`, which runs through the probabilities within the groups.
// [[Rcpp::export(rng = false)]]
Rcpp::NumericMatrix core_quantiles(const Rcpp::List& columns, double rows, SEXP weights,
                                   SEXP groups, const std::vector<double>& probabilities,
                                   int threads) {
  const Columnset data = as_columnset(columns, rows, weights, groups);
  Rcpp::NumericMatrix out(data.groups.count * count_of(probabilities), count_of(data.columns));
  Workers workers = make_workers(threads);
  quantiles(data, probabilities, out.begin(), workers);
  return out;
}

// A column for each of `columns`, and a row for each group.
// [[Rcpp::export(rng = false)]]
Rcpp::NumericMatrix core_modes(const Rcpp::List& columns, double rows, SEXP weights, SEXP groups,
                               int threads) {
  const Columnset data = as_columnset(columns, rows, weights, groups);
  Rcpp::NumericMatrix out(data.groups.count, count_of(data.columns));
  Workers workers = make_workers(threads);
  modes(data, out.begin(), workers);
  return out;
}

// [[Rcpp::export(rng = false)]]
Rcpp::List core_dispersion(SEXP values, SEXP weights) {
  const Index rows = Rf_xlength(values);
  const Dispersion found = dispersion(as_view(values, rows), as_column(weights, rows), rows);
  using Rcpp::_;
  return Rcpp::List::create(_["count"] = found.count, _["weight"] = found.weight,
                            _["total"] = found.total, _["squares"] = found.squares,
                            _["range"] = Rcpp::NumericVector::create(found.least, found.most));
}
