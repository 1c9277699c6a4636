#include "jackknife.h"

#include <algorithm>

namespace marginsfast {

namespace {

constexpr int kAll = -1;

Evaluation add_up(const std::vector<GroupSums>& sums, int group) {
  const auto read = [&](const GroupSums& one) {
    return group == kAll ? one.of_all() : one.of(group);
  };
  Evaluation total = read(sums[0]);
  for (int k = 1; k < count_of(sums); ++k) {
    const Evaluation more = read(sums[k]);
    total.score += more.score;
    total.information += more.information;
  }
  return total;
}

std::vector<GroupSums> sum_groups(const std::vector<ScoredRows>& sets, Groups groups, int first,
                                  int count, Workers& workers) {
  std::vector<GroupSums> sums;
  sums.reserve(sets.size());
  for (const ScoredRows& rows : sets)
    sums.emplace_back(*rows.basis, rows.scores, rows.information, groups, first, count, workers);
  return sums;
}

}  // namespace

std::vector<Evaluation> sum_clusters(const std::vector<ScoredRows>& sets, Groups clusters,
                                     Workers& workers) {
  const std::vector<GroupSums> sums = sum_groups(sets, clusters, 0, clusters.count, workers);
  std::vector<Evaluation> each(clusters.count);
  for (int k = 0; k < clusters.count; ++k) each[k] = add_up(sums, k);
  return each;
}

Deletion delete_cluster(const Matrix& triangle, const Matrix& whole, const Evaluation& cluster,
                        Workers& workers) {
  constexpr double kRounding = 1e-10;
  const Cholesky rest(whole - cluster.information, kRounding * whole.diagonal(), workers);
  const auto whiten = [&](const Vector& vector) -> Vector { return triangle * vector; };
  Deletion deletion;
  deletion.step = whiten(rest.solve(cluster.score));
  deletion.blind.resize(whole.rows(), count_of(rest.weak()));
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

std::vector<Deletion> delete_clusters(const std::vector<ScoredRows>& sets, const Matrix& triangle,
                                      Groups clusters, Workers& workers) {
  // Clusters are summed in batches, which bounds the memory.
  const int batch =
      std::clamp(GroupSums::most_groups(*sets.at(0).basis) / count_of(sets), 1, clusters.count);
  Matrix whole;
  if (batch < clusters.count) whole = add_up(sum_groups(sets, {}, 0, 1, workers), 0).information;
  std::vector<Deletion> deletions(clusters.count);
  for (int first = 0; first < clusters.count; first += batch) {
    const int count = std::min(batch, clusters.count - first);
    const std::vector<GroupSums> sums = sum_groups(sets, clusters, first, count, workers);
    if (batch == clusters.count) whole = add_up(sums, kAll).information;
    workers.run(count, [&]() -> Workers::Task {
      return [&](Index k) {
        Workers alone = Workers::inside(workers);
        deletions[first + k] =
            delete_cluster(triangle, whole, add_up(sums, static_cast<int>(k)), alone);
        workers.checkpoint();
      };
    });
  }
  return deletions;
}

}  // namespace marginsfast
