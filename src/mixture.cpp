#include "mixture.h"

#include <limits>
#include <stdexcept>

#include "eigen.h"
#include "mixed-grid.h"

namespace marginsfast {

namespace {

constexpr int kOrders = 7;        // Three derivatives in the variance are six in the mean.
constexpr int kKernelOrders = 4;  // The kernels give those below this.
constexpr double kAccuracy = 28;
// The grid grows with the standard deviation, so a row beyond this gets no value.
constexpr double kMostDeviation = 2000;

class Mixture : public Response {
 public:
  Mixture(Link link, bool slopes)
      : Response({slopes ? 2 : 1, slopes ? 0 : 1, 1, {{0, 0}, {0, 1}}}),
        link_(link),
        slopes_(slopes) {}

  std::unique_ptr<Response> clone() const override {
    return std::make_unique<Mixture>(link_, slopes_);
  }

  void read(const Pointers& indices, int rows, int lowest, int highest) override {
    rows_ = rows;
    lowest_ = lowest;
    highest_ = slopes_ ? 2 * highest : highest + std::min(highest, 1);
    for (int k = 0; k < 2; ++k) read_index(indices[k], inputs_[k]);
    // Rounding, or a simulated draw, can leave a variance below zero.
    column(inputs_[kVariance]) = column(inputs_[kVariance]).max(0.0);
    link_.kind == LinkKind::kProbit ? rescale_probit() : integrate();
  }

  const double* value(int /*outcome*/) override { return averages_[0]; }

  void derive(const Pointers* a, const Pointers* b, Output& out) override {
    const int given = (a != nullptr ? 1 : 0) + (b != nullptr ? 1 : 0);
    for (int pair = 0; pair < 2; ++pair) {
      auto sum = column(out.claim(pair));
      sum.setZero();
      // Each direction moves the mean (0), and with slopes the variance (1) as well.
      for (int i = 0; i < (a != nullptr ? shape().full : 1); ++i) {
        for (int j = 0; j < (b != nullptr ? shape().full : 1); ++j) {
          const int in_variance = pair + i + j;
          auto term = column(inputs_[kScratch]);
          term = column(averages_[1 + given + in_variance]) / (1 << in_variance);
          if (a != nullptr) term *= column((*a)[i]);
          if (b != nullptr) term *= column((*b)[j]);
          sum += term;
        }
      }
    }
  }

 private:
  enum { kMean, kVariance, kScale, kIndex, kScratch, kInputs };

  Eigen::Map<Eigen::ArrayXd> column(double* values) const { return {values, rows_}; }
  Eigen::Map<const Eigen::ArrayXd> column(const double* values) const { return {values, rows_}; }

  void read_index(const double* values, double* out) const {
    values != nullptr ? kernels().copy(values, rows_, out) : kernels().fill(0, rows_, out);
  }

  // The link's derivatives at `inputs_[kIndex]`.
  void apply_link(const Buffers& out) {
    Curve curve{};
    for (int order = std::min(lowest_, 1); order < kKernelOrders && order <= highest_; ++order)
      curve.derivative[order] = out[order];
    kernels().curve(link_, false, inputs_[kIndex], rows_, curve);
    for (int order = kKernelOrders; order <= highest_; ++order) extend(order, out);
  }

  // One more derivative from those before it, by the differential equation of each density.
  void extend(int order, const Buffers& out) {
    const auto x = column(inputs_[kIndex]);
    const auto before = [&](int back) { return column(out[order - back]); };
    auto next = column(out[order]);
    const double n = order - 1;
    if (link_.kind == LinkKind::kProbit) {
      next = -x * before(1) - (n - 1) * before(2);
    } else if (link_.kind == LinkKind::kCauchit) {
      next = -(2 * n * x * before(1) + n * (n - 1) * before(2)) / (1 + x.square());
    } else if (link_.kind == LinkKind::kLogit) {
      const auto g = column(out[1]);
      if (order == 4) next = column(out[2]) * (1 - 12 * g);
      if (order == 5) next = g * (1 - g * (30 - 120 * g));
      if (order == 6) next = column(out[2]) * (1 - g * (60 - 360 * g));
    } else {
      // Leibniz's rule, from g' = g - g exp(x).
      next = before(1);
      double choose = 1;
      for (int k = 1; k < order - 1; ++k) {
        choose *= (n - k) / k;
        next += choose * before(1 + k);
      }
      next = before(1) - x.min(300.0).exp() * next;
    }
  }

  // A normal mixture of probits is a probit in m / sqrt(1 + v).
  void rescale_probit() {
    auto scale = column(inputs_[kScale]);
    if (slopes_) {
      scale = (1 + column(inputs_[kVariance])).sqrt().inverse();
    } else {
      scale.setConstant(1 / std::sqrt(1 + inputs_[kVariance][0]));
    }
    column(inputs_[kIndex]) = column(inputs_[kMean]) * scale;
    apply_link(averages_);
    auto power = column(inputs_[kScratch]);
    power = scale;
    for (int order = 1; order <= highest_; ++order, power *= scale)
      column(averages_[order]) *= power;
  }

  void integrate() {
    auto deviation = column(inputs_[kScale]);
    deviation = column(inputs_[kVariance]).sqrt();
    // The block's grid is as fine as its largest variance needs. Far out in a tail, most of a
    // probability comes from large random effects, so it also reaches towards those.
    double largest = 0;
    double shift = 0;
    for (int i = 0; i < rows_; ++i) {
      if (!(deviation[i] <= kMostDeviation)) {
        deviation[i] = std::numeric_limits<double>::quiet_NaN();
      } else if (deviation[i] > 0) {
        largest = std::max(largest, deviation[i]);
        shift = std::max(shift, std::min(deviation[i], std::abs(inputs_[kMean][i]) / deviation[i]));
      }
    }
    const double spacing = grid_spacing(link_.kind, largest, kAccuracy);
    const int reach =
        static_cast<int>((std::sqrt(2 * kAccuracy) + std::min(shift, 30.0)) / spacing);
    for (int order = lowest_; order <= highest_; ++order) column(averages_[order]).setZero();
    for (int node = -reach; node <= reach; ++node) {
      const double u = node * spacing;
      kernels().copy(inputs_[kMean], rows_, inputs_[kIndex]);
      add_scaled(inputs_[kScale], u, rows_, inputs_[kIndex]);
      apply_link(at_node_);
      const double mass = spacing * 0.3989422804014327 * std::exp(-u * u / 2);
      for (int order = lowest_; order <= highest_; ++order)
        add_scaled(at_node_[order], mass, rows_, averages_[order]);
    }
    // The masses add up to 1 only to within the grid's accuracy.
    if (lowest_ == 0)
      column(averages_[0]) = (column(averages_[0]) > 1).select(1.0, column(averages_[0]));
  }

  Link link_;
  bool slopes_;
  int rows_ = 0;
  int lowest_ = 0;  // The orders of the derivatives in the mean that are needed.
  int highest_ = 0;
  Buffers inputs_{kInputs};
  Buffers at_node_{kOrders};
  Buffers averages_{kOrders};
};

}  // namespace

std::unique_ptr<Response> mixture_response(Link link, bool slopes) {
  if (link.kind != LinkKind::kLogit && link.kind != LinkKind::kProbit &&
      link.kind != LinkKind::kCloglog && link.kind != LinkKind::kCauchit)
    throw std::invalid_argument("a mixture needs the link of a distribution");
  return std::make_unique<Mixture>(link, slopes);
}

}  // namespace marginsfast
