#include "jackknife.h"

#include <algorithm>

namespace marginsfast {

namespace {

Deletion delete_cluster(const Matrix& triangle, const Matrix& whole, const Evaluation& cluster,
                        Workers& workers) {
  constexpr double kRounding = 1e-10;
  const Cholesky rest(whole - cluster.information, kRounding * whole.diagonal(), workers);
  const auto whiten = [&](const Vector& vector) -> Vector {
    return triangle.triangularView<Eigen::Upper>() * vector;
  };
  Deletion deletion{whiten(rest.solve(cluster.score)), Matrix(whole.rows(), rest.weak().size())};
  for (int j = 0; j < count_of(rest.weak()); ++j) {
    const int column = rest.weak()[j];
    Vector blind = whiten(Vector::Unit(whole.rows(), column) - rest.regression(column));
    for (int k = 0; k < j; ++k) blind -= blind.dot(deletion.blind.col(k)) * deletion.blind.col(k);
    blind.normalize();
    deletion.step -= blind.dot(deletion.step) * blind;
    deletion.blind.col(j) = blind;
  }
  return deletion;
}

}  // namespace

std::vector<Deletion> delete_clusters(const Basis& basis, const Matrix& triangle, Column scores,
                                      Column information, Groups clusters, Workers& workers) {
  // Clusters are summed in batches, which bounds the memory.
  const int batch = std::min(clusters.count, GroupSums::most_groups(basis));
  Matrix whole = Matrix::Zero(basis.size(), basis.size());
  if (batch < clusters.count)
    whole = GroupSums(basis, scores, information, {}, 0, 1, workers).of(0).information;
  std::vector<Deletion> deletions(clusters.count);
  for (int first = 0; first < clusters.count; first += batch) {
    const int count = std::min(batch, clusters.count - first);
    const GroupSums sums(basis, scores, information, clusters, first, count, workers);
    if (batch == clusters.count) whole = sums.of_all().information;
    workers.run(count, [&]() -> Workers::Task {
      return [&](Index k) {
        Workers alone = Workers::inside(workers);
        deletions[first + k] = delete_cluster(triangle, whole, sums.of(static_cast<int>(k)), alone);
        workers.checkpoint();
      };
    });
  }
  return deletions;
}

}  // namespace marginsfast
