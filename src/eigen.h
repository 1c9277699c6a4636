// Eigen, read as a system header. R passes its folder with -I, and GCC would then warn some forty
// times a file about Eigen's own code. Warnings about our code are not affected.
#ifndef MARGINSFAST_EIGEN_H
#define MARGINSFAST_EIGEN_H
#pragma GCC system_header

#include <Eigen/Core>

#endif
