// Whether each of a plan's averages is estimable, a limit, infinite or undefined.
//
// The verdict follows from where the directions take each row, and from the shape of the link's
// tails. It never looks at the coefficients, so it does not depend on where a search stopped.
#ifndef MARGINSFAST_EXISTENCE_H
#define MARGINSFAST_EXISTENCE_H

#include "directions.h"
#include "plan.h"
#include "slot-sums.h"

namespace marginsfast {

// What the function of the index does as the index runs off.
enum class Tail { kFlat, kLinear, kSteep };

struct Tails {
  bool linear;  // It is the index itself, so that only differences of indices matter.
  Tail down;
  Tail up;
};

// A limit has no standard error. It is fixed if no row is left whose value could vary, and still
// if every row was at its limit already. Still rows would only dilute the average of other rows.
enum class Verdict {
  kEstimable,
  kLimit,
  kFixedLimit,
  kStill,
  kPlusInfinity,
  kMinusInfinity,
  kUndefined
};

// One verdict for each group within each effect. `observed` has the plan's rows as they were before
// any variable was set: a row that was at a limit already, and stays there, only dilutes an
// average.
std::vector<Verdict> judge(const Plan& plan, Tails tails, const Directions& directions,
                           const Design& observed, Column weights, Groups groups, Workers& workers);

}  // namespace marginsfast

#endif
