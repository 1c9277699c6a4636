// A probability averaged over normal random effects: F(m, v) = E G(m + sqrt(v) u), where m is the
// mean of the index and v its variance.
//
// F solves the heat equation, dF/dv = F''/2. So each of its derivatives is one in m alone, which is
// the average of the same derivative of G.
#ifndef MARGINSFAST_MIXTURE_H
#define MARGINSFAST_MIXTURE_H

#include <memory>

#include "response.h"

namespace marginsfast {

// The variance is a constant index, or with `slopes` a second full one.
std::unique_ptr<Response> mixture_response(Link link, bool slopes);

}  // namespace marginsfast

#endif
