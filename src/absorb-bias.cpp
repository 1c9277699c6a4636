#include "absorb-bias.h"

#include <algorithm>
#include <cmath>

#include "absorb-columns.h"
#include "rows.h"

namespace marginsfast {

void effect_noise(const Ways& ways, const Objective& objective, const double* index, bool counts,
                  NoiseRows out, Workers& workers) {
  // A level with less information than this is as good as certain, and has no noise to speak of.
  constexpr double kLeastInformation = 1e-4;
  const Index rows = ways.rows();
  double* information = out.push;
  row_contributions(objective, Curvature::kExpected, index, rows, {nullptr, nullptr, information},
                    workers);
  const Vector totals = level_sums(ways, {information, nullptr}, workers);
  const Vector inverse = (totals.array() > 1e-150).select(totals.cwiseInverse(), 0);
  Vector variance = inverse;
  const bool multiplied = objective.weights && !counts;
  if (multiplied) {
    for (Index i = 0; i < rows; ++i) out.spread[i] = information[i] * objective.weights[i];
    variance.array() *= inverse.array() * level_sums(ways, {out.spread, nullptr}, workers).array();
  }
  variance = variance.cwiseMin(1 / kLeastInformation);
  run_pass({rows, 100}, workers, [&]() -> Visitor {
    return [&, own = std::make_shared<Buffers>(4)](Span span, double* /*totals*/) {
      const Buffers& curve = *own;
      read_values({index, nullptr}, span, curve[3]);
      kernels().curve(objective.link, false, curve[3], span.padded(),
                      {{curve[0], curve[1], curve[2], nullptr}});
      // A loop that only gathers has many reads of a large table under way at once.
      double* noises = curve[3];
      std::fill_n(noises, span.count, 0.0);
      for (int way = 0; way < ways.count(); ++way) {
        for (int k = 0; k < span.count; ++k) noises[k] += variance[ways.level(way, span.first + k)];
      }
      for (int k = 0; k < span.count; ++k) {
        const Index i = span.first + k;
        const double noise = noises[k];
        const bool informative = information[i] > 0 && curve[1][k] > 0;
        const double bend = informative ? curve[2][k] / curve[1][k] : 0;
        double push = noise * bend / 2;
        if (multiplied && informative) {
          // Weights that differ within a level tie a row's score to its curvature.
          double share = 0;
          for (int way = 0; way < ways.count(); ++way) share += inverse[ways.level(way, i)];
          const double hazard = information[i] / objective.weights[i] / curve[1][k];
          push -= (bend - hazard * (1 - 2 * curve[0][k])) *
                  (std::min(objective.weights[i] * share, 1 / kLeastInformation) - noise);
        }
        out.push[i] = push * information[i];
        out.spread[i] = std::sqrt(noise);
      }
    };
  });
}

}  // namespace marginsfast
