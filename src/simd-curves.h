// The kernels that apply a link to a block of indices.
#ifndef MARGINSFAST_SIMD_CURVES_H
#define MARGINSFAST_SIMD_CURVES_H

#include "simd-algebra.h"
#include "simd-links.h"

namespace marginsfast::MARGINSFAST_TARGET {

inline void put(const Curve& out, int order, int row, Vec values) {
  if (out.derivative[order] != nullptr) store(values, out.derivative[order] + row);
}

template <class Distribution>
__attribute__((flatten)) void probability_curve(const double* index, int rows, Curve out) {
  for (int i = 0; i < rows; i += kLanes) {
    const Distribution at(load(index + i));
    const Vec density = at.density();
    if (out.derivative[0] != nullptr) put(out, 0, i, at.mean());
    put(out, 1, i, density);
    put(out, 2, i, density * at.slope());
    put(out, 3, i, density * at.bend());
  }
}

template <class Distribution>
__attribute__((flatten)) void log_probability_curve(const double* index, int rows, Curve out) {
  for (int i = 0; i < rows; i += kLanes) {
    const Distribution at(load(index + i));
    const Tail tail = at.tails().success;
    const Vec hazard = tail.hazard;
    put(out, 0, i, tail.log);
    put(out, 1, i, hazard);
    put(out, 2, i, hazard * (at.slope() - hazard));
    put(out, 3, i, hazard * (at.bend() - hazard * (3.0 * at.slope() - 2.0 * hazard)));
  }
}

template <class Distribution>
void distribution_curve(bool logarithm, const double* index, int rows, Curve out) {
  if (logarithm) {
    log_probability_curve<Distribution>(index, rows, out);
  } else {
    probability_curve<Distribution>(index, rows, out);
  }
}

inline void identity_curve(const double* index, int rows, Curve out) {
  for (int i = 0; i < rows; i += kLanes) {
    put(out, 0, i, load(index + i));
    put(out, 1, i, all(1.0));
    put(out, 2, i, all(0.0));
    put(out, 3, i, all(0.0));
  }
}

inline void exponential_curve(const double* index, int rows, Curve out) {
  for (int i = 0; i < rows; i += kLanes) {
    const Vec mean = exp(load(index + i));
    for (int order = 0; order < 4; ++order) put(out, order, i, mean);
  }
}

// Rare, and defined on part of the line only, so it is left to the C library.
inline void power_curve(double exponent, bool logarithm, const double* index, int rows, Curve out) {
  // The k-th derivative is factor * index^(power - k), and so is the logarithm's from k = 1.
  const double power = logarithm ? 0.0 : exponent;
  double factor = 1.0;
  for (int order = 0; order < 4; ++order) {
    for (int i = 0; out.derivative[order] != nullptr && i < rows; ++i) {
      const double x = index[i];
      out.derivative[order][i] = logarithm && order == 0 ? __builtin_log(__builtin_pow(x, exponent))
                                 : factor == 0.0         ? 0.0
                                                         : factor * __builtin_pow(x, power - order);
    }
    factor *= order == 0 ? exponent : power - order;
  }
}

inline int find_piece(const LinkTable& table, double x) {
  int piece = 0;
  for (int count = table.pieces; count > 1; count -= count / 2)
    piece += table.breaks[piece + count / 2] <= x ? count / 2 : 0;
  return piece;
}

// Neighbouring rows lie in different pieces, so this takes one row at a time.
inline void table_curve(const LinkTable& table, bool logarithm, const double* index, int rows,
                        Curve out) {
  for (int i = 0; i < rows; ++i) {
    const long piece = find_piece(table, index[i]);
    const double* ends = table.breaks + piece;
    double position = 2 * (index[i] - ends[0]) / (ends[1] - ends[0]) - 1;
    position = position < -1 ? -1 : position > 1 ? 1 : position;
    const double* coefficients = table.coefficients + 4 * piece * table.terms;
    double at[4] = {};
    for (int term = table.terms - 1; term >= 0; --term) {
      for (int order = 0; order < 4; ++order)
        at[order] = at[order] * position + coefficients[order * table.terms + term];
    }
    if (logarithm) {
      const double hazard = at[1] / at[0];
      const double second = at[2] / at[0];
      at[3] = at[3] / at[0] - hazard * (3 * second - 2 * hazard * hazard);
      at[2] = second - hazard * hazard;
      at[1] = hazard;
      at[0] = __builtin_log(at[0]);
    }
    for (int order = 0; order < 4; ++order) {
      if (out.derivative[order] != nullptr) out.derivative[order][i] = at[order];
    }
  }
}

inline void curve(Link link, bool logarithm, const double* index, int rows, Curve out) {
  switch (link.kind) {
    case LinkKind::kLogit:
      return distribution_curve<Logit>(logarithm, index, rows, out);
    case LinkKind::kProbit:
      return distribution_curve<Probit>(logarithm, index, rows, out);
    case LinkKind::kCloglog:
      return distribution_curve<Cloglog>(logarithm, index, rows, out);
    case LinkKind::kCauchit:
      return distribution_curve<Cauchit>(logarithm, index, rows, out);
    case LinkKind::kIdentity:
      return logarithm ? power_curve(1.0, true, index, rows, out)
                       : identity_curve(index, rows, out);
    case LinkKind::kLog:
      return logarithm ? identity_curve(index, rows, out) : exponential_curve(index, rows, out);
    case LinkKind::kPower:
      return power_curve(link.exponent, logarithm, index, rows, out);
    case LinkKind::kTable:
      return table_curve(link.table, logarithm, index, rows, out);
  }
}

template <class Distribution>
__attribute__((flatten)) double bernoulli(Curvature kind, LikelihoodRows data, int rows) {
  Vec total{};
  for (int i = 0; i < rows; i += kLanes) {
    for (int k = 0; k < data.ahead.count; ++k) prefetch(data.ahead.values[k], rows + i);
    const Distribution at(load(data.index + i));
    const Tails tails = at.tails();
    const Vec up = tails.success.hazard;
    const Vec down = tails.failure.hazard;
    const Vec slope = at.slope();
    const Vec weight = load(data.weight + i);
    const Vec successes = weight * load(data.outcome + i);
    const Vec failures = weight - successes;
    Vec value = successes * tails.success.log + failures * tails.failure.log;
    Vec score = successes * up - failures * down;
    Vec curvature = kind == Curvature::kExpected
                        ? weight * up * down
                        : successes * up * (up - slope) + failures * down * (down + slope);
    if (data.penalty != nullptr) {
      const Vec penalty = load(data.penalty + i);
      value += penalty * (tails.success.log + log(at_least(up, 1e-300)));
      score += penalty * slope;
      if (kind == Curvature::kObserved) curvature += penalty * (slope * slope - at.bend());
    }
    store(value, data.log_likelihood + i);
    store(score, data.score + i);
    store(curvature, data.curvature + i);
    total += value;
  }
  return sum_lanes(total);
}

inline double least_squares(LikelihoodRows data, int rows) {
  Vec total{};
  for (int i = 0; i < rows; i += kLanes) {
    const Vec weight = load(data.weight + i);
    const Vec residual = load(data.outcome + i) - load(data.index + i);
    const Vec value = -0.5 * weight * residual * residual;
    store(value, data.log_likelihood + i);
    store(weight * residual, data.score + i);
    store(weight, data.curvature + i);
    total += value;
  }
  return sum_lanes(total);
}

inline double likelihood(Link link, Curvature kind, LikelihoodRows data, int rows) {
  switch (link.kind) {
    case LinkKind::kLogit:
      return bernoulli<Logit>(kind, data, rows);
    case LinkKind::kProbit:
      return bernoulli<Probit>(kind, data, rows);
    case LinkKind::kCloglog:
      return bernoulli<Cloglog>(kind, data, rows);
    case LinkKind::kCauchit:
      return bernoulli<Cauchit>(kind, data, rows);
    default:
      return least_squares(data, rows);
  }
}

}  // namespace marginsfast::MARGINSFAST_TARGET

#endif
