test_that("mroz87 is as its help page says", {
  expect_identical(dim(mroz87), c(753L, 22L))
  expect_false(anyNA(mroz87))
  expect_identical(sum(mroz87$lfp), 428L)
  expect_identical(mroz87$wage > 0, mroz87$lfp == 1)
  expect_identical(names(Filter(is.logical, mroz87)), c("wifecoll", "huscoll"))
  expect_equal(mroz87$nwifeinc, with(mroz87, faminc - wage * hours) / 1000, tolerance = 1e-4)
})

test_that("hmda is as its help page says", {
  expect_identical(dim(hmda), c(2380L, 14L))
  expect_false(anyNA(hmda))
  expect_identical(c(table(hmda$deny)), c(no = 2095L, yes = 285L))
  expect_identical(c(table(hmda$afam)), c(no = 2041L, yes = 339L))
  expect_identical(lapply(hmda[c("chist", "mhist")], nlevels), list(chist = 6L, mhist = 4L))
})
