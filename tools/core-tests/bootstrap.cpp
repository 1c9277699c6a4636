// The whole core at work on two threads: a bootstrap of a logit on one dummy, whose coefficients
// are log odds that can be counted.
#include "bootstrap.h"

#include "expect.h"

using namespace marginsfast;

namespace {

// tests/testthat/test-core-draws.R pins the same draws through R.
void test_pinned_resamples() {
  const std::vector<double> shares{0.5, 0.1, 0.9, 0.3, 0.25};
  const std::vector<double> weights{4, 30, 500, 6e4, 7e9};
  std::vector<double> times(5), outcome(5);
  Resampling scheme;
  scheme.rows = 5;
  scheme.outcome = {shares.data(), nullptr};
  scheme.seeds = {4000000000};
  draw_resample(scheme, times.data(), outcome.data());
  expect(times == std::vector<double>{2, 0, 2, 0, 1}, "The pinned rows");

  scheme.weights = {weights.data(), nullptr};
  scheme.frequencies = scheme.trials = true;
  draw_resample(scheme, times.data(), outcome.data());
  const std::int64_t units[] = {4, 37, 464, 60170, 6999999859};
  const std::int64_t successes[] = {1, 1, 409, 17993, 1750006621};
  for (int i = 0; i < 5; ++i) {
    expect(std::llround(times[i] * weights[i]) == units[i], "The pinned units");
    expect(std::llround(times[i] * weights[i] * outcome[i]) == successes[i], "Their successes");
  }
}

void test_refits() {
  constexpr int kRows = 3001;
  std::vector<double> dummy(kRows), outcome(kRows), times(kRows);
  for (int i = 0; i < kRows; ++i) {
    dummy[i] = i % 2;
    outcome[i] = i % 7 < 2 + i % 2 ? 1 : 0;
  }
  Variable variable;
  variable.values.columns.push_back({{dummy.data(), nullptr}, false});
  const Design design({variable}, {Term{}, Term{{0, false}}}, {}, kRows);
  Resampling scheme;
  scheme.rows = kRows;
  scheme.outcome = {outcome.data(), nullptr};
  scheme.seeds = {1, 2, 3, 4, 5, 6};
  const double start[2] = {};
  FitControl control;
  control.tolerance = 1e-16;
  control.most_iterations = 50;
  control.start = start;
  Workers workers(2, [] {});
  Matrix coefficients(2, count_of(scheme.seeds));
  const auto statuses = bootstrap_coefficients(design, {0, 1}, {LinkKind::kLogit, 1}, control,
                                               scheme, coefficients.data(), workers);
  for (int k = 0; k < count_of(statuses); ++k) {
    Resampling one = scheme;
    one.seeds = {scheme.seeds[k]};
    std::vector<double> drawn(kRows);
    draw_resample(one, times.data(), drawn.data());
    long double counts[2][2] = {};
    for (int i = 0; i < kRows; ++i) counts[i % 2][drawn[i] == 1 ? 1 : 0] += times[i];
    const long double base = std::log(counts[0][1] / counts[0][0]);
    expect(statuses[k] == FitStatus::kConverged, "A refit converges");
    expect_close(coefficients(0, k), base, 1e-10, "The intercept");
    expect_close(coefficients(1, k), std::log(counts[1][1] / counts[1][0]) - base, 1e-10,
                 "The log odds ratio");
  }
}

}  // namespace

int main() {
  test_pinned_resamples();
  test_refits();
  return report("Bootstrap");
}
