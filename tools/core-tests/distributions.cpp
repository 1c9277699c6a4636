// The draws against their exact distributions, by Pearson's statistic.
#include <algorithm>
#include <vector>

#include "draws.h"
#include "expect.h"

using namespace marginsfast;

namespace {

constexpr int kDraws = 2000000;

// `chances` covers the values from `first` on, outside which no draw may fall.
template <class Draw>
void expect_distribution(const std::string& what, std::int64_t first,
                         const std::vector<long double>& chances, Draw draw) {
  static Engine engine(1);
  std::vector<int> counts(chances.size());
  for (int k = 0; k < kDraws; ++k) ++counts.at(draw(engine) - first);

  // Neighbours are pooled until a cell expects enough draws. The last cell takes what is left.
  constexpr int kLeastExpected = 50;
  long double statistic = 0, observed = 0, expected = 0, left = kDraws;
  int cells = 0;
  for (std::size_t k = 0; k < counts.size(); ++k) {
    observed += counts[k];
    expected += kDraws * chances[k];
    left -= kDraws * chances[k];
    if (k + 1 < counts.size() && std::min(expected, left) < kLeastExpected) continue;
    statistic += (observed - expected) * (observed - expected) / expected;
    observed = expected = 0;
    ++cells;
  }
  // The cube root of a chi-squared over its degrees of freedom is close to normal.
  const long double variance = 2.0L / (9 * (cells - 1));
  const long double z = (std::cbrt(statistic / (cells - 1)) - 1 + variance) / std::sqrt(variance);
  expect(z < 4, what + " has z = " + std::to_string(z));
}

void test_binomial(std::int64_t trials, double chance) {
  const long double n = trials;
  const long double p = chance;
  const long double reach = 8 * std::sqrt(n * p * (1 - p)) + 12;
  const std::int64_t first = std::max<std::int64_t>(0, std::llround(n * p - reach));
  const std::int64_t last = std::min<std::int64_t>(trials, std::llround(n * p + reach));
  std::vector<long double> chances;
  for (std::int64_t k = first; k <= last; ++k) {
    chances.push_back(std::exp(std::lgamma(n + 1) - std::lgamma(k + 1.0L) - std::lgamma(n - k + 1) +
                               k * std::log(p) + (n - k) * std::log1p(-p)));
  }
  expect_distribution("Binomial of " + std::to_string(trials) + " at " + std::to_string(chance),
                      first, chances,
                      [&](Engine& engine) { return draw_binomial(trials, chance, engine); });
}

}  // namespace

int main() {
  for (const int count : {2, 3, 1000}) {
    expect_distribution(
        "Uniform below " + std::to_string(count), 0, std::vector<long double>(count, 1.0L / count),
        [&](Engine& engine) { return static_cast<std::int64_t>(draw_below(count, engine)); });
  }
  // Both methods, on each side of the mean at which they change over, and both sides of a half.
  for (const std::int64_t trials : {1, 5, 96, 97, 250, 10000}) {
    for (const double chance : {0.002, 0.2, 0.5, 0.77}) test_binomial(trials, chance);
  }
  for (const double mean : {0.5, 47.9, 48.1, 3e3, 1e7}) test_binomial(1e11, mean / 1e11);
  test_binomial(4e9, 0.6);

  Engine engine(1);
  expect(draw_below(1, engine) == 0, "One value to draw from");
  expect(draw_binomial(0, 0.5, engine) == 0, "No trials");
  for (const double chance : {-0.1, 0.0, std::nan("")})
    expect(draw_binomial(9, chance, engine) == 0, "No chance");
  for (const double chance : {1.0, 1.1, HUGE_VAL})
    expect(draw_binomial(9, chance, engine) == 9, "Certainty");
  return report("Distributions");
}
