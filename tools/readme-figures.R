# Rscript tools/readme-figures.R
# Draws the README's figures with the README's own code. Needs LaTeX and pdftoppm.
readme <- readLines("README.md")
fences <- which(startsWith(readme, "```"))
start <- max(fences[readme[fences] == "```r"])
code <- parse(text = readme[(start + 1L):(fences[fences > start][1L] - 1L)])
values <- lapply(code, eval, globalenv())
find <- function(class) Find(function(value) inherits(value, class), values)

ggplot2::ggsave("man/figures/plot.png", find("ggplot"), width = 7, height = 3.3, dpi = 110)

folder <- tempfile()
dir.create(folder)
writeLines(
  c(
    "\\documentclass[border={8pt 8pt 18pt 8pt},varwidth=14cm]{standalone}",
    "\\usepackage[T1]{fontenc}\\usepackage{lmodern,float,xcolor,tabularray}",
    "\\begin{document}",
    tinytable::save_tt(find("tinytable"), "latex"),
    "\\end{document}"
  ),
  file.path(folder, "table.tex")
)
system2(
  "pdflatex",
  c("-interaction=batchmode", "-output-directory", folder, file.path(folder, "table.tex"))
)
system2(
  "pdftoppm",
  c("-r 135 -png -gray -singlefile", file.path(folder, "table.pdf"), "man/figures/table")
)
