// Stops a build with unsound arithmetic from loading, which also fails its installation.
#include <Rcpp/Lightest>

#include "arithmetic.h"

// [[Rcpp::init]]
void check_arithmetic(DllInfo* /*library*/) {
  if (const char* fault = marginsfast::arithmetic_fault()) Rf_errorcall(R_NilValue, "%s", fault);
}
