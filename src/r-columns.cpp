// Scans of whole columns that would cost R a temporary copy of each.
#include <algorithm>
#include <cmath>
#include <numeric>

#include "r-bridge.h"

using namespace marginsfast;

namespace {

// Counts the values that pass, until there are `enough`. The compiler turns the runs of fixed
// length into vector code.
template <class Test>
Index count_values(SEXP values, Index enough, const Test& test) {
  constexpr int kRun = 256;
  const Index size = Rf_xlength(values);
  const Column column = as_view(values, size);
  const auto count_in = [&](const auto* numbers) {
    Index count = 0;
    Index row = 0;
    for (; column.rows == nullptr && row + kRun <= size && count < enough; row += kRun) {
      int passed = 0;
      for (int i = 0; i < kRun; ++i) passed += test(numbers[row + i]) ? 1 : 0;
      count += passed;
    }
    for (; row < size && count < enough; ++row) count += test(numbers[column.place(row)]) ? 1 : 0;
    return count;
  };
  return column.reals != nullptr ? count_in(column.reals) : count_in(column.integers);
}

bool is_number(SEXP values) {
  return TYPEOF(values) == REALSXP || TYPEOF(values) == INTSXP || TYPEOF(values) == LGLSXP;
}

// Looks at all that lies between the rows too, which is faster than picking them out.
bool is_surely_finite(Column column, Span span) {
  const Index first = column.place(span.first);
  const Index end = column.place(span.first + span.count - 1) + 1;
  if (column.integers != nullptr)
    return std::find(column.integers + first, column.integers + end, NA_INTEGER) ==
           column.integers + end;
  // Zero times a value is zero unless the value is missing or infinite.
  static const std::vector<double> zeros(Index{8} * kBlockRows);
  const Index whole = std::min<Index>((end - first) / kMostLanes * kMostLanes, count_of(zeros));
  return dot(column.reals + first, zeros.data(), static_cast<int>(whole)) == 0 &&
         std::all_of(column.reals + first + whole, column.reals + end,
                     [](double value) { return std::isfinite(value); });
}

bool is_finite(Column column, Index size) {
  for (Index first = 0; first < size; first += kBlockRows) {
    const Span span = block_from(first, size);
    if (is_surely_finite(column, span)) continue;
    double values[kBlockRows];
    read_values(column, span, values);
    const auto usable = [&](double value) {
      return column.integers != nullptr ? value != NA_INTEGER : std::isfinite(value);
    };
    if (!std::all_of(values, values + span.count, usable)) return false;
  }
  return true;
}

bool is_binary(SEXP numbers) {
  const Index size = Rf_xlength(numbers);
  const Column column = as_view(numbers, size);
  for (Index first = 0; first < size; first += kBlockRows) {
    const Span span = block_from(first, size);
    double values[kBlockRows];
    read_values(column, span, values);
    if (!kernels().all_within(values, 0, 1, span.padded()) ||
        kernels().least_positive(values, span.padded()) < 1)
      return false;
  }
  return true;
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
    if (is_number(values)) numbers[k] = as_view(values, sizes[k]);
    if (TYPEOF(values) == STRSXP) {
      const SEXP* strings = STRING_PTR_RO(values);
      finite[k] =
          static_cast<int>(std::find(strings, strings + sizes[k], NA_STRING) == strings + sizes[k]);
    }
  }
  int* out = finite.begin();
  // Starting a thread takes as long as scanning this many values.
  constexpr Index kWorthSharing = 200000;
  const bool large = std::accumulate(sizes.begin(), sizes.end(), Index{0}) > kWorthSharing;
  make_workers(large ? threads : 1).run(columns.size(), [&]() -> Workers::Task {
    return [&](Index k) {
      if (numbers[k]) out[k] = static_cast<int>(is_finite(numbers[k], sizes[k]));
    };
  });
  return finite;
}

// The rows in which no column is missing, which are `kept`, and the others, which are `omitted`.
// [[Rcpp::export(rng = false)]]
Rcpp::List core_complete_rows(const Rcpp::List& columns, int rows, int threads) {
  std::vector<char> missing(rows);
  std::vector<Column> numbers;
  for (SEXP values : columns) {
    const Index size = Rf_xlength(values);
    if (rows == 0 || size % rows != 0) throw std::length_error("expected whole columns");
    const SEXP* strings = TYPEOF(values) == STRSXP ? STRING_PTR_RO(values) : nullptr;
    for (Index first = 0; first < size; first += rows) {
      if (strings == nullptr) numbers.push_back(as_view(values, size).from(first));
      for (int i = 0; strings != nullptr && i < rows; ++i) {
        if (strings[first + i] == NA_STRING) missing[i] = 1;
      }
    }
  }
  Workers workers = make_workers(threads);
  run_pass({rows, 4.0 * count_of(numbers)}, workers, [&]() -> Visitor {
    return [&](Span span, double* /*totals*/) {
      double values[kBlockRows];
      char* marks = &missing[span.first];
      for (const Column column : numbers) {
        read_values(column, span, values);
        const double code = column.integers != nullptr ? NA_INTEGER : NA_REAL;
        for (int i = 0; i < span.count; ++i) {
          if (std::isnan(values[i]) || values[i] == code) marks[i] = 1;
        }
      }
    };
  });
  const Index count = std::count(missing.begin(), missing.end(), 1);
  Rcpp::IntegerVector kept = Rcpp::no_init(rows - count);
  Rcpp::IntegerVector omitted = Rcpp::no_init(count);
  int* next_kept = kept.begin();
  int* next_omitted = omitted.begin();
  for (int i = 0; i < rows; ++i) *(missing[i] != 0 ? next_omitted++ : next_kept++) = i + 1;
  return Rcpp::List::create(Rcpp::_["kept"] = kept, Rcpp::_["omitted"] = omitted);
}

// Copies of the columns, which edits in place cannot reach.
// [[Rcpp::export(rng = false)]]
Rcpp::List core_copy_columns(const Rcpp::List& columns, int threads) {
  struct Piece {
    const char* from;
    char* to;
    Index bytes;
  };
  std::vector<Piece> pieces;
  Rcpp::List copies(columns.size());
  for (int k = 0; k < columns.size(); ++k) {
    SEXP values = columns[k];
    if (!is_number(values)) {
      copies[k] = Rf_shallow_duplicate(values);
      continue;
    }
    SEXP copy = copies[k] = Rf_allocVector(TYPEOF(values), Rf_xlength(values));
    DUPLICATE_ATTRIB(copy, values);
    const bool real = TYPEOF(values) == REALSXP;
    void* to = real ? static_cast<void*>(REAL(copy)) : INTEGER(copy);
    pieces.push_back(
        {static_cast<const char*>(DATAPTR_RO(values)), static_cast<char*>(to),
         Rf_xlength(values) * static_cast<Index>(real ? sizeof(double) : sizeof(int))});
  }
  make_workers(threads).run(count_of(pieces), [&]() -> Workers::Task {
    return [&](Index k) {
      expect_writes(pieces[k].to, pieces[k].bytes);
      std::copy_n(pieces[k].from, pieces[k].bytes, pieces[k].to);
    };
  });
  copies.names() = Rf_duplicate(columns.names());
  return copies;
}

// [[Rcpp::export(rng = false)]]
Rcpp::LogicalVector core_is_bare(const Rcpp::List& columns) {
  Rcpp::LogicalVector bare(columns.size());
  for (int k = 0; k < columns.size(); ++k) bare[k] = static_cast<int>(is_bare(columns[k]));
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
  for (int k = 0; k < columns.size(); ++k)
    binary[k] = static_cast<int>(is_number(columns[k]) && is_binary(columns[k]));
  return binary;
}

// [[Rcpp::export(rng = false)]]
bool core_is_whole(SEXP values) {
  const auto broken = [](double x) {
    return x != std::rint(x) && !(std::abs(x - std::rint(x)) <= 1e-9 * std::abs(x));
  };
  return TYPEOF(values) != REALSXP || count_values(values, 1, broken) == 0;
}

// [[Rcpp::export(rng = false)]]
int core_count_positive(SEXP values) {
  return static_cast<int>(count_values(values, Rf_xlength(values), [](auto x) { return x > 0; }));
}

// Whether `values` equal `reference` but for rounding, given the size of each value and its
// neighbours.
// [[Rcpp::export(rng = false)]]
bool core_agree(SEXP values, SEXP reference) {
  const Index size = Rf_xlength(reference);
  if (!is_number(values) || !is_number(reference) || Rf_xlength(values) != size) return false;
  const Column found = as_view(values, size);
  const Column expected = as_view(reference, size);
  for (Index first = 0; first < size; first += kBlockRows) {
    const Span span = block_from(first, size);
    Eigen::Array<double, Eigen::Dynamic, 1, 0, kBlockRows> ours(span.padded());
    decltype(ours) theirs(span.padded());
    read_values(found, span, ours.data());
    read_values(expected, span, theirs.data());
    const double slack = 1e-10 * theirs.abs().maxCoeff() + 1e-300;
    ours = (ours - theirs).abs() - 1e-8 * theirs.abs();
    if (!kernels().all_within(ours.data(), -HUGE_VAL, slack, span.padded())) return false;
  }
  return true;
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
  expect_writes(output, rows * functions * Index{sizeof(double)});
  const std::vector<double> ends(breaks.begin(), breaks.end());
  const auto evaluate = [&](auto terms) {
    for (Index i = 0; i < rows; ++i) {
      Index piece = 0;
      for (const double end : ends) piece += static_cast<Index>(input[i] >= end);
      const double distance = input[i] - origins.begin()[piece];
      const double* polynomial = coefficients.begin() + piece * functions * terms;
      for (Index k = 0; k < functions; ++k, polynomial += terms) {
        double value = 0;
#pragma GCC unroll 4
        for (int power = terms - 1; power >= 0; --power)
          value = value * distance + polynomial[power];
        output[i + rows * k] = value;
      }
    }
  };
  // Nearly all splines are cubic, and a loop of known length is twice as fast.
  powers == 4 ? evaluate(std::integral_constant<int, 4>()) : evaluate(powers);
  return out;
}
