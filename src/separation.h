// Which rows of a Bernoulli model are separated.
//
// A direction of the coefficients separates if it moves some rows towards their outcomes and none
// away. That depends only on the design and on where the outcomes lie. The link, the offsets, the
// sizes of the weights and the search so far may affect the time taken, but never the answer.
//
// A set of rows whose own logit has a maximum holds no separated row. The search suggests such a
// set, which is usually nearly all of them. Among the few directions that it leaves free, a
// projection on the cone of separating directions then finds one, or proves that there is none. The
// rows that it moves are set aside, and that is repeated until none is left to find.
#ifndef MARGINSFAST_SEPARATION_H
#define MARGINSFAST_SEPARATION_H

#include <vector>

#include "movement.h"

namespace marginsfast {

struct Separation {
  bool complete = false;
  // 1 for each row that has weight and is not separated, and 0 for the others.
  std::vector<double> overlapping;
  // The columns that those rows identify, and a basis of the directions that move none of them.
  std::vector<int> kept;
  std::vector<Vector> directions;
};

Separation find_separation(const Newton& newton, Workers& workers);

}  // namespace marginsfast

#endif
