#include "averages.h"

#include <algorithm>
#include <cfloat>
#include <cmath>

#include "eigen.h"
#include "stage-rows.h"

namespace marginsfast {

// One thread's share of the pass.
class Averages::Adder {
 public:
  Adder(const Averages& job, const Thetas& thetas, Column weights)
      : job_(job), weights_(weights), rows_(job.plan_, thetas) {}

  void visit(Span span, double* totals) {
    read(span);
    if (job_.audit_) audit(span, totals);
    add(totals);
  }

  // Visits the rows at each of several sets of coefficients.
  void visit(Span span, const std::vector<Thetas>& thetas, std::vector<AlignedVector>& totals) {
    read(span);
    for (int k = 0; k < count_of(thetas); ++k) {
      rows_.use(thetas[k]);
      add(totals[k].data());
    }
  }

 private:
  void read(Span span) {
    rows_.read(span);
    ones_.read(job_.ones_, span);
    space_.read_groups(job_.groups_, span);
    read_weights(weights_, span, weight_[0]);
    has_gaps_ = weights_ && !kernels().all_within(weight_[0], DBL_MIN, DBL_MAX, ones_.rows());
    for (int i = 0; has_gaps_ && i < ones_.rows(); ++i) weight_[1][i] = weight_[0][i] > 0 ? 1 : 0;
  }

  void audit(Span span, double* totals) {
    job_.audit_->add(rows_.index(), span, audit_space_, by_index_[job_.score_column_], totals);
    if (job_.audit_->has_scores() && !job_.score_rides())
      job_.score_.add(rows_.block(), by_index_.first(1), space_, totals);
  }

  void add(double* totals) {
    job_.weight_.add(ones_, weight_.first(1), space_, totals);
    const int stages = count_of(job_.plan_.stages);
    for (int first = 0; first < stages; first += job_.batch_) {
      const int count = std::min(job_.batch_, stages - first);
      for (int k = 0; k < count; ++k) add_stage(first + k, k, totals);
      const Batch& batch = job_.batches_[first / job_.batch_];
      batch.values.add(ones_, values_.first(count * job_.plain_sums_), space_, totals);
      if (job_.with_jacobian_)
        batch.by_index.add(rows_.block(), by_index_.first(batch.columns), space_, totals);
    }
  }

  void add_stage(int number, int place, double* totals) {
    const Stage& stage = job_.plan_.stages[number];
    const Shape& shape = job_.plan_.shape();
    const int full = job_.full_pairs_;
    const auto weigh = [&](const double* values, double* out) {
      kernels().multiply(values, weight_[0], ones_.rows(), out);
      // A row with no weight adds nothing, even if its value is not defined.
      if (has_gaps_) kernels().keep_matches(weight_[1], 1, ones_.rows(), out);
    };
    rows_.evaluate(stage);
    int plain = place * job_.plain_sums_;
    for (int m = 0; m < shape.outcomes; ++m) weigh(rows_.value(m), values_[plain++]);
    if (!job_.with_jacobian_) return;
    for (int k = 0; k < count_of(shape.pairs); ++k)
      weigh(rows_.gradient(kMoved, k), k < full ? by_index_[place * full + k] : values_[plain++]);
    for (const Part part : {kMoved, kFirst, kSecond, kMixed}) {
      if (stage.parts[part].size() == 0) continue;
      for (int k = 0; part != kMoved && k < full; ++k) weigh(rows_.gradient(part, k), scratch_[k]);
      const Columns weighted =
          part == kMoved ? by_index_.range(place * full, full) : scratch_.first(full);
      job_.parts_[number][part].add(rows_.part(part), weighted, space_, totals);
    }
  }

  const Averages& job_;
  Column weights_;
  StageRows rows_;
  Block ones_{1};
  Buffers weight_{2};  // The weights, and with gaps whether each is positive.
  bool has_gaps_ = false;
  Buffers scratch_{job_.full_pairs_};
  Buffers values_{job_.batch_ * job_.plain_sums_};
  Buffers by_index_{job_.batch_ * job_.full_pairs_ + 1};
  SumSpace space_;
  Buffers audit_space_{4};
};

Averages::Averages(const Plan& plan, Groups groups, bool with_jacobian, StoredRows stored)
    : plan_(plan),
      groups_(groups),
      with_jacobian_(with_jacobian),
      full_pairs_(plan.shape().full_pairs()),
      plain_sums_(plan.shape().outcomes +
                  (with_jacobian ? count_of(plan.shape().pairs) - full_pairs_ : 0)),
      batch_(std::max(1, 16 / full_pairs_)),
      pass_{plan.design.rows(), plan.operations_per_row()} {
  if (stored.index) audit_.emplace(stored, pass_);
  weight_ = SlotSums(ones_, 1, groups.count, pass_);
  const int stages = count_of(plan.stages);
  for (int first = 0; first < stages; first += batch_) {
    const int count = std::min(batch_, stages - first);
    Batch& batch = batches_.emplace_back();
    batch.values = SlotSums(ones_, count * plain_sums_, groups.count, pass_);
    batch.columns = count * full_pairs_;
    if (first == 0 && audit_ && audit_->has_scores() && with_jacobian && groups.count == 1)
      score_column_ = batch.columns++;
    if (with_jacobian)
      batch.by_index = SlotSums(plan.design.form(), batch.columns, groups.count, pass_);
  }
  if (audit_)
    score_ = score_rides() ? batches_[0].by_index : SlotSums(plan.design.form(), 1, 1, pass_);
  for (int stage = 0; with_jacobian && stage < stages; ++stage) {
    auto& sums = parts_.emplace_back();
    for (int part = 0; part < kParts; ++part)
      sums[part] = SlotSums(plan.stages[stage].parts[part], full_pairs_, groups.count, pass_);
  }
}

double Averages::plain_sum(const double* totals, int stage, int column, int group) const {
  return batches_[stage / batch_].values.dense_sum(totals, 0, stage % batch_ * plain_sums_ + column,
                                                   group);
}

void Averages::stage_jacobian(const double* totals, int stage, int group,
                              std::vector<double>& by_slot, double* out) const {
  const double scale = 1 / weight_.dense_sum(totals, 0, 0, group);
  const Stage& recipe = plan_.stages[stage];
  const Shape& shape = plan_.shape();
  const Index columns = plan_.design.coefficients();
  for (int k = 0; k < count_of(shape.pairs); ++k) {
    const Pair pair = shape.pairs[k];
    double* column = out + Index{plan_.coefficients()} * pair.outcome;
    if (k >= full_pairs_) {
      column[columns * shape.full + pair.index - shape.full] =
          scale * plain_sum(totals, stage, shape.outcomes + k - full_pairs_, group);
      continue;
    }
    std::fill(by_slot.begin(), by_slot.end(), 0.0);
    batches_[stage / batch_].by_index.add_to_slots(totals, stage % batch_ * full_pairs_ + k, group,
                                                   scale, by_slot.data(),
                                                   recipe.moved ? &recipe.moved_terms : nullptr);
    for (const SlotSums& sums : parts_[stage])
      sums.add_to_slots(totals, k, group, scale, by_slot.data());
    plan_.design.collect(by_slot.data(), column + columns * pair.index);
  }
}

void Averages::assemble(const double* totals, const Thetas& thetas, AverageOutput out) const {
  const Design& design = plan_.design;
  const Shape& shape = plan_.shape();
  const Index width = with_jacobian_ ? plan_.coefficients() : 0;
  const Index columns = with_jacobian_ ? design.coefficients() : 0;
  std::vector<double> by_slot(design.slots());
  // A scaled quantity also depends on the coefficients through its scale.
  std::vector<Eigen::VectorXd> scale_gradients(plan_.sources.size());
  for (int k = 0; with_jacobian_ && k < count_of(plan_.sources); ++k) {
    if (!plan_.sources[k].scaled) continue;
    std::fill(by_slot.begin(), by_slot.end(), 0.0);
    for (const Strip& strip : plan_.sources[k].slope.dense) by_slot[strip.slot] += strip.scale;
    scale_gradients[k].resize(columns);
    design.collect(by_slot.data(), scale_gradients[k].data());
  }
  Eigen::MatrixXd stage_jacobians =
      Eigen::MatrixXd::Zero(width, Index{shape.outcomes} * count_of(plan_.stages));
  for (int group = 0; group < groups_.count; ++group) {
    for (int stage = 0; width > 0 && stage < count_of(plan_.stages); ++stage)
      stage_jacobian(totals, stage, group, by_slot,
                     &stage_jacobians(0, Index{shape.outcomes} * stage));
    const double weight = weight_.dense_sum(totals, 0, 0, group);
    for (int result = 0; result < plan_.results(); ++result) {
      const Effect& effect = plan_.effects[result / shape.outcomes];
      const int outcome = result % shape.outcomes;
      const Index position = Index{groups_.count} * result + group;
      Eigen::Map<Eigen::VectorXd> jacobian(width > 0 ? out.jacobian + width * position : nullptr,
                                           width);
      jacobian.setZero();
      double estimate = 0;
      double size = 0;
      double steepness = 0;
      for (int k = 0; k < count_of(effect); ++k) {
        if (effect[k] == kNoQuantity) continue;
        const Source& source = plan_.sources[effect[k]];
        for (int index = 0; index < source.shares(shape); ++index) {
          const int stage = source.stage + index;
          const double mean = plain_sum(totals, stage, outcome, group) / weight;
          const double scale = kSigns[k] * source.scale(thetas.full[index]);
          estimate += scale * mean;
          const auto slopes = stage_jacobians.col(Index{shape.outcomes} * stage + outcome);
          jacobian += scale * slopes;
          if (width > 0 && effect[1] != kNoQuantity) {
            size += std::abs(scale * mean);
            steepness += std::abs(scale) * slopes.lpNorm<Eigen::Infinity>();
          }
          if (source.scaled)
            jacobian.segment(columns * index, columns) +=
                kSigns[k] * mean * scale_gradients[effect[k]];
        }
      }
      // Quantities that are equal differ by rounding alone, which would pass for a precise effect.
      constexpr double kRounding = 1e-13;
      if (steepness > 0 && std::abs(estimate) < kRounding * size &&
          jacobian.lpNorm<Eigen::Infinity>() <= kRounding * steepness) {
        estimate = 0;
        jacobian.setZero();
      }
      out.estimates[position] = estimate;
    }
  }
}

std::optional<AuditReport> Averages::compute(const double* coefficients, Column weights,
                                             AverageOutput out, Workers& workers) const {
  const Thetas thetas = plan_.thetas(coefficients);
  const AlignedVector totals = run_pass_with<Adder>(pass_, workers, *this, thetas, weights);
  assemble(totals.data(), thetas, out);
  if (!audit_) return std::nullopt;
  AuditReport report = audit_->report(totals.data());
  std::vector<double> by_slot(plan_.design.slots());
  score_.add_to_slots(totals.data(), score_column_, 0, 1, by_slot.data());
  report.score.resize(plan_.design.coefficients());
  plan_.design.collect(by_slot.data(), report.score.data());
  return report;
}

// A block is read once for a batch of replicates. Each replicate's sums run through the rows in
// order, so they do not depend on which others share its batch.
void Averages::replicate(const double* coefficients, Index count, Column weights, double* out,
                         Workers& workers) const {
  constexpr Index kMostReplicates = 32;
  constexpr Index kMostTotals = 1 << 16;
  const Index batch = std::clamp<Index>(
      std::min(kMostTotals / pass_.totals, count / workers.threads()), 1, kMostReplicates);
  workers.run((count + batch - 1) / batch, [&]() -> Workers::Task {
    return [&](Index task) {
      const Index start = task * batch;
      std::vector<Thetas> thetas;
      for (Index k = start; k < std::min(count, start + batch); ++k)
        thetas.push_back(plan_.thetas(coefficients + plan_.coefficients() * k));
      std::vector<AlignedVector> totals(thetas.size(), AlignedVector(pass_.totals));
      Adder adder(*this, thetas[0], weights);
      for (Index first = 0; first < pass_.rows; first += kBlockRows) {
        adder.visit(block_from(first, pass_.rows), thetas, totals);
        workers.checkpoint();
      }
      for (int k = 0; k < count_of(thetas); ++k)
        assemble(totals[k].data(), thetas[k], {out + size() * (start + k), nullptr});
    };
  });
}

}  // namespace marginsfast
