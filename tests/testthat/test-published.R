read_fixture <- function(name) read.csv(test_path("fixtures", name), colClasses = "character")

figures <- merge(read_fixture("published-figures.csv"), read_fixture("published-models.csv"))

data_sets <- list(
  mroz = transform(mroz87, expersq = exper^2),
  hmda = transform(hmda, deny = as.numeric(deny == "yes")),
  mtcars = transform(mtcars, clust = rep(1:8, 4), fw = ceiling(wt))
)

for (case in split(figures, figures$case)) {
  test_that(paste("the published figures of", case$case[1], "are reproduced"), {
    for (figure in split(case, seq_len(nrow(case)))) {
      expect_published(reproduce_figure(figure, data_sets[[figure$data]]), figure)
      if (!figure$quantity %in% c("coef", "loglik")) {
        expect_published(reproduce_figure(figure, data_sets[[figure$data]], tight_glm), figure)
      }
    }
  })
}
