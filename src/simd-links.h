// One small type for each link. Built from a vector of indices, it gives the mean G, the density
// g = G', and the ratios slope = g' / g and bend = g'' / g. What a caller leaves unused is not
// computed.
#ifndef MARGINSFAST_SIMD_LINKS_H
#define MARGINSFAST_SIMD_LINKS_H

#include "simd-math.h"

namespace marginsfast::MARGINSFAST_TARGET {

// The log of a probability, and the density over that probability. Neither underflows.
struct Tail {
  Vec log;
  Vec hazard;
};

struct Tails {
  Tail success;
  Tail failure;
};

// A symmetric link knows its smaller and larger tail; the sign of the index says which is which.
inline Tails by_sign(Vec x, const Tail& smaller, const Tail& larger) {
  const auto negative = x < 0.0;
  return {{negative ? smaller.log : larger.log, negative ? smaller.hazard : larger.hazard},
          {negative ? larger.log : smaller.log, negative ? larger.hazard : smaller.hazard}};
}

struct Logit {
  explicit Logit(Vec index) : x(index), odds(exp(-abs(x))), larger(1.0 / (1.0 + odds)) {}
  Vec mean() const { return x < 0.0 ? odds * larger : larger; }
  Vec density() const { return odds * larger * larger; }
  Vec slope() const { return 1.0 - 2.0 * mean(); }
  Vec bend() const { return 1.0 - 6.0 * density(); }
  Tails tails() const {
    const Vec log_larger = -log1p(odds);
    return by_sign(x, {log_larger - abs(x), larger}, {log_larger, odds * larger});
  }
  Vec x, odds, larger;
};

struct Probit {
  explicit Probit(Vec index) : x(index), mills(mills_ratio(abs(x))) {}
  Vec mean() const { return x < 0.0 ? smaller() : 1.0 - smaller(); }
  Vec density() const { return 0.3989422804014327 * exp(-0.5 * x * x); }
  Vec slope() const { return -x; }
  Vec bend() const { return x * x - 1.0; }
  Tails tails() const {
    const Vec larger = 1.0 - smaller();
    const Vec inverse = 1.0 / (mills * larger);
    return by_sign(x, {log(mills) - 0.5 * x * x - 0.9189385332046727, inverse * larger},
                   {log1p(-smaller()), inverse * smaller()});
  }
  Vec smaller() const { return density() * mills; }
  Vec x, mills;
};

struct Cloglog {
  // The bound keeps the square of the rate finite; the density is zero long before it.
  explicit Cloglog(Vec index) : x(index), rate(exp(at_most(x, 300.0))), survival(exp(-rate)) {}
  Vec mean() const { return rate < 0.34 ? -expm1_near_zero(-rate) : 1.0 - survival; }
  Vec density() const { return rate * survival; }
  Vec slope() const { return 1.0 - rate; }
  Vec bend() const { return slope() * slope() - rate; }
  Tails tails() const {
    const auto vanishing = x < -700.0;
    const Vec log_mean = rate < 1.0 ? log(mean()) : log1p(-survival);
    return {{vanishing ? x : log_mean, vanishing ? all(1.0) : density() / mean()}, {-rate, rate}};
  }
  Vec x, rate, survival;
};

struct Cauchit {
  explicit Cauchit(Vec index) : x(index), inverse(1.0 / (1.0 + x * x)) {}
  Vec mean() const { return x < 0.0 ? smaller() : 1.0 - smaller(); }
  Vec density() const { return inverse * (1 / kPi); }
  Vec slope() const { return -2.0 * x * inverse; }
  Vec bend() const { return (6.0 - 8.0 * inverse) * inverse; }
  Tails tails() const {
    return by_sign(x, {log(smaller()), density() / smaller()},
                   {log1p(-smaller()), density() / (1.0 - smaller())});
  }
  Vec smaller() const {
    const Vec turn = first_octant_angle(at_most(abs(x), 1.0), at_least(abs(x), 1.0)) * (1 / kPi);
    return abs(x) > 1.0 ? turn : 0.5 - turn;
  }
  Vec x, inverse;
};

}  // namespace marginsfast::MARGINSFAST_TARGET

#endif
