// The spacing of a grid on which to integrate a link's curve against a normal density.
//
// On the whole line, the trapezoidal rule's error falls exponentially with the number of nodes, at
// a rate set by how far from the real axis the integrand stays smooth. So a spacing can be chosen
// for a given accuracy at any variance. A Gauss-Hermite rule of fixed size fails as the variance
// grows.
#ifndef MARGINSFAST_MIXED_GRID_H
#define MARGINSFAST_MIXED_GRID_H

#include <algorithm>
#include <cmath>

#include "kernels.h"

namespace marginsfast {

// The distance from the real axis at which the curve has a pole, or starts to grow quickly.
inline double smooth_width(LinkKind link) {
  if (link == LinkKind::kCauchit) return 1;
  return link == LinkKind::kCloglog ? 1.35 : 3.14;
}

// The spacing, in standard deviations, that leaves an error near exp(-accuracy). One standard
// deviation moves the index by `spread`.
inline double grid_spacing(LinkKind link, double spread, double accuracy) {
  const double normal_width = std::sqrt(2 * accuracy);
  const double width =
      spread * normal_width > smooth_width(link) ? smooth_width(link) / spread : normal_width;
  return 6.283185307179586 * width / (accuracy + width * width / 2);
}

}  // namespace marginsfast

#endif
