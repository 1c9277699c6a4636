// The kernels for whatever the compiler targets by default: SSE2 or NEON.
#include <cstdint>
#include <utility>

#include "kernels.h"

#define MARGINSFAST_TARGET baseline
#define MARGINSFAST_TARGET_NAME "baseline"
#define MARGINSFAST_LANES 2
#include "simd-kernels.h"
