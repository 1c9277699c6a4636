// The kernels for AVX-512. Nothing else may be included after the target changes: the linker
// could keep this file's copy of a shared template.
#include <cstdint>
#include <utility>

#include "kernels-unaligned.h"
#include "kernels.h"

#ifdef MARGINSFAST_WIDE_TARGETS

#ifdef __clang__
#pragma clang attribute push(__attribute__((target("avx512f,avx512dq,fma"))), apply_to = function)
#else
#pragma GCC target("avx512f,avx512dq,fma")
#endif

#define MARGINSFAST_TARGET avx512
#define MARGINSFAST_TARGET_NAME "avx512"
#define MARGINSFAST_LANES 8
#include "simd-kernels.h"

#ifdef __clang__
#pragma clang attribute pop
#endif

#endif
