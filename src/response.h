// What turns a row's indices into the probabilities of its outcomes.
//
// A link has one index and one outcome. An ordered model has an index and some thresholds, which
// are indices with only an intercept. A multinomial has an index for each outcome but the first.
// Effects and their Jacobians need nothing from a response but its derivatives along directions.
#ifndef MARGINSFAST_RESPONSE_H
#define MARGINSFAST_RESPONSE_H

#include <memory>
#include <utility>
#include <vector>

#include "columns.h"
#include "eigen.h"

namespace marginsfast {

// A column of one block for each index, outcome or pair.
using Pointers = std::vector<const double*>;

// A block's column as an array.
inline auto rows_of(double* column, int rows) { return Eigen::Map<Eigen::ArrayXd>(column, rows); }
inline auto rows_of(const double* column, int rows) {
  return Eigen::Map<const Eigen::ArrayXd>(column, rows);
}

// Columns that a response fills, or else points at its own.
struct Output {
  explicit Output(int count) : buffers(count), columns(count) {}
  // The buffer for column k, which that column then points at.
  double* claim(int k) {
    columns[k] = buffers[k];
    return buffers[k];
  }
  Buffers buffers;
  Pointers columns;
};

// An outcome, and an index that it depends on.
struct Pair {
  int outcome;
  int index;
};

// The first `full` indices each have a coefficient for every column of the design, and the first
// has the offsets. The others are constants. Pairs with a full index come first.
struct Shape {
  int full = 1;
  int constants = 0;
  int outcomes = 1;
  std::vector<Pair> pairs{{0, 0}};

  int indices() const { return full + constants; }
  int full_pairs() const;
};

// Holds the buffers of one block, so each thread has a clone.
class Response {
 public:
  explicit Response(Shape shape) : shape_(std::move(shape)) {}
  virtual ~Response() = default;
  virtual std::unique_ptr<Response> clone() const = 0;

  const Shape& shape() const { return shape_; }

  // Takes a block of indices. Derivatives of the orders `lowest` to `highest`, from 0 to 3, will be
  // asked for. `rows` is padded.
  virtual void read(const Pointers& indices, int rows, int lowest, int highest) = 0;

  virtual const double* value(int outcome) = 0;

  // For each pair, the derivative of its outcome in its index, and then along `a` and `b` as far as
  // they are given. A direction has a column for each full index.
  virtual void derive(const Pointers* a, const Pointers* b, Output& out) = 0;

 private:
  Shape shape_;
};

// The inverse link, or its logarithm.
std::unique_ptr<Response> link_response(Link link, bool logarithm);

// The first `outcomes` indices themselves.
std::unique_ptr<Response> index_response(int full, int constants, int outcomes);

// The logarithm of each outcome of another response.
std::unique_ptr<Response> log_response(std::unique_ptr<Response> inner);

// For each outcome, the sum over its full pairs of gradient * direction. Adds to `out` if asked.
void contract(const Shape& shape, const Pointers& gradient, const Pointers& direction, int rows,
              Output& out, bool add = false);

}  // namespace marginsfast

#endif
