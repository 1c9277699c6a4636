#include "averages.h"

#include <Eigen/Core>
#include <algorithm>

#include "step-rows.h"

namespace marginsfast {

// One thread's share of the pass.
class Averages::Adder {
 public:
  Adder(const Averages& job, const std::vector<double>& theta, Column weights)
      : job_(job), weights_(weights), rows_(job.plan_, theta) {}

  void visit(Span span, double* totals) {
    rows_.read(span);
    if (job_.audit_) job_.audit_->add(rows_.block(), rows_.index(), span, audit_space_, totals);
    ones_.read(job_.ones_, span);
    space_.read_groups(job_.groups_, span);
    read_weights(weights_, span, weight_[0]);
    job_.weight_.add(ones_, weight_.first(1), space_, totals);
    const int steps = count_of(job_.plan_.steps);
    for (int first = 0; first < steps; first += kBatch) {
      const int count = std::min(kBatch, steps - first);
      for (int k = 0; k < count; ++k) add_step(first + k, k, totals);
      const Batch& batch = job_.batches_[first / kBatch];
      batch.values.add(ones_, values_.first(count), space_, totals);
      if (job_.with_jacobian_)
        batch.by_index.add(rows_.block(), by_index_.first(count), space_, totals);
    }
  }

 private:
  void add_step(int number, int column, double* totals) {
    const Step& step = job_.plan_.steps[number];
    const auto weigh = [&](const double* values, double* out) {
      kernels().multiply(values, weight_[0], ones_.rows(), out);
    };
    rows_.evaluate(step);
    weigh(rows_.value(), values_[column]);
    if (!job_.with_jacobian_) return;
    weigh(rows_.gradient(kMoved), by_index_[column]);
    for (const Part part : {kMoved, kFirst, kSecond, kMixed}) {
      if (step.parts[part].size() == 0) continue;
      if (part != kMoved) weigh(rows_.gradient(part), scratch_[0]);
      const double* weighted = part == kMoved ? by_index_[column] : scratch_[0];
      job_.parts_[number][part].add(rows_.part(part), {&weighted, 1}, space_, totals);
    }
  }

  const Averages& job_;
  Column weights_;
  StepRows rows_;
  Block ones_{1};
  Buffers weight_{1};
  Buffers scratch_{1};
  Buffers values_{kBatch};
  Buffers by_index_{kBatch};
  SumSpace space_;
  Audit::Space audit_space_;
};

Averages::Averages(const Plan& plan, Groups groups, bool with_jacobian, StoredRows stored)
    : plan_(plan),
      groups_(groups),
      with_jacobian_(with_jacobian),
      pass_{plan.design.rows(), plan.operations_per_row()} {
  if (stored.index) audit_.emplace(plan.design, stored, pass_);
  weight_ = SlotSums(ones_, 1, groups.count, pass_);
  const int steps = count_of(plan.steps);
  for (int first = 0; first < steps; first += kBatch) {
    const int count = std::min(kBatch, steps - first);
    Batch& batch = batches_.emplace_back();
    batch.values = SlotSums(ones_, count, groups.count, pass_);
    if (with_jacobian) batch.by_index = SlotSums(plan.design.form(), count, groups.count, pass_);
  }
  for (int step = 0; with_jacobian && step < steps; ++step) {
    auto& sums = parts_.emplace_back();
    for (int part = 0; part < kParts; ++part)
      sums[part] = SlotSums(plan.steps[step].parts[part], 1, groups.count, pass_);
  }
}

void Averages::step_jacobian(const double* totals, int step, int group,
                             std::vector<double>& by_slot, double* out) const {
  const double scale = 1 / weight_.dense_sum(totals, 0, 0, group);
  const Step& recipe = plan_.steps[step];
  std::fill(by_slot.begin(), by_slot.end(), 0.0);
  batches_[step / kBatch].by_index.add_to_slots(totals, step % kBatch, group, scale, by_slot.data(),
                                                recipe.moved ? &recipe.moved_terms : nullptr);
  for (const SlotSums& sums : parts_[step])
    sums.add_to_slots(totals, 0, group, scale, by_slot.data());
  plan_.design.collect(by_slot.data(), out);
}

void Averages::assemble(const double* totals, const std::vector<double>& theta,
                        AverageOutput out) const {
  const Design& design = plan_.design;
  const Index width = with_jacobian_ ? design.coefficients() : 0;
  std::vector<double> by_slot(design.slots());
  // A scaled quantity also depends on the coefficients through its scale.
  std::vector<std::vector<double>> scale_gradients(plan_.sources.size());
  for (int k = 0; with_jacobian_ && k < count_of(plan_.sources); ++k) {
    if (!plan_.sources[k].scaled) continue;
    std::fill(by_slot.begin(), by_slot.end(), 0.0);
    for (const Strip& strip : plan_.sources[k].slope.dense) by_slot[strip.slot] += strip.scale;
    scale_gradients[k].resize(width);
    design.collect(by_slot.data(), scale_gradients[k].data());
  }
  std::vector<double> step_jacobians(width * count_of(plan_.steps));
  for (int group = 0; group < groups_.count; ++group) {
    for (int step = 0; width > 0 && step < count_of(plan_.steps); ++step) {
      step_jacobian(totals, step, group, by_slot, &step_jacobians[width * step]);
    }
    const double weight = weight_.dense_sum(totals, 0, 0, group);
    Index position = group;
    for (const Effect& effect : plan_.effects) {
      Eigen::Map<Eigen::VectorXd> jacobian(width > 0 ? out.jacobian + width * position : nullptr,
                                           width);
      const auto view = [&](const double* values) {
        return Eigen::Map<const Eigen::VectorXd>(values, width);
      };
      jacobian.setZero();
      double estimate = 0;
      for (int k = 0; k < count_of(effect); ++k) {
        if (effect[k] == kNoQuantity) continue;
        const Source& source = plan_.sources[effect[k]];
        const double mean = batches_[source.step / kBatch].values.dense_sum(
                                totals, 0, source.step % kBatch, group) /
                            weight;
        const double scale = kSigns[k] * source.scale(theta);
        estimate += scale * mean;
        jacobian += scale * view(step_jacobians.data() + width * source.step);
        if (source.scaled) jacobian += kSigns[k] * mean * view(scale_gradients[effect[k]].data());
      }
      out.estimates[position] = estimate;
      position += groups_.count;
    }
  }
}

std::optional<AuditReport> Averages::compute(const double* coefficients, Column weights,
                                             AverageOutput out, Workers& workers) const {
  const std::vector<double> theta = plan_.design.theta(coefficients);
  const AlignedVector totals = run_pass_with<Adder>(pass_, workers, *this, theta, weights);
  assemble(totals.data(), theta, out);
  if (!audit_) return std::nullopt;
  return audit_->report(totals.data());
}

}  // namespace marginsfast
