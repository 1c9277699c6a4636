#include "rows.h"

#include <algorithm>

namespace marginsfast {

namespace {

void write(const double* values, Span span, double* out) {
  if (out != nullptr) std::copy_n(values, span.count, out + span.first);
}

// What most of these passes need for a block.
struct Workspace {
  explicit Workspace(int strips) : block(strips) {}
  Block block;
  Buffers buffers{5};
  SumSpace space;
};

template <class Visit>
AlignedVector for_blocks(const Pass& pass, int strips, Workers& workers, const Visit& visit) {
  return run_pass(pass, workers, [&]() -> Visitor {
    return [&, own = std::make_shared<Workspace>(strips)](Span span, double* totals) {
      visit(*own, span, totals);
    };
  });
}

// Adds the part of x' * matrix * x in which both strips are celled.
void add_celled_quadratic(const Block& block, const Matrix& by_slots, double* out) {
  const std::vector<Strip>& strips = block.form().celled;
  for (int a = 0; a < count_of(strips); ++a) {
    for (int b = a; b < count_of(strips); ++b) {
      const double times = a == b ? 1 : 2;
      for (int i = 0; i < block.rows(); ++i) {
        out[i] += times * block.celled_values(a)[i] * block.celled_values(b)[i] *
                  by_slots(strips[a].slot + block.cells(a)[i], strips[b].slot + block.cells(b)[i]);
      }
    }
  }
}

}  // namespace

void row_indices(const Design& design, const std::vector<std::vector<double>>& thetas, double* out,
                 Workers& workers) {
  const Form& form = design.form();
  const Pass pass{design.rows(), (8.0 + form.size()) * (2 + count_of(thetas))};
  for_blocks(pass, form.size(), workers, [&](Workspace& own, Span span, double*) {
    own.block.read(form, span);
    for (int k = 0; k < count_of(thetas); ++k) {
      own.block.index(thetas[k].data(), own.buffers[0]);
      write(own.buffers[0], span, out + design.rows() * k);
    }
  });
}

void row_curve(Link link, bool logarithm, const double* index, Index rows, Curve out,
               Workers& workers) {
  for_blocks({rows, 40}, 0, workers, [&](Workspace& own, Span span, double*) {
    const Buffers& buffers = own.buffers;
    read_values({index, nullptr}, span, buffers[4]);
    kernels().curve(link, logarithm, buffers[4], span.padded(),
                    {{buffers[0], buffers[1], buffers[2], buffers[3]}});
    for (int order = 0; order < 4; ++order) write(buffers[order], span, out.derivative[order]);
  });
}

void row_contributions(const Objective& objective, Curvature curvature, const double* index,
                       Index rows, RowContributions out, Workers& workers) {
  for_blocks({rows, 60}, 0, workers, [&](Workspace& own, Span span, double*) {
    Contributions contributions(objective);
    read_values({index, nullptr}, span, own.buffers[0]);
    contributions.evaluate(own.buffers[0], span, curvature);
    write(contributions.log_likelihood(), span, out.log_likelihood);
    write(contributions.score(), span, out.score);
    write(contributions.curvature(), span, out.curvature);
  });
}

void row_quadratics(const Basis& basis, const Matrix& matrix, double* out, Workers& workers) {
  const Form& form = basis.form();
  Matrix by_slots = basis.spread(matrix);
  // Only dense strips go looking for partners below, so their celled partners count twice.
  for (const Strip& dense : form.dense) {
    for (const Strip& celled : form.celled)
      by_slots.col(dense.slot).segment(celled.slot, celled.cells) *= 2;
  }
  const Pass pass{basis.design().rows(), form.size() * (4.0 + form.size())};
  for_blocks(pass, form.size(), workers, [&](Workspace& own, Span span, double*) {
    basis.read(own.block, span);
    const int rows = own.block.rows();
    double* sum = own.buffers[0];
    double* part = own.buffers[1];
    kernels().fill(0, rows, sum);
    for (int k = 0; k < count_of(form.dense); ++k) {
      own.block.index(by_slots.col(form.dense[k].slot).data(), part);
      kernels().add_product(part, own.block.dense().values[k], 1, rows, sum);
    }
    add_celled_quadratic(own.block, by_slots, sum);
    write(sum, span, out);
  });
}

void leverages(const Newton& newton, double scale, double* out, Workers& workers) {
  const Basis& basis = newton.basis();
  const Design& design = basis.design();
  row_indices(design, {design.theta(basis.to_model(newton.point()).data())}, out, workers);
  std::vector<double> curvature(design.rows());
  row_contributions(newton.objective(), Curvature::kExpected, out, design.rows(),
                    {nullptr, nullptr, curvature.data()}, workers);
  row_quadratics(
      basis,
      solve_both_sides(newton.factor().upper(),
                       scale * Matrix::Identity(basis.size(), basis.size()), false, workers),
      out, workers);
  for (Index i = 0; i < design.rows(); ++i) out[i] *= curvature[i];
}

void group_sums(const Design& design, Column values, Groups groups, double* out, Workers& workers) {
  const Form& form = design.form();
  Pass pass{design.rows(), 10.0 + 6 * form.size()};
  const SlotSums sums(form, 1, groups.count, pass);
  const AlignedVector totals =
      for_blocks(pass, form.size(), workers, [&](Workspace& own, Span span, double* partial) {
        own.block.read(form, span);
        own.space.read_groups(groups, span);
        read_weights(values, span, own.buffers[0]);
        sums.add(own.block, own.buffers.first(1), own.space, partial);
      });
  std::vector<double> by_slot(design.slots());
  for (int group = 0; group < groups.count; ++group) {
    std::fill(by_slot.begin(), by_slot.end(), 0.0);
    sums.add_to_slots(totals.data(), 0, group, 1, by_slot.data());
    design.collect(by_slot.data(), out + Index{design.coefficients()} * group);
  }
}

}  // namespace marginsfast
