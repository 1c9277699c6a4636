// What to compute. With F the response (or its logarithm), a quantity is F of a row's indices,
// its derivative or its cross-derivative, under some counterfactual. An effect is a quantity, the
// difference of two, or the double difference of four. It has a value for each outcome.
#ifndef MARGINSFAST_PLAN_H
#define MARGINSFAST_PLAN_H

#include <array>
#include <vector>

#include "design.h"
#include "response.h"

namespace marginsfast {

struct Quantity {
  Changes changes;
  int order = 0;
  Changes first;  // The derivatives of the variables, as far as the order needs them.
  Changes second;
  Changes mixed;
};

constexpr int kNoQuantity = -1;
constexpr std::array<double, 4> kSigns{1, -1, -1, 1};
using Effect = std::array<int, 4>;

// The forms, besides the design's own, through which a stage depends on the coefficients.
enum Part { kMoved, kFirst, kSecond, kMixed, kParts };

constexpr int kNoIndex = -1;

// The coefficients, as the slots of each full index and the constant indices.
struct Thetas {
  std::vector<std::vector<double>> full;
  std::vector<double> constants;
};

// One computation on every row.
struct Stage {
  int order = 0;
  int unit_index = kNoIndex;  // Makes the stage F' itself: the slope in this one index.
  bool moved = false;
  std::vector<char> moved_terms;  // Terms whose strips parts[kMoved] replaces.
  std::array<Form, kParts> parts;
};

// A quantity is a stage. If an index's slope is the same in every row, as for a variable that
// enters linearly, it is `scaled`: the sum over the full indices of that slope times the index's
// unit stage, which all such quantities share. Those stages follow each other from `stage`.
struct Source {
  int stage;
  bool scaled = false;
  Form slope;

  int shares(const Shape& shape) const { return scaled ? shape.full : 1; }
  double scale(const std::vector<double>& theta) const;
};

struct Plan {
  Plan(const Design& design, std::unique_ptr<Response> response,
       const std::vector<Quantity>& quantities, std::vector<Effect> effects);

  const Shape& shape() const { return response->shape(); }
  // Outcomes run within effects.
  int results() const { return count_of(effects) * shape().outcomes; }
  // Those of each full index in turn, and then the constants.
  int coefficients() const { return shape().full * design.coefficients() + shape().constants; }
  Thetas thetas(const double* coefficients, bool with_offset = true) const;
  double operations_per_row() const;

  const Design& design;
  std::unique_ptr<Response> response;
  std::vector<Stage> stages;
  std::vector<Source> sources;
  std::vector<Effect> effects;
};

}  // namespace marginsfast

#endif
