// Products of large matrices. The BLAS that R comes with is ten times slower than the kernels, and
// no BLAS can be interrupted.
#ifndef MARGINSFAST_PRODUCT_H
#define MARGINSFAST_PRODUCT_H

#include "cholesky.h"

namespace marginsfast {

// Its strides let a matrix stand for its transpose too.
using MatrixView = Eigen::Map<const Matrix, 0, Eigen::Stride<Eigen::Dynamic, Eigen::Dynamic>>;

// Writes left' * right. Only the upper triangle is worked out if the product is `symmetric`.
void cross_product(const MatrixView& left, const MatrixView& right, bool symmetric,
                   Eigen::Ref<Matrix> out, Workers& workers);

}  // namespace marginsfast

#endif
