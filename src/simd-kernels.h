// Defines the kernel table of the target that the including file names.
#ifndef MARGINSFAST_SIMD_KERNELS_H
#define MARGINSFAST_SIMD_KERNELS_H

#include "simd-curves.h"
#include "simd-products.h"

namespace marginsfast::MARGINSFAST_TARGET {

// NOLINTNEXTLINE(misc-definitions-in-headers): each target includes this once, in its own
// namespace.
const Kernels kKernels{MARGINSFAST_TARGET_NAME,
                       kLanes,
                       fill,
                       copy,
                       stream,
                       convert,
                       pick<double>,
                       pick<int>,
                       add_cells,
                       multiply,
                       add_product,
                       keep_matches,
                       least_positive,
                       all_within,
                       add_bits,
                       weigh_hits,
                       combine,
                       cross_product,
                       gram,
                       transpose,
                       scatter_rows,
                       curve,
                       likelihood};

}  // namespace marginsfast::MARGINSFAST_TARGET

#endif
