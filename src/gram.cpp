#include "gram.h"

#include <algorithm>

namespace marginsfast {

namespace {

bool same_cells(const Strip& a, const Strip& b) {
  return std::equal(a.factors.begin(), a.factors.end(), b.factors.begin(), b.factors.end(),
                    [](const Factor& x, const Factor& y) {
                      return x.codes == y.codes && x.stride == y.stride && x.levels == y.levels;
                    });
}

Matrix slot_information(const GramLayout& layout, const double* totals, int slots) {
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

GramLayout::GramLayout(const Basis& basis, bool with_information)
    : basis(basis),
      form(basis.form()),
      with_information(with_information),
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

Evaluation GramLayout::read(const double* totals) const {
  Vector score = Vector::Zero(basis.slots());
  sums.add_to_slots(totals, weighted, 0, 1, score.data());
  Evaluation evaluation{totals[log_likelihood], basis.collect(score), {}};
  if (with_information)
    evaluation.information = basis.collect(slot_information(*this, totals, basis.slots()));
  return evaluation;
}

void GramAdder::add(Block& block, const double* score, const double* curvature, double* totals) {
  const SlotSums& sums = layout_.sums;
  if (layout_.weighted == 0) {
    sums.add(block, {&score, 1}, space_, totals);
  } else {
    kernels().gram({block.dense(), curvature, score, columns_.all()}, block.rows(),
                   totals + sums.dense_start(0, 0));
    kernels().copy(score, block.rows(), columns_[layout_.weighted]);
    sums.add_celled(block, columns_.first(layout_.weighted + 1), space_, totals);
  }
  for (const CellPair& pair : layout_.pairs) add_pair(block, curvature, pair, totals + pair.start);
}

void GramAdder::add_pair(const Block& block, const double* curvature, const CellPair& pair,
                         double* sums) {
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

}  // namespace marginsfast
