// R's way in to the cluster jackknife.
//
// Its result has the whitened `steps`, a column for each cluster. Each column of `blind` is a
// whitened direction that rests on one cluster alone.
#include <algorithm>
#include <deque>

#include "jackknife.h"
#include "r-absorb.h"

using namespace marginsfast;

namespace {

// Each of `sets` has a `design`, `scores` and `information`.
struct Sets {
  Sets(const Rcpp::List& sets, const Rcpp::IntegerVector& kept,
       const Rcpp::NumericMatrix& triangle) {
    for (const Rcpp::List set : sets) {
      const Design& design = designs.emplace_back(as_design(set["design"]));
      rows.push_back({&fits.emplace_back(design, kept, triangle).basis,
                      as_column(set["scores"], design.rows()),
                      as_column(set["information"], design.rows())});
    }
  }

  Groups groups(SEXP codes) const { return as_groups(codes, designs.at(0).rows()); }

  std::deque<Design> designs;
  std::deque<Whitening> fits;
  std::vector<ScoredRows> rows;
};

Rcpp::List deletions_to_r(const std::vector<Deletion>& deletions, int size) {
  std::vector<Vector> steps;
  std::vector<Vector> blind;
  for (const Deletion& deletion : deletions) {
    steps.push_back(deletion.step);
    blind.insert(blind.end(), deletion.blind.begin(), deletion.blind.end());
  }
  return Rcpp::List::create(Rcpp::_["steps"] = bind_columns(steps, size),
                            Rcpp::_["blind"] = bind_columns(blind, size));
}

}  // namespace

// [[Rcpp::export(rng = false)]]
Rcpp::List core_jackknife(const Rcpp::List& sets, const Rcpp::IntegerVector& kept,
                          const Rcpp::NumericMatrix& triangle, SEXP clusters, int threads) {
  const Sets scored(sets, kept, triangle);
  Workers workers = make_workers(threads);
  return deletions_to_r(
      delete_clusters(scored.rows, scored.fits.at(0).triangle, scored.groups(clusters), workers),
      count_of(kept));
}

// A column for each cluster, with its score and then its information.
// [[Rcpp::export(rng = false)]]
Rcpp::NumericMatrix core_cluster_sums(const Rcpp::List& sets, const Rcpp::IntegerVector& kept,
                                      const Rcpp::NumericMatrix& triangle, SEXP clusters,
                                      int threads) {
  const Sets scored(sets, kept, triangle);
  Workers workers = make_workers(threads);
  const int size = count_of(kept);
  std::vector<Vector> columns;
  for (const Evaluation& cluster : sum_clusters(scored.rows, scored.groups(clusters), workers)) {
    Eigen::Map<Matrix> both(columns.emplace_back(size * (size + 1)).data(), size, size + 1);
    both << cluster.score, cluster.information;
  }
  return bind_columns(columns, size * (size + 1));
}

// The jackknife from the totals of core_cluster_sums() over chunks. `sets` may have any rows.
// [[Rcpp::export(rng = false)]]
Rcpp::List core_delete_clusters(const Rcpp::List& sets, const Rcpp::IntegerVector& kept,
                                const Rcpp::NumericMatrix& triangle,
                                const Rcpp::NumericMatrix& sums) {
  const Sets scored(sets, kept, triangle);
  const Index size = kept.size();
  require_size(sums.nrow(), size * (size + 1));
  std::vector<Evaluation> clusters(sums.ncol());
  for (Index k = 0; k < sums.ncol(); ++k)
    clusters[k] = read_products(sums.begin() + sums.nrow() * k, size);
  Workers workers = make_workers(1);
  return deletions_to_r(delete_clusters(clusters, scored.fits.at(0).triangle, workers),
                        count_of(kept));
}

// The jackknife for the `columns` of core_within_rows(), of which the first are `effects`. `scored`
// has the rows' `scores` and `information`.
// [[Rcpp::export(rng = false)]]
Rcpp::List core_jackknife_within(const Rcpp::List& columns, int effects, const Rcpp::List& scored,
                                 const Rcpp::IntegerVector& clusters, int threads) {
  const Within within(columns);
  const Index rows = within.ways.rows();
  const int size = within.columns.count();
  require_size(std::clamp(effects, 0, size), effects);
  Workers workers = make_workers(threads);
  return deletions_to_r(
      delete_clusters(within.columns, effects, as_column(scored["scores"], rows),
                      as_column(scored["information"], rows), as_groups(clusters, rows), workers),
      size);
}
