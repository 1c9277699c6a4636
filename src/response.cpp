#include "response.h"

#include <algorithm>
#include <utility>

namespace marginsfast {

namespace {

class LinkResponse : public Response {
 public:
  LinkResponse(Link link, bool logarithm) : Response({}), link_(link), logarithm_(logarithm) {}

  std::unique_ptr<Response> clone() const override { return link_response(link_, logarithm_); }

  void read(const Pointers& indices, int rows, int lowest, int highest) override {
    rows_ = rows;
    Curve out{};
    for (int order = lowest; order <= highest; ++order) out.derivative[order] = curve_[order];
    kernels().curve(link_, logarithm_, indices[0], rows, out);
  }

  const double* value(int /*outcome*/) override { return curve_[0]; }

  void derive(const Pointers* a, const Pointers* b, Output& out) override {
    if (a == nullptr) {
      out.columns[0] = curve_[1];
      return;
    }
    double* product = out.claim(0);
    kernels().multiply(curve_[b == nullptr ? 2 : 3], (*a)[0], rows_, product);
    if (b != nullptr) kernels().multiply(product, (*b)[0], rows_, product);
  }

 private:
  Link link_;
  bool logarithm_;
  int rows_ = 0;
  Buffers curve_{4};
};

Shape index_shape(int full, int constants, int outcomes) {
  Shape shape{full, constants, outcomes, {}};
  for (int m = 0; m < outcomes; ++m) shape.pairs.push_back({m, m});
  return shape;
}

class IndexResponse : public Response {
 public:
  explicit IndexResponse(Shape shape) : Response(std::move(shape)) {
    for (const int value : {0, 1}) kernels().fill(value, kBlockRows, zero_and_one_[value]);
  }

  std::unique_ptr<Response> clone() const override {
    return std::make_unique<IndexResponse>(shape());
  }
  void read(const Pointers& indices, int /*rows*/, int /*lowest*/, int /*highest*/) override {
    indices_ = indices;
  }
  const double* value(int outcome) override { return indices_[outcome]; }
  void derive(const Pointers* a, const Pointers* /*b*/, Output& out) override {
    std::fill(out.columns.begin(), out.columns.end(), zero_and_one_[a == nullptr ? 1 : 0]);
  }

 private:
  Pointers indices_;
  Buffers zero_and_one_{2};
};

// With F = exp(f), the derivatives of f follow from those of F, one order after another.
class LogResponse : public Response {
 public:
  explicit LogResponse(std::unique_ptr<Response> inner)
      : Response(inner->shape()), inner_(std::move(inner)) {}

  std::unique_ptr<Response> clone() const override { return log_response(inner_->clone()); }

  void read(const Pointers& indices, int rows, int /*lowest*/, int highest) override {
    rows_ = rows;
    inner_->read(indices, rows, 0, highest);
    divided(nullptr, nullptr, first_);
  }

  const double* value(int outcome) override {
    rows_of(values_[outcome], rows_) = rows_of(inner_->value(outcome), rows_).log();
    return values_[outcome];
  }

  void derive(const Pointers* a, const Pointers* b, Output& out) override {
    if (a == nullptr) {
      out.columns = first_.columns;
    } else if (b == nullptr) {
      second(*a, along_a_, out);
    } else {
      third(*a, *b, out);
    }
  }

 private:
  // The inner derivatives, each over its outcome's value.
  void divided(const Pointers* a, const Pointers* b, Output& out) {
    inner_->derive(a, b, inner_out_);
    for (int k = 0; k < count_of(shape().pairs); ++k) {
      rows_of(out.claim(k), rows_) = rows_of(inner_out_.columns[k], rows_) /
                                     rows_of(inner_->value(shape().pairs[k].outcome), rows_);
    }
  }

  // Leaves in `along` each outcome's slope along the direction.
  void second(const Pointers& direction, Output& along, Output& out) {
    contract(shape(), first_.columns, direction, rows_, along);
    divided(&direction, nullptr, out);
    for (int k = 0; k < count_of(shape().pairs); ++k) {
      const double* slope = along.columns[shape().pairs[k].outcome];
      kernels().add_product(first_.columns[k], slope, -1, rows_, out.buffers[k]);
    }
  }

  void third(const Pointers& a, const Pointers& b, Output& out) {
    second(a, along_a_, second_a_);
    second(b, along_b_, second_b_);
    contract(shape(), second_a_.columns, b, rows_, along_both_);
    divided(&a, &b, out);
    for (int k = 0; k < count_of(shape().pairs); ++k) {
      const auto of_outcome = [&](const Output& along) {
        return rows_of(along.columns[shape().pairs[k].outcome], rows_);
      };
      const auto of_pair = [&](const Output& pairs) { return rows_of(pairs.columns[k], rows_); };
      rows_of(out.buffers[k], rows_) -=
          of_pair(second_a_) * of_outcome(along_b_) + of_pair(second_b_) * of_outcome(along_a_) +
          of_pair(first_) * (of_outcome(along_both_) + of_outcome(along_a_) * of_outcome(along_b_));
    }
  }

  std::unique_ptr<Response> inner_;
  int rows_ = 0;
  Buffers values_{shape().outcomes};
  Output inner_out_{count_of(shape().pairs)};
  Output first_{count_of(shape().pairs)};
  Output second_a_{count_of(shape().pairs)};
  Output second_b_{count_of(shape().pairs)};
  Output along_a_{shape().outcomes};
  Output along_b_{shape().outcomes};
  Output along_both_{shape().outcomes};
};

}  // namespace

int Shape::full_pairs() const {
  const auto is_full = [&](Pair pair) { return pair.index < full; };
  return static_cast<int>(std::count_if(pairs.begin(), pairs.end(), is_full));
}

std::unique_ptr<Response> link_response(Link link, bool logarithm) {
  return std::make_unique<LinkResponse>(link, logarithm);
}

std::unique_ptr<Response> index_response(int full, int constants, int outcomes) {
  return std::make_unique<IndexResponse>(index_shape(full, constants, outcomes));
}

std::unique_ptr<Response> log_response(std::unique_ptr<Response> inner) {
  return std::make_unique<LogResponse>(std::move(inner));
}

void contract(const Shape& shape, const Pointers& gradient, const Pointers& direction, int rows,
              Output& out, bool add) {
  if (!add) std::fill(out.columns.begin(), out.columns.end(), nullptr);
  for (int k = 0; k < count_of(shape.pairs) && shape.pairs[k].index < shape.full; ++k) {
    const auto [outcome, index] = shape.pairs[k];
    if (out.columns[outcome] == nullptr) {
      kernels().multiply(gradient[k], direction[index], rows, out.claim(outcome));
    } else {
      kernels().add_product(gradient[k], direction[index], 1, rows, out.buffers[outcome]);
    }
  }
}

}  // namespace marginsfast
