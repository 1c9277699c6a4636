#include "jackknife.h"

#include <algorithm>
#include <deque>
#include <numeric>
#include <stdexcept>

namespace marginsfast {

namespace {

// The fit that clusters are deleted from.
struct WholeFit {
  Matrix triangle;
  Matrix information;
  // The first few columns are fixed effects, scaled to an information of at most 1. They may be
  // redundant, and are never reported as blind.
  int effects = 0;

  Deletion without(const Evaluation& cluster, Workers& workers) const;
};

Deletion WholeFit::without(const Evaluation& cluster, Workers& workers) const {
  constexpr double kRounding = 1e-10;
  Vector floors = kRounding * information.diagonal();
  floors.head(effects).setConstant(kRounding);
  const Cholesky rest(information - cluster.information, floors, workers);
  Deletion deletion{triangle * rest.solve(cluster.score), {}};
  for (const int column : rest.weak()) {
    if (column < effects) continue;
    Vector blind = triangle * (Vector::Unit(floors.size(), column) - rest.regression(column));
    blind.head(effects).setZero();
    for (const Vector& earlier : deletion.blind) blind -= blind.dot(earlier) * earlier;
    blind.normalize();
    deletion.step -= blind.dot(deletion.step) * blind;
    deletion.blind.push_back(blind);
  }
  return deletion;
}

// A pass that sums the score and information of whichever rows it visits.
struct RowSums {
  Pass pass;
  std::function<Visitor()> start;
  std::function<Evaluation(const double* totals)> read;
};

// The rows in the order of their clusters, and where each cluster starts among them.
struct Members {
  Members(Groups clusters, Index count) : starts(clusters.count + 1), rows(count) {
    for (Index i = 0; i < count; ++i) ++starts[clusters.codes[i]];
    std::partial_sum(starts.begin(), starts.end(), starts.begin());
    std::vector<int> next = starts;
    for (int i = 0; i < count; ++i) rows[next[clusters.codes[i] - 1]++] = i;
  }

  std::vector<int> starts;
  std::vector<int> rows;
};

// Gathers one cluster's rows at a time, so that time grows with the rows and memory with neither.
std::vector<Deletion> delete_in_turn(const RowSums& sums, WholeFit fit, Groups clusters,
                                     Workers& workers) {
  fit.information = sums.read(run_pass(sums.pass, workers, sums.start).data()).information;
  const Members members(clusters, sums.pass.rows);
  std::vector<Deletion> deletions(clusters.count);
  workers.run(clusters.count, [&]() -> Workers::Task {
    return [&, visit = sums.start(), totals = AlignedVector()](Index k) mutable {
      totals.assign(sums.pass.totals, 0.0);
      for (int next = members.starts[k]; next < members.starts[k + 1]; next += kBlockRows) {
        const int count = block_from(next, members.starts[k + 1]).count;
        visit({0, count, &members.rows[next]}, totals.data());
        workers.checkpoint();
      }
      Workers alone = Workers::inside(workers);
      deletions[k] = fit.without(sums.read(totals.data()), alone);
    };
  });
  return deletions;
}

// Adds a block's rows of every set to the same totals, since the sets are laid out alike.
class SetsAdder {
 public:
  explicit SetsAdder(const std::vector<ScoredRows>& sets) : sets_(sets) {
    for (const ScoredRows& set : sets) {
      adders_.emplace_back(layouts_.emplace_back(*set.basis, true));
      require_alike(layouts_.back());
    }
  }

  void visit(Span span, double* totals) {
    for (int k = 0; k < count_of(sets_); ++k) {
      sets_[k].basis->read(block_, span);
      read_weights(sets_[k].scores, span, values_[0]);
      read_weights(sets_[k].information, span, values_[1]);
      adders_[k].add(block_, values_[0], values_[1], totals);
    }
  }

 private:
  void require_alike(const GramLayout& layout) const {
    if (layout.pass.totals != layouts_[0].pass.totals || layout.weighted != layouts_[0].weighted)
      throw std::invalid_argument("the sets of rows have different columns");
  }

  const std::vector<ScoredRows>& sets_;
  std::deque<GramLayout> layouts_;
  std::deque<GramAdder> adders_;
  Block block_{sets_[0].basis->form().size()};
  Buffers values_{2};
};

// The totals are a matrix, with the score and then the information.
class WithinAdder {
 public:
  WithinAdder(const WithinColumns& columns, Column scores, Column information)
      : block_(columns),
        scores_(scores),
        information_(information),
        weighted_(columns.count() + 2) {}

  void visit(Span span, double* totals) {
    block_.read(span);
    const Columns columns = block_.columns();
    double* weights = weighted_[columns.count + 1];
    read_weights(scores_, span, weighted_[0]);
    read_weights(information_, span, weights);
    for (int k = 0; k < columns.count; ++k)
      kernels().multiply(columns.values[k], weights, span.padded(), weighted_[k + 1]);
    kernels().cross_product(columns, weighted_.first(columns.count + 1), span.padded(), false,
                            totals, columns.count);
  }

 private:
  WithinBlock block_;
  Column scores_;
  Column information_;
  Buffers weighted_;
};

template <class Adder, class... Arguments>
Visitor visitor_of(const Arguments&... arguments) {
  return [adder = std::make_shared<Adder>(arguments...)](Span span, double* totals) {
    adder->visit(span, totals);
  };
}

}  // namespace

Evaluation read_products(const double* products, Index size) {
  const Eigen::Map<const Matrix> both(products, size, size + 1);
  return {0, both.col(0), both.rightCols(size)};
}

std::vector<Evaluation> sum_clusters(const std::vector<ScoredRows>& sets, Groups clusters,
                                     Workers& workers) {
  const int size = sets.at(0).basis->size();
  std::vector<Evaluation> each(clusters.count, {0, Vector::Zero(size), Matrix::Zero(size, size)});
  for (const ScoredRows& set : sets) {
    const GroupSums sums(*set.basis, set.scores, set.information, clusters, workers);
    for (int k = 0; k < clusters.count; ++k) {
      const Evaluation more = sums.of(k);
      each[k].score += more.score;
      each[k].information += more.information;
    }
  }
  return each;
}

std::vector<Deletion> delete_clusters(const std::vector<Evaluation>& clusters,
                                      const Matrix& triangle, Workers& workers) {
  WholeFit fit{triangle, Matrix::Zero(triangle.rows(), triangle.cols())};
  for (const Evaluation& cluster : clusters) fit.information += cluster.information;
  std::vector<Deletion> deletions(clusters.size());
  workers.run(count_of(clusters), [&]() -> Workers::Task {
    return [&](Index k) {
      Workers alone = Workers::inside(workers);
      deletions[k] = fit.without(clusters[k], alone);
      workers.checkpoint();
    };
  });
  return deletions;
}

std::vector<Deletion> delete_clusters(const std::vector<ScoredRows>& sets, const Matrix& triangle,
                                      Groups clusters, Workers& workers) {
  // A few clusters are summed faster side by side, which reads the rows nearly in order.
  constexpr Index kFewClusters = 500;
  constexpr Index kMostTotals = 1 << 23;
  if (clusters.count <= std::min(kFewClusters, kMostTotals / triangle.size()))
    return delete_clusters(sum_clusters(sets, clusters, workers), triangle, workers);
  const GramLayout layout(*sets.at(0).basis, true);
  const RowSums sums{layout.pass, [&] { return visitor_of<SetsAdder>(sets); },
                     [&](const double* totals) { return layout.read(totals); }};
  return delete_in_turn(sums, {triangle, {}}, clusters, workers);
}

std::vector<Deletion> delete_clusters(const WithinColumns& columns, int effects, Column scores,
                                      Column information, Groups clusters, Workers& workers) {
  const Index size = columns.count();
  const RowSums sums{{columns.design.rows(), 100.0 + columns.count() * (10.0 + columns.count()),
                      size * (size + 1)},
                     [&] { return visitor_of<WithinAdder>(columns, scores, information); },
                     [&](const double* totals) { return read_products(totals, size); }};
  return delete_in_turn(sums, {Matrix::Identity(size, size), {}, effects}, clusters, workers);
}

}  // namespace marginsfast
