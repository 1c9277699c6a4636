library(testthat)
library(marginsfast)

test_check("marginsfast")
