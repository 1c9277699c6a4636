#include "evaluation.h"

#include <algorithm>

namespace marginsfast {

namespace {

class Evaluator {
 public:
  Evaluator(const Basis& basis, const Objective& objective, const GramLayout& layout,
            const Vector& theta, Curvature curvature, Index hits)
      : basis_(basis),
        threshold_(objective.threshold),
        hits_(hits),
        layout_(layout),
        theta_(theta),
        curvature_(curvature),
        block_(layout.form.size()),
        contributions_(objective),
        adder_(layout) {}

  void visit(Span span, double* totals) {
    basis_.read(block_, span);
    block_.index(theta_.data(), index_[0]);
    totals[layout_.log_likelihood] +=
        contributions_.evaluate(index_[0], span, curvature_, columns_ahead());
    adder_.add(block_, contributions_.score(), contributions_.curvature(), totals);
    if (!threshold_) return;
    totals[hits_] += kernels().weigh_hits(index_[0], *threshold_, contributions_.outcome(),
                                          contributions_.weight(), block_.rows());
  }

 private:
  // Memory can fetch about a dozen columns while the link is worked out. The products that follow
  // ask for the others, from the first on.
  Columns columns_ahead() const {
    const Columns dense = block_.dense();
    const int count = std::min(dense.count, 12);
    return {dense.values + dense.count - count, count};
  }

  const Basis& basis_;
  std::optional<double> threshold_;
  Index hits_;
  const GramLayout& layout_;
  const Vector& theta_;
  Curvature curvature_;
  Block block_;
  Contributions contributions_;
  GramAdder adder_;
  Buffers index_{1};
};

// Sorts a window of rows by group, so that each block holds one group and its rows are in cache.
class GroupAdder {
 public:
  static constexpr int kWindowBlocks = 32;

  struct Job {
    const Basis& basis;
    const GramLayout& layout;
    Column scores;
    Column information;
    Groups groups;
    Index width;  // Of one group's totals.
  };

  explicit GroupAdder(const Job& job)
      : job_(job), block_(job.layout.form.size()), adder_(job.layout), members_(job.groups.count) {}

  void visit(Span start, double* totals) {
    const Index left = job_.basis.design().rows() - start.first;
    for (int i = 0; i < std::min<Index>(left, Index{kWindowBlocks} * kBlockRows); ++i) {
      const int* codes = job_.groups.codes;
      members_[codes != nullptr ? codes[start.first + i] - 1 : 0].push_back(i);
    }
    for (int group = 0; group < job_.groups.count; ++group) {
      std::vector<int>& rows = members_[group];
      for (int done = 0; done < count_of(rows); done += kBlockRows) {
        const Span span{start.first, std::min(kBlockRows, count_of(rows) - done), &rows[done]};
        job_.basis.read(block_, span);
        read_weights(job_.scores, span, values_[0]);
        read_weights(job_.information, span, values_[1]);
        adder_.add(block_, values_[0], values_[1], totals + job_.width * group);
      }
      rows.clear();
    }
  }

 private:
  const Job& job_;
  Block block_;
  GramAdder adder_;
  Buffers values_{2};
  std::vector<std::vector<int>> members_;
};

}  // namespace

Evaluation evaluate(const Basis& basis, const Objective& objective, const Vector& working,
                    std::optional<Curvature> curvature, Workers& workers) {
  if (objective.stream != nullptr) return objective.stream->evaluate(basis, working, curvature);
  GramLayout layout(basis, curvature.has_value());
  layout.pass.stride = objective.stride;
  const Index hits = layout.pass.reserve(1);
  const AlignedVector totals =
      run_pass_with<Evaluator>(layout.pass, workers, basis, objective, layout, basis.theta(working),
                               curvature.value_or(Curvature::kExpected), hits);
  Evaluation evaluation = layout.read(totals.data());
  evaluation.hits = totals[hits];
  return evaluation;
}

GroupSums::GroupSums(const Basis& basis, Column scores, Column information, Groups groups,
                     Workers& workers)
    : basis_(basis) {
  const GramLayout layout(basis, true);
  width_ = layout.width();
  Pass pass = layout.pass;
  pass.stride = GroupAdder::kWindowBlocks;
  pass.operations_per_row *= GroupAdder::kWindowBlocks;
  pass.totals = width_ * groups.count;
  const GroupAdder::Job job{basis, layout, scores, information, groups, width_};
  totals_ = run_pass_with<GroupAdder>(pass, workers, job);
}

Evaluation GroupSums::of(int group) const {
  return GramLayout(basis_, true).read(&totals_[width_ * group]);
}

Evaluation GroupSums::of_all() const {
  const Index groups = static_cast<Index>(totals_.size()) / width_;
  const Vector totals = Eigen::Map<const Matrix>(totals_.data(), width_, groups).rowwise().sum();
  return GramLayout(basis_, true).read(totals.data());
}

}  // namespace marginsfast
