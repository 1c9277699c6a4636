// The kernels that apply a link, against the C library's functions in long double.
#include <vector>

#include "expect.h"
#include "targets.h"

using namespace marginsfast;

namespace {

using Real = long double;
using Numbers = std::vector<double>;

constexpr Real kPi = 3.14159265358979323846264338327950288L;
constexpr double kTolerance = 1e-13;

// The two tails, and the density with its first two derivatives.
struct Exact {
  Real success, failure, density, second, third;
  Real log_success() const { return success < 0.5 ? std::log(success) : std::log1p(-failure); }
  Real log_failure() const { return failure < 0.5 ? std::log(failure) : std::log1p(-success); }
};

Exact logit(Real x) {
  const Real p = 1 / (1 + std::exp(-x));
  const Real q = 1 / (1 + std::exp(x));
  return {p, q, p * q, p * q * (q - p), p * q * (p * p - 4 * p * q + q * q)};
}

Exact probit(Real x) {
  const Real density = std::exp(-x * x / 2) / std::sqrt(2 * kPi);
  const Real scaled = x / std::sqrt(Real{2});
  return {std::erfc(-scaled) / 2, std::erfc(scaled) / 2, density, -x * density,
          (x * x - 1) * density};
}

Exact cloglog(Real x) {
  const Real rate = std::exp(x);
  const Real density = std::exp(x - rate);
  return {-std::expm1(-rate), std::exp(-rate), density, density * (1 - rate),
          density * (1 - 3 * rate + rate * rate)};
}

Exact cauchit(Real x) {
  const Real base = 1 + x * x;
  return {std::atan2(Real{1}, -x) / kPi, std::atan2(Real{1}, x) / kPi, 1 / (kPi * base),
          -2 * x / (kPi * base * base), (6 * x * x - 2) / (kPi * base * base * base)};
}

struct Case {
  const char* name;
  LinkKind kind;
  Exact (*exact)(Real);
  double low, high;
};

constexpr Case kCases[] = {{"logit", LinkKind::kLogit, logit, -700, 700},
                           {"probit", LinkKind::kProbit, probit, -37, 37},
                           {"cloglog", LinkKind::kCloglog, cloglog, -700, 5},
                           {"cauchit", LinkKind::kCauchit, cauchit, -1e6, 1e6}};

constexpr int kRows = 1000;

Numbers grid(double low, double high) {
  Numbers x(kRows);
  for (int i = 0; i < kRows; ++i) x[i] = low + (high - low) * i / (kRows - 1);
  return x;
}

std::vector<Numbers> curve(const Kernels& target, Link link, bool logarithm, const Numbers& x) {
  std::vector<Numbers> out(4, Numbers(kRows));
  target.curve(link, logarithm, x.data(), kRows,
               {{out[0].data(), out[1].data(), out[2].data(), out[3].data()}});
  return out;
}

// A sum that crosses zero can only be accurate next to the size of its terms.
void expect_sum(double actual, std::initializer_list<Real> terms, const std::string& what) {
  Real sum = 0;
  Real size = 0;
  for (const Real term : terms) {
    sum += term;
    size += std::abs(term);
  }
  expect(std::abs(actual - sum) <= kTolerance * size, what);
}

void test_curve(const Kernels& target, const Case& link, const Numbers& x) {
  const auto plain = curve(target, {link.kind, 1}, false, x);
  const auto logged = curve(target, {link.kind, 1}, true, x);
  for (int i = 0; i < kRows; ++i) {
    const Exact at = link.exact(x[i]);
    const auto where = std::string(target.name) + " " + link.name + " at " + std::to_string(x[i]);
    expect_close(plain[0][i], at.success, kTolerance, where + ": mean");
    expect_close(plain[1][i], at.density, kTolerance, where + ": density");
    expect_sum(plain[2][i], {at.second, at.density, -at.density}, where + ": second");
    expect_sum(plain[3][i], {at.third, at.density, -at.density}, where + ": third");
    const Real hazard = at.density / at.success;
    const Real second = at.second / at.success;
    expect_close(logged[0][i], at.log_success(), kTolerance, where + ": log");
    expect_close(logged[1][i], hazard, kTolerance, where + ": hazard");
    expect_sum(logged[2][i], {second, -hazard * hazard, hazard, -hazard}, where + ": log's second");
    expect_sum(logged[3][i],
               {at.third / at.success, -3 * hazard * second, 2 * hazard * hazard * hazard, hazard,
                -hazard},
               where + ": log's third");
  }
}

void test_likelihood(const Kernels& target, const Case& link, const Numbers& x, Curvature kind) {
  const Numbers weight = grid(0.5, 3);
  Numbers outcome(kRows), value(kRows), score(kRows), curvature(kRows);
  for (int i = 0; i < kRows; ++i) outcome[i] = i % 3 / 2.0;
  const double total = target.likelihood({link.kind, 1}, kind,
                                         {x.data(), outcome.data(), weight.data(), nullptr,
                                          value.data(), score.data(), curvature.data()},
                                         kRows);
  Real exact_total = 0;
  for (int i = 0; i < kRows; ++i) {
    const Exact at = link.exact(x[i]);
    const auto where = std::string(target.name) + " " + link.name + " at " + std::to_string(x[i]);
    const Real yes = Real{weight[i]} * outcome[i];
    const Real no = weight[i] - yes;
    const Real up = at.density / at.success;
    const Real down = at.density / at.failure;
    const Real exact_value = yes * at.log_success() + no * at.log_failure();
    exact_total += exact_value;
    expect_close(value[i], exact_value, kTolerance, where + ": log-likelihood");
    expect_sum(score[i], {yes * up, -no * down}, where + ": score");
    if (kind == Curvature::kExpected) {
      expect_close(curvature[i], weight[i] * up * down, kTolerance, where + ": expected");
    } else {
      expect_sum(curvature[i],
                 {yes * up * up, -yes * at.second / at.success, no * down * down,
                  no * at.second / at.failure},
                 where + ": observed");
    }
  }
  expect_close(total, exact_total, kTolerance, std::string(link.name) + ": total");
}

void test_exponential(const Kernels& target) {
  Numbers x = grid(-708, 709);
  x[1] = std::nan("");
  x[2] = -HUGE_VAL;
  x[3] = HUGE_VAL;
  const Numbers mean = curve(target, {LinkKind::kLog, 1}, false, x)[0];
  const std::string name = std::string(target.name) + " exp";
  expect(std::isnan(mean[1]) && mean[2] == 0 && mean[3] == HUGE_VAL, name + " of NaN and infinity");
  for (int i = 4; i < kRows; ++i) expect_close(mean[i], std::exp(Real{x[i]}), 1e-15, name);
}

}  // namespace

int main() {
  std::string subject = "Curves on";
  for (const Kernels* target : supported_targets()) {
    subject.append(" ").append(target->name);
    test_exponential(*target);
    for (const Case& link : kCases) {
      for (const Numbers& x : {grid(link.low, link.high), grid(-5, 5), grid(-1e-9, 1e-9)}) {
        test_curve(*target, link, x);
        test_likelihood(*target, link, x, Curvature::kExpected);
        test_likelihood(*target, link, x, Curvature::kObserved);
      }
    }
  }
  return report(subject);
}
