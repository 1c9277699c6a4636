#include "evaluation.h"

#include <algorithm>

#include "slot-sums.h"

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
  Layout(const Basis& basis, const Objective& objective, bool with_information)
      : form(basis.form()),
        weighted(with_information ? count_of(form.dense) : 0),
        pass{basis.design().rows(), 60.0 + form.size() * (4.0 + 0.25 * weighted)},
        log_likelihood(pass.reserve(1)),
        sums(form, weighted + 1, 1, pass) {
    pass.stride = objective.stride;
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
        columns_(layout.weighted + 1) {}

  void visit(Span span, double* totals) {
    basis_.read(block_, span);
    const int rows = block_.rows();
    block_.index(theta_.data(), scratch_[0]);
    totals[layout_.log_likelihood] += contributions_.evaluate(scratch_[0], span, curvature_);
    for (int k = 0; k < layout_.weighted; ++k) {
      kernels().multiply(block_.dense().values[k], contributions_.curvature(), rows, columns_[k]);
    }
    kernels().copy(contributions_.score(), rows, columns_[layout_.weighted]);
    layout_.sums.add(block_, columns_.first(layout_.weighted + 1), space_, totals,
                     layout_.weighted > 0);
    for (const CellPair& pair : layout_.pairs) add_pair(pair, totals + pair.start);
  }

 private:
  void add_pair(const CellPair& pair, double* sums) {
    const int rows = block_.rows();
    double* weighted = scratch_[0];
    if (pair.first == pair.second) {
      kernels().multiply(block_.celled_values(pair.first), contributions_.curvature(), rows,
                         weighted);
    }
    const double* values = block_.celled_values(pair.second);
    const int* down = block_.cells(pair.first);
    const int* across = block_.cells(pair.second);
    const Index stride = pair.diagonal ? 0 : layout_.form.celled[pair.first].cells;
    for (int i = 0; i < rows; ++i) sums[down[i] + stride * across[i]] += weighted[i] * values[i];
  }

  const Basis& basis_;
  const Layout& layout_;
  const Vector& theta_;
  Curvature curvature_;
  Block block_;
  Contributions contributions_;
  Buffers columns_;
  Buffers scratch_{1};
  SumSpace space_;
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

}  // namespace

Evaluation evaluate(const Basis& basis, const Objective& objective, const Vector& working,
                    std::optional<Curvature> curvature, Workers& workers) {
  const Layout layout(basis, objective, curvature.has_value());
  const AlignedVector totals =
      run_pass_with<Evaluator>(layout.pass, workers, basis, objective, layout, basis.theta(working),
                               curvature.value_or(Curvature::kExpected));
  Vector score = Vector::Zero(basis.slots());
  layout.sums.add_to_slots(totals.data(), layout.weighted, 0, 1, score.data());
  Evaluation evaluation{totals[layout.log_likelihood], basis.collect(score), {}};
  if (curvature)
    evaluation.information = basis.collect(slot_information(layout, totals.data(), basis.slots()));
  return evaluation;
}

}  // namespace marginsfast
