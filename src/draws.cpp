// Platforms differ in the last bits of log() and of a fused a * b + c. So no draw is computed from
// those: they only decide comparisons with a uniform, which such bits all but never tip.
#include "draws.h"

#include <cmath>

namespace marginsfast {

namespace {

// Up to this mean, walking up from zero is quicker than rejection.
constexpr double kLongestWalk = 48;

double draw_share(Engine& engine) {
  return static_cast<double>(static_cast<std::int64_t>(engine() >> 11)) * 0x1p-53;
}

// Inverts the distribution function.
std::int64_t walk_from_zero(std::int64_t trials, double chance, Engine& engine) {
  const auto size = static_cast<double>(trials);
  const double odds = chance / (1 - chance);
  const double at_zero = std::exp(size * std::log1p(-chance));
  // Rounding can leave the probabilities' sum short of the uniform, which is then drawn again.
  while (true) {
    double rest = draw_share(engine);
    double probability = at_zero;
    for (std::int64_t count = 0; probability > 0; ++count) {
      if (rest < probability) return count;
      rest -= probability;
      probability *= odds * static_cast<double>(trials - count) / static_cast<double>(count + 1);
    }
  }
}

// log(gamma(z)) less Stirling's formula, for z >= 1.
double stirling_error(double z) {
  if (z < 16) return stirling_error(z + 1) + (z + 0.5) * std::log1p(1 / z) - 1;
  const double inverse = 1 / z;
  const double s = inverse * inverse;
  return inverse * (1.0 / 12 - s * (1.0 / 360 - s * (1.0 / 1260 - s * (1.0 / 1680 - s / 1188))));
}

// log(gamma(z + step) / gamma(z) / z^step), with no difference of two huge logarithms.
double log_rise(double z, double step) {
  return (z + step - 0.5) * std::log1p(step / z) - step + stirling_error(z + step) -
         stirling_error(z);
}

// Rejection under a staircase. With v = (trials + 1) * chance * (1 - chance), the log-probability
// at a distance d from the mode is lower than there by at least d (d - 1) / (2 (v + d)). That is
// over log(2) at d = `width`. The log is concave, so each further width halves the probability too.
std::int64_t reject_around_mode(std::int64_t trials, double chance, Engine& engine) {
  const double centre = static_cast<double>(trials + 1) * chance;
  const double spread = centre * (1 - chance);
  const auto mode = static_cast<std::int64_t>(centre);
  const auto width = static_cast<std::int64_t>(1.18 * std::sqrt(spread)) + 4;
  while (true) {
    const auto position = static_cast<std::int64_t>(draw_below(2 * width, engine));
    // One word of coin flips serves, since 64 stairs out the probability is below 2^-200.
    const int stair = __builtin_ctzll(engine() | std::uint64_t{1} << 63);
    const std::int64_t outward = position / 2 + stair * width;
    const std::int64_t count = position % 2 == 0 ? mode + outward : mode - 1 - outward;
    if (count < 0 || count > trials) continue;

    const double height = std::log(1 - draw_share(engine)) - stair * 0.6931471805599453;
    const auto step = static_cast<double>(count - mode);
    const double distance = std::abs(step);
    if (-2 * height * (spread + distance) < distance * (distance - 1)) continue;
    const auto successes = static_cast<double>(mode + 1);
    const auto failures = static_cast<double>(trials - mode + 1);
    const double tilt = std::log(failures * chance / (successes * (1 - chance)));
    if (height <= step * tilt - log_rise(successes, step) - log_rise(failures, -step)) return count;
  }
}

}  // namespace

std::int64_t draw_binomial(std::int64_t trials, double chance, Engine& engine) {
  if (trials <= 0 || !(chance > 0)) return 0;
  if (chance > 0.5) return trials - draw_binomial(trials, 1 - chance, engine);
  return static_cast<double>(trials) * chance <= kLongestWalk
             ? walk_from_zero(trials, chance, engine)
             : reject_around_mode(trials, chance, engine);
}

}  // namespace marginsfast
