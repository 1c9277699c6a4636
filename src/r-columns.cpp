// Scans of whole columns that would cost R a temporary copy of each.
#include <algorithm>
#include <cmath>

#include "r-bridge.h"

using namespace marginsfast;

namespace {

template <class Test>
bool all_values(SEXP values, const Test& test) {
  const Index size = Rf_xlength(values);
  const Column column = as_column(values, size);
  return column.reals != nullptr ? std::all_of(column.reals, column.reals + size, test)
                                 : std::all_of(column.integers, column.integers + size, test);
}

bool is_number(SEXP values) {
  return TYPEOF(values) == REALSXP || TYPEOF(values) == INTSXP || TYPEOF(values) == LGLSXP;
}

bool is_finite(Column column, Index size) {
  if (column.integers != nullptr)
    return std::find(column.integers, column.integers + size, NA_INTEGER) == column.integers + size;
  // Zero times a value is zero unless the value is missing or infinite.
  static const std::vector<double> zeros(kBlockRows);
  Index first = 0;
  for (; first + kBlockRows <= size; first += kBlockRows) {
    if (dot(column.reals + first, zeros.data(), kBlockRows) != 0) return false;
  }
  return std::all_of(column.reals + first, column.reals + size,
                     [](double value) { return std::isfinite(value); });
}

// Reorders the values.
double median(std::vector<double>& values) {
  if (values.empty()) return NA_REAL;
  const auto middle = values.begin() + count_of(values) / 2;
  std::nth_element(values.begin(), middle, values.end());
  return values.size() % 2 == 1 ? *middle
                                : (*middle + *std::max_element(values.begin(), middle)) / 2;
}

}  // namespace

// Whether each column is free of missing and infinite values.
// [[Rcpp::export(rng = false)]]
Rcpp::LogicalVector core_is_finite(const Rcpp::List& columns, int threads = 1) {
  Rcpp::LogicalVector finite(columns.size());
  std::vector<Column> numbers(columns.size());
  std::vector<Index> sizes(columns.size());
  for (int k = 0; k < columns.size(); ++k) {
    SEXP values = columns[k];
    sizes[k] = Rf_xlength(values);
    if (is_number(values)) numbers[k] = as_column(values, sizes[k]);
    if (TYPEOF(values) == STRSXP) {
      const SEXP* strings = STRING_PTR_RO(values);
      finite[k] =
          static_cast<int>(std::find(strings, strings + sizes[k], NA_STRING) == strings + sizes[k]);
    }
  }
  int* out = finite.begin();
  make_workers(threads).run(columns.size(), [&]() -> Workers::Task {
    return [&](Index k) {
      if (numbers[k]) out[k] = static_cast<int>(is_finite(numbers[k], sizes[k]));
    };
  });
  return finite;
}

// Whether each column is a plain vector of numbers, with no class and no dimensions.
// [[Rcpp::export(rng = false)]]
Rcpp::LogicalVector core_is_bare(const Rcpp::List& columns) {
  Rcpp::LogicalVector bare(columns.size());
  for (int k = 0; k < columns.size(); ++k) {
    SEXP values = columns[k];
    const bool number = TYPEOF(values) == REALSXP || TYPEOF(values) == INTSXP;
    bare[k] = static_cast<int>(number && Rf_isObject(values) == 0 && Rf_isArray(values) == 0);
  }
  return bare;
}

// Whether each column has a label, or labels for its values.
// [[Rcpp::export(rng = false)]]
Rcpp::LogicalVector core_is_labelled(const Rcpp::List& columns) {
  Rcpp::LogicalVector labelled(columns.size());
  for (const char* name : {"label", "labels"}) {
    SEXP symbol = Rf_install(name);
    for (int k = 0; k < columns.size(); ++k)
      labelled[k] |= static_cast<int>(Rf_getAttrib(columns[k], symbol) != R_NilValue);
  }
  return labelled;
}

// Whether each column holds nothing but 0 and 1.
// [[Rcpp::export(rng = false)]]
Rcpp::LogicalVector core_is_binary(const Rcpp::List& columns) {
  Rcpp::LogicalVector binary(columns.size());
  for (int k = 0; k < columns.size(); ++k) {
    // The product is zero at 0 and 1 alone, and needs no branch that depends on which.
    binary[k] = static_cast<int>(is_number(columns[k]) &&
                                 all_values(columns[k], [](double x) { return x * (x - 1) == 0; }));
  }
  return binary;
}

// [[Rcpp::export(rng = false)]]
bool core_is_whole(SEXP values) {
  return TYPEOF(values) != REALSXP || all_values(values, [](double x) {
           return std::abs(x - std::rint(x)) <= 1e-9 * std::abs(x);
         });
}

// Whether `values` equal `reference` but for rounding, given the size of each value and its
// neighbours.
// [[Rcpp::export(rng = false)]]
bool core_agree(SEXP values, SEXP reference) {
  const Index size = Rf_xlength(reference);
  if (!is_number(values) || !is_number(reference) || Rf_xlength(values) != size) return false;
  const Column found = as_column(values, size);
  const Column expected = as_column(reference, size);
  for (Index first = 0; first < size; first += kBlockRows) {
    const Index end = std::min(size, first + kBlockRows);
    double largest = 0;
    for (Index i = first; i < end; ++i) largest = std::max(largest, std::abs(expected[i]));
    for (Index i = first; i < end; ++i) {
      if (!(std::abs(found[i] - expected[i]) <=
            1e-8 * std::abs(expected[i]) + 1e-10 * largest + 1e-300))
        return false;
    }
  }
  return true;
}

// The median of each column within each group, as a matrix with a row for each group.
// [[Rcpp::export(rng = false)]]
Rcpp::NumericMatrix core_medians(const Rcpp::List& columns, double rows, SEXP groups, int threads) {
  const auto size = static_cast<Index>(rows);
  const Groups grouping = as_groups(groups, size);
  std::vector<Column> numbers;
  for (SEXP values : columns) numbers.push_back(as_column(values, size));
  Rcpp::NumericMatrix medians(grouping.count, count_of(numbers));
  double* out = medians.begin();
  make_workers(threads).run(count_of(numbers), [&]() -> Workers::Task {
    return [&, members = std::vector<std::vector<double>>(grouping.count)](Index k) mutable {
      for (auto& values : members) values.clear();
      for (Index i = 0; i < size; ++i)
        members[grouping.codes != nullptr ? grouping.codes[i] - 1 : 0].push_back(numbers[k][i]);
      std::transform(members.begin(), members.end(), out + k * grouping.count, median);
    };
  });
  return medians;
}

// Evaluates a basis of piecewise polynomials, which are continuous from the right. `coefficients`
// runs through the powers of x - origin, then the basis functions, then the pieces.
// [[Rcpp::export(rng = false)]]
Rcpp::NumericMatrix core_piecewise(const Rcpp::NumericVector& x, const Rcpp::NumericVector& breaks,
                                   const Rcpp::NumericVector& origins,
                                   const Rcpp::NumericVector& coefficients, int powers) {
  require_size(origins.size(), breaks.size() + 1);
  const Index functions = coefficients.size() / (origins.size() * std::max(powers, 1));
  const Index rows = x.size();
  Rcpp::NumericMatrix out = Rcpp::no_init(static_cast<int>(rows), static_cast<int>(functions));
  const double* input = x.begin();
  double* output = out.begin();
  const std::vector<double> ends(breaks.begin(), breaks.end());
  for (Index i = 0; i < rows; ++i) {
    Index piece = 0;
    for (const double end : ends) piece += static_cast<Index>(input[i] >= end);
    const double distance = input[i] - origins.begin()[piece];
    const double* polynomial = coefficients.begin() + piece * functions * powers;
    for (Index k = 0; k < functions; ++k, polynomial += powers) {
      double value = 0;
      for (int power = powers - 1; power >= 0; --power)
        value = value * distance + polynomial[power];
      output[i + rows * k] = value;
    }
  }
  return out;
}
