skip_if_not_installed("knitr")

odd_levels <- c(
  "a|b_c_", "5% $x$ <b>", "*s* \\(n\\) `q`", "&amp; #1 ~a~ ^b^ [x](y) @k",
  "--- it's... {z} :smile:", "]]> \"q\" ![1](i)",
  if (l10n_info()$`UTF-8`) c("\u6771\u4eac\u90fd", "\uc11c\uc6b8")
)
women$g <- factor(rep_len(c("base", odd_levels), nrow(women)), c("base", odd_levels))
effects <- margins_fast(lfp ~ faminc + g, women)

render_effects <- function(format, frame = parent.frame()) {
  testthat::skip_if_not_installed("rmarkdown")
  testthat::skip_if_not_installed("withr")
  testthat::skip_if_not(rmarkdown::pandoc_available("2.11"))
  source <- file.path(withr::local_tempdir(.local_envir = frame), "report.Rmd")
  writeLines(c("---", "title: Report", "---", "```{r}", "effects", "```", "Afterwards."), source)
  rmarkdown::render(source, format, envir = list2env(list(effects = effects)), quiet = TRUE)
}

read_back <- function(file, from) {
  text <- paste0(file, ".txt")
  rmarkdown::pandoc_convert(file, "plain", from, text, options = "--columns=1000")
  readLines(text, encoding = "UTF-8")
}

test_that("a chunk's value is a captioned table with notes", {
  denial <- margins_fast(probit(deny ~ pirat + afam, hmda))
  knit <- function(code) {
    report <- knitr::knit(text = c("```{r}", code, "```"), quiet = TRUE)
    gsub(" *\\| *", "|", gsub("\u00a0", " ", gsub("\\", "", report, fixed = TRUE)))
  }
  report <- knit("denial")
  expect_match(report, "Table: Average marginal effects on Pr(deny = \"yes\")", fixed = TRUE)
  expect_match(report, "yes|0.170|0.024|[0.122, 0.217]|<0.001|", fixed = TRUE)
  expect_match(report, "Probit model. N = 2,380.", fixed = TRUE)
  expect_match(knit("knitr::knit_print(denial, digits = 5)"), "|0.16959|", fixed = TRUE)
  expect_match(knit("knitr::knit_print(denial, n = 1)"), "1 more row not shown", fixed = TRUE)
  expect_match(knit("test_effects(denial, 'joint')"), "|115.10|2|", fixed = TRUE)
  expect_match(knit("compare_links(deny ~ afam, hmda)"), "|LPM|Logit|Probit|", fixed = TRUE)
  expect_match(knit("denial[0, ]"), "(no rows)", fixed = TRUE)
})

test_that("labels stay text in HTML and Word", {
  for (format in list(c("html_fragment", "html"), c("word_document", "docx"))) {
    lines <- read_back(render_effects(format[1]), format[2])
    for (text in c(odd_levels, sprintf("%.7f", effects$AME[1]), "Logit model.")) {
      expect_match(lines, text, fixed = TRUE, all = FALSE)
    }
    expect_true("Afterwards." %in% lines)
  }
})

test_that("Word's columns are wide enough for their numbers", {
  file <- utils::unzip(render_effects("word_document"), "word/document.xml", exdir = tempdir())
  xml <- paste(readLines(file, warn = FALSE, encoding = "UTF-8"), collapse = "")
  find <- function(pattern) regmatches(xml, gregexpr(pattern, xml, perl = TRUE))[[1]]
  widths <- as.numeric(find("(?<=<w:gridCol w:w=\")[0-9]+"))
  points <- as.numeric(find("(?<=<w:sz w:val=\")[0-9]+")[1]) / 2
  cells <- report_cells(effects)
  # A page has 468 points, a cell's margins take 10.8, and a digit is under 0.6 of the type's size.
  room <- (468 * widths / sum(widths) - 10.8) / (0.6 * points)
  expect_true(all((room >= apply(nchar(cells), 2, max))[-1]))
  expect_match(xml, "[\u22120.", fixed = TRUE)
})

test_that("labels are escaped in LaTeX", {
  latex <- paste(readLines(render_effects("latex_document"), encoding = "UTF-8"), collapse = " ")
  for (text in c(
    "a|b\\_c\\_", "5\\% \\$x\\$", "{*}s{*} \\textbackslash{}(n", "-{}-{}- it's", "\\textminus{}0."
  )) {
    expect_match(latex, text, fixed = TRUE)
  }
})

test_that("Sweave documents get the console's layout", {
  report <- knitr::knit(text = c("<<>>=", "effects", "@"), quiet = TRUE)
  expect_match(report, "## Average marginal effects on Pr(lfp)", fixed = TRUE)
})

test_that("code after a table in a collapsed chunk is still code", {
  skip_if_not_installed("rmarkdown")
  skip_if_not(rmarkdown::pandoc_available())
  input <- tempfile(fileext = ".Rmd")
  chunk <- c("```{r, collapse = TRUE}", "effects", "after <- 1", "```")
  writeLines(c("---", "title: Report", "---", chunk), input)
  html <- readLines(rmarkdown::render(input, "html_fragment", quiet = TRUE), encoding = "UTF-8")
  expect_match(html, "<code.*after", all = FALSE)
})
