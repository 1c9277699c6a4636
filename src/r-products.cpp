// Finds columns that are powers or products of others, such as a ready-made `exper * exper`.
//
// Trying every triple would be cubic in the columns. Instead each column gets a signature: the
// ratio of its values in some rows to its values in others. A product's signature is the product of
// its factors', so one walk along the sorted signatures finds the few pairs that are worth
// checking.
#include <algorithm>
#include <cmath>
#include <utility>
#include <vector>

#include "r-bridge.h"

using namespace marginsfast;

namespace {

constexpr Index kSpots = 1024;  // Rows looked at before a relation is checked in all of them.
constexpr Index kSignatureRows = 8;
constexpr int kHighestPower = 4;
constexpr int kMostTries = 100;  // Dummies share one signature, so tries need a limit.

struct Series {
  Column column;
  int position;
  double base;  // 1 for a factor with two levels, which counts as a dummy.
  double operator[](Index row) const { return column[row] - base; }
};

using Factors = std::vector<const Series*>;
using Signatures = std::vector<std::pair<double, const Series*>>;

Index spot_stride(Index rows) { return (rows / kSpots) | 1; }

// Whether `result` is a multiple of the product in every `stride`th row, to single precision.
bool is_multiple(const Series& result, const Factors& factors, Index rows, Index stride) {
  double scale = 0;
  for (Index i = 0; i < rows; i += stride) {
    double product = 1;
    for (const Series* factor : factors) product *= (*factor)[i];
    if (scale == 0 && product != 0) {
      scale = result[i] / product;
      if (scale == 0) return false;
    }
    if (!(std::abs(result[i] - scale * product) <= 1e-6 * std::abs(result[i]))) return false;
  }
  return true;
}

// A multiple of a single factor is collinear with it, which is another matter.
bool is_product(const Series& result, const Factors& factors, Index rows) {
  return is_multiple(result, factors, rows, spot_stride(rows)) &&
         std::none_of(factors.begin(), factors.end(),
                      [&](const Series* one) { return is_multiple(result, {one}, rows, 1); }) &&
         is_multiple(result, factors, rows, 1);
}

// An even number of rows in which the variable is not zero.
std::vector<Index> signature_rows(const Series& variable, Index rows) {
  std::vector<Index> found;
  for (Index i = 0; i < rows && count_of(found) < kSignatureRows; i += spot_stride(rows)) {
    if (variable[i] != 0) found.push_back(i);
  }
  found.resize(found.size() / 2 * 2);
  return found;
}

double signature(const Series& variable, const std::vector<Index>& rows) {
  double ratio = 1;
  for (Index r = 0; r < count_of(rows); r += 2) ratio *= variable[rows[r]] / variable[rows[r + 1]];
  return std::abs(ratio);
}

// A variable that is zero in one of the rows cannot be a factor, and is left out.
Signatures sorted_signatures(const std::vector<Series>& variables, const std::vector<Index>& rows) {
  Signatures signatures;
  for (const Series& variable : variables) {
    const double value = signature(variable, rows);
    if (std::isnormal(value)) signatures.emplace_back(value, &variable);
  }
  std::sort(signatures.begin(), signatures.end());
  return signatures;
}

Factors find_factors(const Series& result, double wanted, const Signatures& signatures,
                     Index rows) {
  const double low = wanted * (1 - 1e-5);
  const double high = wanted * (1 + 1e-5);
  int tried = 0;
  for (const auto& [value, base] : signatures) {
    double raised = value;
    for (int power = 2; power <= kHighestPower && base != &result; ++power) {
      raised *= value;
      if (raised < low || raised > high || ++tried > kMostTries) continue;
      Factors factors(power, base);
      if (is_product(result, factors, rows)) return factors;
    }
  }
  tried = 0;
  Index last = count_of(signatures) - 1;
  for (Index i = 0; i < last; ++i) {
    const auto& [value, first] = signatures[i];
    while (last > i && value * signatures[last].first > high) --last;
    for (Index j = last; j > i && value * signatures[j].first >= low; --j) {
      const Series* second = signatures[j].second;
      if (first == &result || second == &result) continue;
      if (++tried > kMostTries) return {};
      Factors factors{std::min(first, second), std::max(first, second)};
      if (is_product(result, factors, rows)) return factors;
    }
  }
  return {};
}

}  // namespace

// For each column, the positions of those that it is a multiple of the product of, or `NULL`.
// [[Rcpp::export(rng = false)]]
Rcpp::List core_products(const Rcpp::List& columns, double rows) {
  const auto size = static_cast<Index>(rows);
  std::vector<Series> variables;
  for (int k = 0; k < columns.size(); ++k) {
    SEXP values = columns[k];
    const bool factor = Rf_isFactor(values) != 0;
    if (factor ? Rf_nlevels(values) == 2 : Rf_isNumeric(values) != 0)
      variables.push_back({as_view(values, size), k + 1, factor ? 1.0 : 0.0});
  }
  Rcpp::List found(columns.size());
  std::vector<Index> signed_rows;
  Signatures signatures;
  for (const Series& result : variables) {
    const std::vector<Index> own_rows = signature_rows(result, size);
    if (own_rows.empty()) continue;
    if (own_rows != signed_rows) signatures = sorted_signatures(variables, own_rows);
    signed_rows = own_rows;
    std::vector<int> positions;
    for (const Series* factor : find_factors(result, signature(result, own_rows), signatures, size))
      positions.push_back(factor->position);
    if (!positions.empty()) found[result.position - 1] = positions;
  }
  return found;
}
