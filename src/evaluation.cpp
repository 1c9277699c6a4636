#include "evaluation.h"

#include <algorithm>

namespace marginsfast {

namespace {

// The sums between two celled strips. Strips on the same cells meet only along a diagonal.
struct CellPair {
  int first;
  int second;
  bool diagonal;
  Index start;
};

bool same_cells(const Strip& a, const Strip& b) {
  return std::equal(a.factors.begin(), a.factors.end(), b.factors.begin(), b.factors.end(),
                    [](const Factor& x, const Factor& y) {
                      return x.codes == y.codes && x.stride == y.stride && x.levels == y.levels;
                    });
}

// Where each sum lives among the totals of the pass.
struct Layout {
  Layout(const Basis& basis, bool with_information)
      : form(basis.form()),
        weighted(with_information ? count_of(form.dense) : 0),
        pass{basis.design().rows(), 60.0 + form.size() * (4.0 + 0.25 * weighted)},
        log_likelihood(pass.reserve(1)),
        sums(form, weighted + 1, 1, pass) {
    for (int a = 0; with_information && a < count_of(form.celled); ++a) {
      for (int b = a; b < count_of(form.celled); ++b) {
        const bool diagonal = same_cells(form.celled[a], form.celled[b]);
        const Index across = diagonal ? 1 : form.celled[b].cells;
        pairs.push_back({a, b, diagonal, pass.reserve(across * form.celled[a].cells)});
        pass.operations_per_row += 4;
      }
    }
  }

  const Form& form;
  int weighted;  // The strips meet this many dense strips times the curvature, and then the score.
  Pass pass;
  Index log_likelihood;
  SlotSums sums;
  std::vector<CellPair> pairs;
};

// Adds a block's score and information, given those of its rows in their indices.
class BlockAdder {
 public:
  explicit BlockAdder(const Layout& layout) : layout_(layout), columns_(layout.weighted + 1) {}

  void add(Block& block, const double* score, const double* curvature, double* totals) {
    for (int k = 0; k < layout_.weighted; ++k)
      kernels().multiply(block.dense().values[k], curvature, block.rows(), columns_[k]);
    kernels().copy(score, block.rows(), columns_[layout_.weighted]);
    layout_.sums.add(block, columns_.first(layout_.weighted + 1), space_, totals,
                     layout_.weighted > 0);
    for (const CellPair& pair : layout_.pairs)
      add_pair(block, curvature, pair, totals + pair.start);
  }

 private:
  void add_pair(const Block& block, const double* curvature, const CellPair& pair, double* sums) {
    const int rows = block.rows();
    double* weighted = scratch_[0];
    if (pair.first == pair.second)
      kernels().multiply(block.celled_values(pair.first), curvature, rows, weighted);
    const double* values = block.celled_values(pair.second);
    const int* down = block.cells(pair.first);
    const int* across = block.cells(pair.second);
    const Index stride = pair.diagonal ? 0 : layout_.form.celled[pair.first].cells;
    for (int i = 0; i < rows; ++i) sums[down[i] + stride * across[i]] += weighted[i] * values[i];
  }

  const Layout& layout_;
  Buffers columns_;
  Buffers scratch_{1};
  SumSpace space_;
};

class Evaluator {
 public:
  Evaluator(const Basis& basis, const Objective& objective, const Layout& layout,
            const Vector& theta, Curvature curvature)
      : basis_(basis),
        layout_(layout),
        theta_(theta),
        curvature_(curvature),
        block_(layout.form.size()),
        contributions_(objective),
        adder_(layout) {}

  void visit(Span span, double* totals) {
    basis_.read(block_, span);
    block_.index(theta_.data(), index_[0]);
    totals[layout_.log_likelihood] += contributions_.evaluate(index_[0], span, curvature_);
    adder_.add(block_, contributions_.score(), contributions_.curvature(), totals);
  }

 private:
  const Basis& basis_;
  const Layout& layout_;
  const Vector& theta_;
  Curvature curvature_;
  Block block_;
  Contributions contributions_;
  BlockAdder adder_;
  Buffers index_{1};
};

// Sorts a window of rows by group, so that each block holds one group and its rows are in cache.
class GroupAdder {
 public:
  static constexpr int kWindowBlocks = 32;

  struct Job {
    const Basis& basis;
    const Layout& layout;
    Column scores;
    Column information;
    Groups groups;
    int first;
    int count;
    Index width;  // Of one group's totals.
  };

  explicit GroupAdder(const Job& job)
      : job_(job), block_(job.layout.form.size()), adder_(job.layout), members_(job.count) {}

  void visit(Span start, double* totals) {
    const Index left = job_.basis.design().rows() - start.first;
    for (int i = 0; i < std::min<Index>(left, Index{kWindowBlocks} * kBlockRows); ++i) {
      const int* codes = job_.groups.codes;
      const int group = codes != nullptr ? codes[start.first + i] - 1 - job_.first : 0;
      if (group >= 0 && group < job_.count) members_[group].push_back(i);
    }
    for (int group = 0; group < job_.count; ++group) {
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
  BlockAdder adder_;
  Buffers values_{2};
  std::vector<std::vector<int>> members_;
};

Matrix slot_information(const Layout& layout, const double* totals, int slots) {
  Matrix information = Matrix::Zero(slots, slots);
  const auto put = [&](int i, int j, double sum) { information(i, j) = information(j, i) = sum; };
  const Form& form = layout.form;
  for (int j = 0; j < layout.weighted; ++j) {
    const int slot = form.dense[j].slot;
    for (int i = 0; i <= j; ++i)
      put(form.dense[i].slot, slot, layout.sums.dense_sum(totals, i, j, 0));
    for (int k = 0; k < count_of(form.celled); ++k) {
      for (int cell = 0; cell < form.celled[k].cells; ++cell) {
        put(form.celled[k].slot + cell, slot, layout.sums.celled_sum(totals, k, cell, j, 0));
      }
    }
  }
  for (const CellPair& pair : layout.pairs) {
    const Strip& first = form.celled[pair.first];
    const Strip& second = form.celled[pair.second];
    const double* sum = totals + pair.start;
    for (int j = 0; j < (pair.diagonal ? 1 : second.cells); ++j) {
      for (int i = 0; i < first.cells; ++i)
        put(first.slot + i, second.slot + (pair.diagonal ? i : j), *sum++);
    }
  }
  return information;
}

Evaluation read_totals(const Basis& basis, const Layout& layout, const double* totals,
                       bool with_information) {
  Vector score = Vector::Zero(basis.slots());
  layout.sums.add_to_slots(totals, layout.weighted, 0, 1, score.data());
  Evaluation evaluation{totals[layout.log_likelihood], basis.collect(score), {}};
  if (with_information)
    evaluation.information = basis.collect(slot_information(layout, totals, basis.slots()));
  return evaluation;
}

// Each group's totals start on a cache line.
Index group_width(const Layout& layout) {
  return (layout.pass.totals + kMostLanes - 1) / kMostLanes * kMostLanes;
}

}  // namespace

Evaluation evaluate(const Basis& basis, const Objective& objective, const Vector& working,
                    std::optional<Curvature> curvature, Workers& workers) {
  Layout layout(basis, curvature.has_value());
  layout.pass.stride = objective.stride;
  const AlignedVector totals =
      run_pass_with<Evaluator>(layout.pass, workers, basis, objective, layout, basis.theta(working),
                               curvature.value_or(Curvature::kExpected));
  return read_totals(basis, layout, totals.data(), curvature.has_value());
}

int GroupSums::most_groups(const Basis& basis) {
  constexpr Index kMostTotals = 1 << 23;
  return static_cast<int>(std::max<Index>(1, kMostTotals / group_width(Layout(basis, true))));
}

GroupSums::GroupSums(const Basis& basis, Column scores, Column information, Groups groups,
                     int first, int count, Workers& workers)
    : basis_(basis) {
  const Layout layout(basis, true);
  width_ = group_width(layout);
  Pass pass = layout.pass;
  pass.stride = GroupAdder::kWindowBlocks;
  pass.operations_per_row *= GroupAdder::kWindowBlocks;
  pass.totals = width_ * count;
  const GroupAdder::Job job{basis, layout, scores, information, groups, first, count, width_};
  totals_ = run_pass_with<GroupAdder>(pass, workers, job);
}

Evaluation GroupSums::of(int group) const {
  return read_totals(basis_, Layout(basis_, true), &totals_[width_ * group], true);
}

Evaluation GroupSums::of_all() const {
  const Index groups = static_cast<Index>(totals_.size()) / width_;
  const Vector totals = Eigen::Map<const Matrix>(totals_.data(), width_, groups).rowwise().sum();
  return read_totals(basis_, Layout(basis_, true), totals.data(), true);
}

}  // namespace marginsfast
