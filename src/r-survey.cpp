// What a first look at a chunk finds: a fingerprint of its values, and the rows that tell its kind.
#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <cstring>
#include <unordered_map>

#include "r-bridge.h"

using namespace marginsfast;

namespace {

std::uint64_t bits_of(double value) {
  std::uint64_t bits = 0;
  std::memcpy(&bits, &value, sizeof bits);
  return bits;
}

// Every bit of the result depends on every bit of the input.
std::uint64_t scramble(std::uint64_t bits) {
  constexpr std::uint64_t kOdd = 0x9e3779b97f4a7c15;
  bits = (bits ^ (bits >> 32)) * kOdd;
  bits = (bits ^ (bits >> 29)) * kOdd;
  return bits ^ (bits >> 32);
}

// Remembers the last key that fell in each of a few places, which spares most look-ups.
template <class Value>
class RecentKeys {
 public:
  struct Entry {
    std::uint64_t key = 0;
    bool used = false;
    Value value{};
  };

  // Calls `find` only if the key is not among the recent ones.
  template <class Find>
  Value get(std::uint64_t key, const Find& find) {
    Entry& entry = entries_[scramble(key) % entries_.size()];
    if (!entry.used || entry.key != key) entry = {key, true, find()};
    return entry.value;
  }

 private:
  std::array<Entry, 2048> entries_;
};

struct Telling {
  std::vector<Index> rows;
  bool many = false;
};

// The first row of each value within each class. If there are over `most` values, just `few` rows.
Telling first_rows(Column column, Column classes, Index rows, int most, int few) {
  Telling telling;
  std::unordered_map<std::uint64_t, std::uint64_t> classes_of;
  RecentKeys<std::uint64_t*> recent;
  for (Index i = 0; i < rows && count_of(classes_of) <= most; ++i) {
    const std::uint64_t key = bits_of(column[i]);
    std::uint64_t& seen = *recent.get(key, [&] { return &classes_of[key]; });
    const std::uint64_t kind = std::uint64_t{1} << (classes.integers[i] & 63);
    if ((seen & kind) == 0) telling.rows.push_back(i);
    seen |= kind;
  }
  telling.many = count_of(classes_of) > most;
  if (!telling.many) return telling;
  classes_of.clear();
  std::vector<Index> distinct;
  for (const Index row : telling.rows) {
    if (count_of(distinct) < few && classes_of.emplace(bits_of(column[row]), 0).second)
      distinct.push_back(row);
  }
  return {distinct, true};
}

// The rows of the least and the greatest value, of the first missing one, and of the first
// fraction.
void add_odd_rows(Column column, Index rows, std::vector<Index>& found) {
  constexpr int kRun = 256;
  double least = HUGE_VAL;
  double greatest = -HUGE_VAL;
  std::array<Index, 4> odd{-1, -1, -1, -1};
  for (Index i = 0; i < rows; ++i) {
    // Few runs of rows hold a new extreme.
    while (column.reals != nullptr && i % kRun == 0 && i + kRun < rows &&
           kernels().all_within(column.reals + i, least, greatest, kRun))
      i += kRun;
    const double value = column[i];
    if (value >= least && value <= greatest) continue;
    const bool missing = column.reals != nullptr ? std::isnan(value) : value == NA_INTEGER;
    if (missing && odd[2] < 0) odd[2] = i;
    if (missing) continue;
    if (value < least) odd[0] = i;
    if (value > greatest) odd[1] = i;
    least = std::min(least, value);
    greatest = std::max(greatest, value);
  }
  for (Index i = 0; column.reals != nullptr && i < rows && odd[3] < 0; ++i) {
    if (std::abs(column[i] - std::floor(column[i])) > 0) odd[3] = i;
  }
  std::copy_if(odd.begin(), odd.end(), std::back_inserter(found), [](Index i) { return i >= 0; });
}

// A number for each string that depends on its bytes alone.
Rcpp::NumericVector text_codes(SEXP text) {
  Rcpp::NumericVector codes = Rcpp::no_init(Rf_xlength(text));
  const SEXP* strings = STRING_PTR_RO(text);
  RecentKeys<double> recent;
  double* out = codes.begin();
  for (Index i = 0, size = codes.size(); i < size; ++i) {
    out[i] = recent.get(reinterpret_cast<std::uintptr_t>(strings[i]), [&] {
      std::uint64_t hash = 1;
      for (const char* byte = CHAR(strings[i]); *byte != 0; ++byte)
        hash = scramble(hash + static_cast<unsigned char>(*byte));
      return strings[i] == NA_STRING ? NA_REAL : static_cast<double>(hash >> 11);
    });
  }
  return codes;
}

// Those of a factor's labels, since its levels may differ from one chunk to the next.
Rcpp::NumericVector label_codes(const Rcpp::IntegerVector& factor) {
  const Rcpp::NumericVector levels = text_codes(Rcpp::CharacterVector(factor.attr("levels")));
  Rcpp::NumericVector codes = Rcpp::no_init(factor.size());
  const auto code_of = [known = levels.begin(), count = levels.size()](int level) {
    return level >= 1 && level <= count ? known[level - 1] : NA_REAL;
  };
  std::transform(factor.begin(), factor.end(), codes.begin(), code_of);
  return codes;
}

// Columns of any kind as numbers.
struct Numbers {
  Numbers(const Rcpp::List& columns, Index rows) : held(columns.size()) {
    for (int k = 0; k < columns.size(); ++k) {
      held[k] = columns[k];
      if (TYPEOF(columns[k]) == STRSXP) held[k] = text_codes(columns[k]);
      if (Rf_isFactor(columns[k]) != 0) held[k] = label_codes(columns[k]);
      views.push_back(as_column(held[k], rows));
    }
  }
  Rcpp::List held;
  std::vector<Column> views;
};

}  // namespace

// Sums that change if any row does. They are exact, so they depend neither on the order of the rows
// nor on how these are split into chunks.
// [[Rcpp::export(rng = false)]]
Rcpp::NumericVector core_fingerprint(const Rcpp::List& columns, double rows, int threads) {
  constexpr int kSums = 3;
  constexpr int kBits = 16;
  const Pass pass{static_cast<Index>(rows), 10.0 + 4.0 * count_of(columns), kSums};
  const Numbers numbers(columns, pass.rows);
  Workers workers = make_workers(threads);
  const AlignedVector sums = run_pass(pass, workers, [&]() -> Visitor {
    return [&, buffers = std::make_shared<Buffers>(2)](Span span, double* totals) {
      double* hashes = (*buffers)[0];
      kernels().fill(0, span.padded(), hashes);
      for (const Column column : numbers.views) {
        const bool in_place = column.reals != nullptr && span.count == span.padded();
        if (!in_place) read_values(column, span, (*buffers)[1]);
        kernels().add_bits(in_place ? column.reals + span.first : (*buffers)[1], span.padded(),
                           hashes);
      }
      std::array<std::uint64_t, kSums> parts{};
      for (int i = 0; i < span.count; ++i) {
        const std::uint64_t hash = scramble(bits_of(hashes[i]));
        for (int k = 0; k < kSums; ++k) parts[k] += (hash >> (kBits * k)) % (1 << kBits);
      }
      for (int k = 0; k < kSums; ++k) totals[k] += static_cast<double>(parts[k]);
    };
  });
  return {sums.begin(), sums.end()};
}

// The `rows` that show each column's values, crossed with whole numbers in `classes`. A column with
// more values than its entry in `most` has `many`, and shows only its ends and up to `few` others.
// [[Rcpp::export(rng = false)]]
Rcpp::List core_telling_rows(const Rcpp::List& columns, const Rcpp::IntegerVector& classes,
                             const std::vector<int>& most, int few, int threads) {
  const Index rows = classes.size();
  const Numbers numbers(columns, rows);
  const std::vector<Column>& views = numbers.views;
  const Column kinds = as_column(classes, rows);
  require_size(count_of(most), count_of(views));
  std::vector<Telling> found(views.size());
  make_workers(threads).run(count_of(views), [&]() -> Workers::Task {
    return [&](Index k) {
      found[k] = first_rows(views[k], kinds, rows, most[k], few);
      if (found[k].many) add_odd_rows(views[k], rows, found[k].rows);
    };
  });
  std::vector<Index> all;
  std::vector<bool> many;
  for (const Telling& telling : found) {
    for (const Index row : telling.rows) all.push_back(row + 1);
    many.push_back(telling.many);
  }
  std::sort(all.begin(), all.end());
  return Rcpp::List::create(
      Rcpp::_["rows"] = Rcpp::IntegerVector(all.begin(), std::unique(all.begin(), all.end())),
      Rcpp::_["many"] = many);
}
