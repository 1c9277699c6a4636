// What to compute. With F the inverse link (or its logarithm), a quantity is F of a row's index,
// its derivative or its cross-derivative, under some counterfactual. An effect is a quantity, the
// difference of two, or the double difference of four.
#ifndef MARGINSFAST_PLAN_H
#define MARGINSFAST_PLAN_H

#include <array>
#include <vector>

#include "design.h"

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

// The forms, besides the design's own, through which a step depends on the coefficients.
enum Part { kMoved, kFirst, kSecond, kMixed, kParts };

// One computation on every row.
struct Step {
  int order = 0;
  bool unit_slope = false;  // F' itself: the slope of an index that rises one for one.
  bool moved = false;
  std::vector<char> moved_terms;  // Terms whose strips parts[kMoved] replaces.
  std::array<Form, kParts> parts;
};

// A quantity is a step. If the index's slope is the same in every row, as for a variable that
// enters linearly, it is that slope times the unit slope, which all such quantities share.
struct Source {
  int step;
  bool scaled = false;
  Form slope;

  double scale(const std::vector<double>& theta) const;
};

struct Plan {
  Plan(const Design& design, Link link, bool logarithm, const std::vector<Quantity>& quantities,
       std::vector<Effect> effects);

  double operations_per_row() const;

  const Design& design;
  Link link;
  bool logarithm;
  std::vector<Step> steps;
  std::vector<Source> sources;
  std::vector<Effect> effects;
};

}  // namespace marginsfast

#endif
