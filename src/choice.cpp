#include "choice.h"

namespace marginsfast {

namespace {

Shape ordered_shape(int outcomes) {
  Shape shape{1, outcomes - 1, outcomes, {}};
  for (int m = 0; m < outcomes; ++m) shape.pairs.push_back({m, 0});
  // Each threshold is the top of one outcome and the bottom of the next.
  for (int j = 0; j < outcomes - 1; ++j) {
    shape.pairs.push_back({j, j + 1});
    shape.pairs.push_back({j + 1, j + 1});
  }
  return shape;
}

class Ordered : public Response {
 public:
  Ordered(Link link, int outcomes)
      : Response(ordered_shape(outcomes)), link_(link), cuts_(outcomes - 1) {}

  std::unique_ptr<Response> clone() const override { return ordered_response(link_, cuts_ + 1); }

  void read(const Pointers& indices, int rows, int lowest, int highest) override {
    rows_ = rows;
    for (int j = 0; j < cuts_; ++j) {
      auto gap = rows_of(spare_[0], rows);
      gap = rows_of(indices[j + 1], rows) - rows_of(indices[0], rows);
      Curve out{};
      for (int order = lowest; order <= highest; ++order) out.derivative[order] = curve(j, order);
      kernels().curve(link_, false, spare_[0], rows, out);
      if (lowest > 0) continue;
      if (is_symmetric(link_)) {
        gap = -gap;
        kernels().curve(link_, false, spare_[0], rows, {{above_[j]}});
      } else {
        rows_of(above_[j], rows) = 1 - rows_of(curve(j, 0), rows);
      }
    }
    // The difference is taken in the tail that is nearer, where it keeps its digits.
    for (int m = 1; lowest == 0 && m < cuts_; ++m) {
      const auto below = rows_of(curve(m - 1, 0), rows);
      rows_of(between_[m], rows) =
          (below > 0.5)
              .select(rows_of(above_[m - 1], rows) - rows_of(above_[m], rows),
                      rows_of(curve(m, 0), rows) - below);
    }
  }

  const double* value(int outcome) override {
    return outcome == 0 ? curve(0, 0) : outcome == cuts_ ? above_[cuts_ - 1] : between_[outcome];
  }

  void derive(const Pointers* a, const Pointers* b, Output& out) override {
    const int outcomes = cuts_ + 1;
    for (int j = 0; j < cuts_; ++j) {
      auto top = rows_of(out.claim(outcomes + 2 * j), rows_);
      if (a == nullptr) {
        top = rows_of(curve(j, 1), rows_);
      } else if (b == nullptr) {
        top = -rows_of(curve(j, 2), rows_) * rows_of((*a)[0], rows_);
      } else {
        top = rows_of(curve(j, 3), rows_) * rows_of((*a)[0], rows_) * rows_of((*b)[0], rows_);
      }
      rows_of(out.claim(outcomes + 2 * j + 1), rows_) = -top;
    }
    // The index moves an outcome as both its thresholds would, moving the other way.
    const auto top_of = [&](int j) { return out.columns[outcomes + 2 * j]; };
    out.columns[0] = out.columns[outcomes + 1];
    out.columns[cuts_] = top_of(cuts_ - 1);
    for (int m = 1; m < cuts_; ++m)
      rows_of(out.claim(m), rows_) = rows_of(top_of(m - 1), rows_) - rows_of(top_of(m), rows_);
  }

 private:
  double* curve(int cut, int order) const { return curves_[4 * cut + order]; }

  Link link_;
  int cuts_;
  int rows_ = 0;
  Buffers curves_{4 * cuts_};
  Buffers above_{cuts_};
  Buffers between_{cuts_};
  Buffers spare_{1};
};

Shape multinomial_shape(int outcomes) {
  Shape shape{outcomes - 1, 0, outcomes, {}};
  for (int m = 0; m < outcomes; ++m) {
    for (int k = 0; k < outcomes - 1; ++k) shape.pairs.push_back({m, k});
  }
  return shape;
}

// The derivative of outcome m in the index of outcome k is p[m] * (same - p[k]), where `same` is 1
// if they are one outcome. Further derivatives follow from that by the product rule.
class Multinomial : public Response {
 public:
  explicit Multinomial(int outcomes) : Response(multinomial_shape(outcomes)), outcomes_(outcomes) {}

  std::unique_ptr<Response> clone() const override { return multinomial_response(outcomes_); }

  void read(const Pointers& indices, int rows, int /*lowest*/, int /*highest*/) override {
    rows_ = rows;
    softmax(indices, rows, p_, spare_);
  }

  const double* value(int outcome) override { return p_[outcome]; }

  void derive(const Pointers* a, const Pointers* b, Output& out) override {
    if (a != nullptr) along(*a, centred_a_, by_a_);
    if (b != nullptr) along_both(*b);
    const Buffers& last = b != nullptr ? by_both_ : a != nullptr ? by_a_ : p_;
    const int indices = outcomes_ - 1;
    for (int m = 0; m < outcomes_; ++m) {
      for (int k = 1; k < outcomes_; ++k) {
        // The derivative of p[m] * p[k] is the same for the pair the other way round.
        if (m > k) {
          out.columns[m * indices + k - 1] = out.columns[k * indices + m - 1];
          continue;
        }
        double* sum = out.claim(m * indices + k - 1);
        m == k ? kernels().copy(last[m], rows_, sum) : kernels().fill(0, rows_, sum);
        const auto take = [&](const Buffers& left, const Buffers& right) {
          kernels().add_product(left[m], right[k], -1, rows_, sum);
        };
        take(last, p_);
        if (a != nullptr) take(p_, last);
        if (b != nullptr) {
          take(by_a_, by_b_);
          take(by_b_, by_a_);
        }
      }
    }
  }

 private:
  // Each outcome's part of the direction less their mean, and its probability's derivative.
  void along(const Pointers& direction, const Buffers& centred, const Buffers& derivative) {
    kernels().fill(0, rows_, centred[0]);
    for (int m = 1; m < outcomes_; ++m)
      kernels().add_product(p_[m], direction[m - 1], -1, rows_, centred[0]);
    for (int m = 0; m < outcomes_; ++m) {
      if (m > 0)
        rows_of(centred[m], rows_) = rows_of(direction[m - 1], rows_) + rows_of(centred[0], rows_);
      kernels().multiply(p_[m], centred[m], rows_, derivative[m]);
    }
  }

  void along_both(const Pointers& b) {
    along(b, centred_b_, by_b_);
    double* covariance = spare_[0];
    kernels().fill(0, rows_, covariance);
    for (int m = 0; m < outcomes_; ++m)
      kernels().add_product(by_a_[m], centred_b_[m], 1, rows_, covariance);
    for (int m = 0; m < outcomes_; ++m) {
      kernels().multiply(by_a_[m], centred_b_[m], rows_, by_both_[m]);
      kernels().add_product(p_[m], covariance, -1, rows_, by_both_[m]);
    }
  }

  int outcomes_;
  int rows_ = 0;
  Buffers p_{outcomes_};
  Buffers centred_a_{outcomes_};
  Buffers centred_b_{outcomes_};
  Buffers by_a_{outcomes_};
  Buffers by_b_{outcomes_};
  Buffers by_both_{outcomes_};
  Buffers spare_{2};
};

}  // namespace

std::unique_ptr<Response> ordered_response(Link link, int outcomes) {
  return std::make_unique<Ordered>(link, outcomes);
}

std::unique_ptr<Response> multinomial_response(int outcomes) {
  return std::make_unique<Multinomial>(outcomes);
}

bool is_symmetric(Link link) {
  return link.kind == LinkKind::kLogit || link.kind == LinkKind::kProbit ||
         link.kind == LinkKind::kCauchit;
}

void softmax(const Pointers& indices, int rows, const Buffers& probabilities,
             const Buffers& spare) {
  auto largest = rows_of(spare[0], rows);
  auto sum = rows_of(spare[1], rows);
  largest.setZero();
  for (const double* index : indices) largest = largest.max(rows_of(index, rows));
  sum.setZero();
  const int outcomes = count_of(indices) + 1;
  for (int m = 0; m < outcomes; ++m) {
    auto p = rows_of(probabilities[m], rows);
    p = -largest;
    if (m > 0) p += rows_of(indices[m - 1], rows);
    kernels().curve({LinkKind::kLog, 1}, false, p.data(), rows, {{p.data()}});
    sum += p;
  }
  for (int m = 0; m < outcomes; ++m) rows_of(probabilities[m], rows) /= sum;
}

}  // namespace marginsfast
