// Rcpp puts a header of this name first in RcppExports.cpp, which needs what eigen.h does as well.
#ifndef MARGINSFAST_TYPES_H
#define MARGINSFAST_TYPES_H
#pragma GCC system_header

#include <RcppEigen.h>

#endif
