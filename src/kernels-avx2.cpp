// The kernels for AVX2 with FMA. Nothing else may be included after the target changes: the linker
// could keep this file's copy of a shared template.
#include <cstdint>
#include <utility>

#include "kernels-unaligned.h"
#include "kernels.h"

#ifdef MARGINSFAST_WIDE_TARGETS

#ifdef __clang__
#pragma clang attribute push(__attribute__((target("avx2,fma"))), apply_to = function)
#else
#pragma GCC target("avx2,fma")
#endif

#define MARGINSFAST_TARGET avx2
#define MARGINSFAST_TARGET_NAME "avx2"
#define MARGINSFAST_LANES 4
#include "simd-kernels.h"

#ifdef __clang__
#pragma clang attribute pop
#endif

#endif
