// The run-time choice among the builds of the kernels.
#ifndef MARGINSFAST_TARGETS_H
#define MARGINSFAST_TARGETS_H

#include <vector>

#include "kernels.h"

namespace marginsfast {

// The builds that this processor can run, slowest first.
std::vector<const Kernels*> supported_targets();

// The build in use: the fastest, unless a test or benchmark has chosen another.
const Kernels& kernels();
void use_target(const Kernels& target);

}  // namespace marginsfast

#endif
