# Data with the attributes that haven reads from a Stata file.
survey_file <- local({
  labelled <- function(values, label, ...) structure(values, label = label, labels = c(...))
  data.frame(
    lfp = labelled(mroz87$lfp, "Works for pay", No = 0, Yes = 1),
    educ = labelled(mroz87$educ, "Years of schooling"),
    faminc = labelled(mroz87$faminc, "Family income"),
    kids = labelled(pmin(mroz87$kids5, 2), "Small children", None = 0, One = 1, More = 2),
    city = labelled(mroz87$city, "Place of residence", Rural = 0, Urban = 1)
  )
})

plain_text <- function(text) gsub("\u2212", "-", gsub("\u00a0|\n", " ", text))

# The cells of a report, under their headings.
report_cells <- function(...) {
  cells <- as.matrix(report_table(...)@data)
  array(plain_text(cells), dim(cells), list(NULL, plain_text(colnames(cells))))
}

report_notes <- function(...) plain_text(unlist(report_table(...)@notes))
