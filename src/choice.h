// Responses with several outcomes.
#ifndef MARGINSFAST_CHOICE_H
#define MARGINSFAST_CHOICE_H

#include "response.h"

namespace marginsfast {

// P(y <= j) = G(threshold j - index). The thresholds are the constant indices.
std::unique_ptr<Response> ordered_response(Link link, int outcomes);

// Each outcome's odds against the first are the exponential of its index.
std::unique_ptr<Response> multinomial_response(int outcomes);

// Whether G(-x) = 1 - G(x), so that an upper tail can be had from the lower one.
bool is_symmetric(Link link);

// The probabilities of all outcomes, from the indices of all but the first. Leaves in `spare` the
// largest index and the sum that the exponentials were divided by, in that order.
void softmax(const Pointers& indices, int rows, const Buffers& probabilities, const Buffers& spare);

}  // namespace marginsfast

#endif
