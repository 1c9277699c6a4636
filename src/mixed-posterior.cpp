#include "mixed-posterior.h"

#include <limits>

#include "mixed-grid.h"

namespace marginsfast {

namespace {

constexpr double kInfinity = std::numeric_limits<double>::infinity();
constexpr int kMostBatches = 2000;
constexpr int kMostTries = 200;

Eigen::Map<Nodes> nodes_of(double* values, int row) {
  return Eigen::Map<Nodes>(values + Index{kMostLanes} * row);
}

}  // namespace

// Newton's method within a bracket. It need only come close, and returns the bend that it found.
double Posterior::find_mode(double& mode) {
  double low = -kInfinity;
  double high = kInfinity;
  double bend = 1;
  for (int tries = 0; tries < kMostTries; ++tries) {
    double slope = -mode;
    bend = 1;
    for (int done = 0; done < count_; done += kBlockRows) {
      const Span span{0, std::min(kBlockRows, count_ - done), rows_ + done};
      read_values({index_, nullptr}, span, buffers_[kIndex]);
      read_values(objective_.outcome, span, buffers_[kOutcome]);
      read_weights(objective_.weights, span, buffers_[kWeight]);
      for (int i = 0; i < span.padded(); ++i) buffers_[kIndex][i] += sd_ * mode;
      kernels().likelihood(objective_.link, Curvature::kObserved,
                           {buffers_[kIndex], buffers_[kOutcome], buffers_[kWeight], nullptr,
                            buffers_[kLogLikelihood], buffers_[kScore], buffers_[kCurvature]},
                           span.padded());
      for (int i = 0; i < span.count; ++i) {
        slope += sd_ * buffers_[kScore][i];
        bend += sd_ * sd_ * buffers_[kCurvature][i];
      }
    }
    bend = std::max(bend, 1.0);
    (slope > 0 ? low : high) = mode;
    mode += slope / bend;
    if (!(slope * slope > 0.1 * bend)) break;
    if (mode <= low || mode >= high) mode = (low + high) / 2;
  }
  return bend;
}

void Posterior::add_batch(double first, double spacing) {
  constexpr int kRowsAtOnce = kBlockRows / kMostLanes;
  if (used_ == count_of(batches_)) batches_.emplace_back();
  Batch& batch = batches_[used_++];
  for (int k = 0; k < kMostLanes; ++k) batch.position[k] = first + spacing * k;
  batch.log_density = -0.5 * batch.position.square();
  batch.scores.resize(std::max<std::size_t>(batch.scores.size(), Index{kMostLanes} * count_));
  batch.curvatures.resize(batch.scores.size());
  const Nodes shift = sd_ * batch.position;
  Nodes curvature = Nodes::Zero();
  for (int done = 0; done < count_; done += kRowsAtOnce) {
    const int count = std::min(kRowsAtOnce, count_ - done);
    for (int i = 0; i < count; ++i) {
      const int row = rows_[done + i];
      nodes_of(buffers_[kIndex], i) = index_[row] + shift;
      nodes_of(buffers_[kOutcome], i).setConstant(objective_.outcome[row]);
      nodes_of(buffers_[kWeight], i).setConstant(objective_.weights[row]);
    }
    double* scores = nodes_of(batch.scores.data(), done).data();
    double* curvatures = nodes_of(batch.curvatures.data(), done).data();
    kernels().likelihood(objective_.link, Curvature::kObserved,
                         {buffers_[kIndex], buffers_[kOutcome], buffers_[kWeight], nullptr,
                          buffers_[kLogLikelihood], scores, curvatures},
                         count * kMostLanes);
    for (int i = 0; i < count; ++i) {
      batch.log_density += nodes_of(buffers_[kLogLikelihood], i);
      curvature += nodes_of(curvatures, i);
    }
  }
  batch.bend = 1 + sd_ * sd_ * curvature;
  peak_ = std::max(peak_, batch.log_density.maxCoeff());
}

// Lays down a middle of one or two batches, and adds more on each side until the density has fallen
// by exp(-accuracy).
bool Posterior::cover(double centre, double spacing, double accuracy) {
  used_ = 0;
  peak_ = -kInfinity;
  // A normal density needs about this many nodes.
  const int middle = 2 * accuracy / 3.14 < kMostLanes + 1 ? 1 : 2;
  const double lowest = centre - spacing * (middle * kMostLanes - 1) / 2;
  for (int k = 0; k < middle; ++k) add_batch(lowest + spacing * kMostLanes * k, spacing);
  for (const bool up : {true, false}) {
    const int last = up ? kMostLanes - 1 : 0;
    for (int edge = up ? middle - 1 : 0;; edge = used_ - 1) {
      const Nodes& density = batches_[edge].log_density;
      const double first_left_out = 2 * density[last] - density[up ? last - 1 : 1];
      if (!(first_left_out > peak_ - accuracy)) break;
      if (used_ == kMostBatches) return false;
      add_batch(batches_[edge].position[0] + (up ? spacing : -spacing) * kMostLanes, spacing);
    }
  }
  return std::isfinite(peak_);
}

// A node's bend matters less the further its density lies below the peak.
double Posterior::sharpest_bend(double accuracy) const {
  double sharpest = 1;
  for (int k = 0; k < used_; ++k) {
    const Nodes relevance = (1 + (batches_[k].log_density - peak_) / accuracy).max(0.0);
    sharpest = std::max(sharpest, (batches_[k].bend * relevance).maxCoeff());
  }
  return sharpest;
}

double Posterior::integrate(const int* rows, int count, GridHint& hint) {
  rows_ = rows;
  count_ = count;
  const double bend = find_mode(hint.mode);
  // The information is a difference of two sums that both grow with the bend.
  const double accuracy = accuracy_ + std::log(bend);
  const auto spacing_for = [&](double sharpness) {
    const double width = 1 / std::sqrt(sharpness);
    return width * grid_spacing(objective_.link.kind, sd_ * width, accuracy);
  };
  const double widest = spacing_for(bend);
  double spacing = widest * hint.fineness;
  for (int tries = 0;; ++tries) {
    if (tries == kMostTries || !cover(hint.mode, spacing, accuracy)) {
      hint = {};
      used_ = 0;
      return std::numeric_limits<double>::quiet_NaN();
    }
    const double needed = std::min(widest, spacing_for(sharpest_bend(accuracy)));
    hint.fineness = needed / widest;
    if (spacing < 1.1 * needed) break;
    spacing = needed;
  }
  double total = 0;
  for (int k = 0; k < used_; ++k) {
    const Nodes relative = batches_[k].log_density - peak_;
    kernels().curve({LinkKind::kLog, 1}, false, relative.data(), kMostLanes,
                    {{batches_[k].mass.data()}});
    total += batches_[k].mass.sum();
  }
  for (int k = 0; k < used_; ++k) batches_[k].mass /= total;
  return peak_ + std::log(total * spacing * 0.3989422804014327);
}

}  // namespace marginsfast
