// A search over data that is not in memory. The core asks R for each evaluation, and R has the core
// evaluate each chunk, in this process or another.
#ifndef MARGINSFAST_R_STREAM_H
#define MARGINSFAST_R_STREAM_H

#include <optional>

#include "r-bridge.h"

namespace marginsfast {

// From NULL, or a list of the `rows`, their `weight` and a function that will `evaluate` a request.
std::optional<Stream> as_stream(SEXP stream);

}  // namespace marginsfast

#endif
