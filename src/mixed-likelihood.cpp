#include "mixed-likelihood.h"

#include <algorithm>
#include <numeric>

#include "rows.h"

namespace marginsfast {

namespace {

// The totals of a pass. The standard deviation has one more slot, after those of the basis.
struct Totals {
  Totals(double* start, Index slots)
      : log_likelihood(*start), sd_score(start[1]), information(start + 2, slots + 1, slots + 1) {}
  static Index size(Index slots) { return 2 + (slots + 1) * (slots + 1); }

  double& log_likelihood;
  double& sd_score;
  // Each pair of slots is in one triangle or the other. It lacks the rows' own information in the
  // coefficients, which is an ordinary weighted sum.
  Eigen::Map<Matrix> information;
};

}  // namespace

// Adds the groups that start within a span of the sorted rows.
class MixedLikelihood::GroupAdder {
 public:
  GroupAdder(MixedLikelihood* whole, double sd)
      : whole_(*whole),
        moments_(whole->moments_),
        sd_(sd),
        sd_slot_(whole->basis_.slots()),
        posterior_(whole->objective_, moments_.index.data(), sd, whole->accuracy_),
        block_(whole->basis_.form().size()),
        place_(sd_slot_ + 1, -1) {}

  void visit(Span span, double* start) {
    Totals totals(start, sd_slot_);
    const std::vector<int>& starts = whole_.starts_;
    auto group = std::lower_bound(starts.begin(), starts.end(), span.first) - starts.begin();
    for (; starts[group] < span.first + span.count; ++group) {
      const int* rows = &whole_.order_[starts[group]];
      const int count = starts[group + 1] - starts[group];
      totals.log_likelihood += posterior_.integrate(rows, count, whole_.hints_[group]);
      if (posterior_.batches() == 0) continue;
      for (int done = 0; done < count; done += kBlockRows) {
        const Span part{0, std::min(kBlockRows, count - done), rows + done};
        add_row_moments(part, done, totals);
        add_slot_scores(part, done, totals);
      }
      subtract_variance(totals);
      record_intercept(group);
    }
  }

 private:
  Index nodes() const { return Index{kMostLanes} * posterior_.batches(); }

  // The group's score in one slot, at the nodes of one batch.
  Eigen::Map<Nodes> scores_of(int slot, int batch) {
    if (place_[slot] < 0) {
      place_[slot] = count_of(touched_);
      touched_.push_back(slot);
      scores_.resize(scores_.size() + nodes(), 0.0);
    }
    return Eigen::Map<Nodes>(&scores_[place_[slot] * nodes() + Index{kMostLanes} * batch]);
  }

  void add_row_moments(Span span, int first, Totals& totals) {
    for (int i = 0; i < span.count; ++i) {
      Nodes score = Nodes::Zero(), sd_score = score, curvature = score, cross = score, own = score;
      for (int k = 0; k < posterior_.batches(); ++k) {
        const Batch& batch = posterior_.batch(k);
        const Nodes row_score = batch.mass * posterior_.scores(k).col(first + i);
        const Nodes row_curvature = batch.mass * posterior_.curvatures(k).col(first + i);
        score += row_score;
        sd_score += row_score * batch.position;
        curvature += row_curvature;
        cross += row_curvature * batch.position;
        own += row_curvature * batch.position.square();
      }
      const int row = span.picks[i];
      moments_.score[row] = score.sum();
      totals.sd_score += moments_.sd_score[row] = sd_score.sum();
      moments_.curvature[row] = curvature.sum();
      cross_[0][i] = cross.sum();
      totals.information(sd_slot_, sd_slot_) += own.sum();
    }
  }

  void add_slot_scores(Span span, int first, Totals& totals) {
    whole_.basis_.read(block_, span);
    const Form& form = block_.form();
    auto cross = totals.information.col(sd_slot_);
    for (int j = 0; j < count_of(form.dense); ++j) {
      const double* values = block_.dense().values[j];
      cross[form.dense[j].slot] += std::inner_product(values, values + span.count, cross_[0], 0.0);
    }
    for (int k = 0; k < posterior_.batches(); ++k) {
      const auto scores = posterior_.scores(k).middleCols(first, span.count);
      Nodes sum = Nodes::Zero();
      for (int i = 0; i < span.count; ++i) sum += scores.col(i);
      scores_of(sd_slot_, k) += sum * posterior_.batch(k).position;
      for (int j = 0; j < count_of(form.dense); ++j) {
        sum.setZero();
        for (int i = 0; i < span.count; ++i) sum += block_.dense().values[j][i] * scores.col(i);
        scores_of(form.dense[j].slot, k) += sum;
      }
    }
    for (int j = 0; j < count_of(form.celled); ++j) {
      for (int i = 0; i < span.count; ++i) {
        const int slot = form.celled[j].slot + block_.cells(j)[i];
        const double value = block_.celled_values(j)[i];
        cross[slot] += value * cross_[0][i];
        for (int k = 0; k < posterior_.batches(); ++k)
          scores_of(slot, k) += value * posterior_.scores(k).col(first + i);
      }
    }
  }

  void subtract_variance(Totals& totals) {
    const int size = count_of(touched_);
    roots_.clear();
    for (int k = 0; k < posterior_.batches(); ++k)
      roots_.emplace_back(posterior_.batch(k).mass.sqrt());
    columns_.clear();
    for (const int slot : touched_) {
      double mean = 0;
      for (int k = 0; k < posterior_.batches(); ++k)
        mean += (posterior_.batch(k).mass * scores_of(slot, k)).sum();
      for (int k = 0; k < posterior_.batches(); ++k)
        scores_of(slot, k) = (scores_of(slot, k) - mean) * roots_[k];
      columns_.push_back(scores_of(slot, 0).data());
    }
    variance_.assign(Index{size} * size, 0.0);
    const Columns centred{columns_.data(), size};
    kernels().cross_product(centred, centred, static_cast<int>(nodes()), true, variance_.data(),
                            size);
    for (int j = 0; j < size; ++j) {
      for (int i = 0; i <= j; ++i)
        totals.information(touched_[i], touched_[j]) -= variance_[i + Index{size} * j];
      place_[touched_[j]] = -1;
    }
    touched_.clear();
    scores_.clear();
  }

  void record_intercept(Index group) {
    double mean = 0;
    double square = 0;
    for (int k = 0; k < posterior_.batches(); ++k) {
      const Batch& batch = posterior_.batch(k);
      mean += (batch.mass * batch.position).sum();
      square += (batch.mass * batch.position.square()).sum();
    }
    moments_.mean[group] = sd_ * mean;
    moments_.spread[group] = sd_ * std::sqrt(std::max(square - mean * mean, 0.0));
  }

  MixedLikelihood& whole_;
  MixedMoments& moments_;
  double sd_;
  int sd_slot_;
  Posterior posterior_;
  Block block_;
  Buffers cross_{1};          // Each row's information between its index and the deviation.
  std::vector<int> touched_;  // The slots of the present group,
  std::vector<int> place_;    // and each slot's place among them, or -1.
  std::vector<double> scores_;
  std::vector<Nodes> roots_;
  std::vector<const double*> columns_;
  std::vector<double> variance_;
};

MixedLikelihood::MixedLikelihood(const Basis& basis, const Objective& objective, Groups groups,
                                 double accuracy, Workers& workers)
    : basis_(basis),
      objective_(objective),
      accuracy_(accuracy),
      workers_(workers),
      order_(basis.design().rows()),
      starts_(groups.count + 1),
      hints_(groups.count) {
  const int rows = count_of(order_);
  for (int row = 0; row < rows; ++row) ++starts_[groups.codes[row]];
  std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
  std::vector<int> next = starts_;
  for (int row = 0; row < rows; ++row) order_[next[groups.codes[row] - 1]++] = row;
  for (auto* values : {&moments_.index, &moments_.score, &moments_.sd_score, &moments_.curvature})
    values->resize(rows);
  for (auto* values : {&moments_.mean, &moments_.spread}) values->resize(groups.count);
}

Evaluation MixedLikelihood::evaluate(const Vector& point) {
  const Design& design = basis_.design();
  const int size = basis_.size();
  const int slots = basis_.slots();
  row_indices(design, {design.theta(basis_.to_model(point.head(size)).data())},
              moments_.index.data(), workers_);
  const Pass pass{design.rows(), 1000.0 + 40 * basis_.form().size(), Totals::size(slots)};
  AlignedVector sums = run_pass_with<GroupAdder>(pass, workers_, this, point[size]);
  const Totals totals(sums.data(), slots);
  Matrix by_slots = totals.information + totals.information.transpose();
  by_slots.diagonal() /= 2;

  const Evaluation rows = GroupSums(basis_, {moments_.score.data(), nullptr},
                                    {moments_.curvature.data(), nullptr}, {}, workers_)
                              .of_all();
  const Vector cross = basis_.collect(Vector(by_slots.col(slots).head(slots)));
  Evaluation whole{totals.log_likelihood, Vector(size + 1), Matrix(size + 1, size + 1)};
  whole.score << rows.score, totals.sd_score;
  whole.information << rows.information +
                           basis_.collect(Matrix(by_slots.topLeftCorner(slots, slots))),
      cross, cross.transpose(), by_slots(slots, slots);
  return whole;
}

}  // namespace marginsfast
