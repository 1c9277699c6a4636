// Views of columns that the caller owns, and the buffers that blocks of them are read into.
#ifndef MARGINSFAST_COLUMNS_H
#define MARGINSFAST_COLUMNS_H

#include <cstddef>
#include <cstdint>
#include <memory>
#include <vector>

#include "targets.h"

namespace marginsfast {

using Index = std::ptrdiff_t;

constexpr int kBlockRows = 512;

template <class Container>
int count_of(const Container& container) {
  return static_cast<int>(container.size());
}

constexpr int round_up(int count, int step) { return (count + step - 1) / step * step; }

// The rows of one block: a run from `first`, or those at the distances `picks` from it. Kernels run
// on the padded count.
struct Span {
  Index first;
  int count;
  const int* picks = nullptr;
  int padded() const { return round_up(count, kMostLanes); }
};

// The block that starts at `first`, of rows that stop before `end`.
inline Span block_from(Index first, Index end) {
  return {first, static_cast<int>(end - first < kBlockRows ? end - first : kBlockRows)};
}

// At most one of `reals` and `integers` is set. With neither, the column is absent and reads as
// ones.
struct Column {
  const double* reals = nullptr;
  const int* integers = nullptr;
  const int* rows = nullptr;  // If only some of the values count: their rising positions, from 1.

  explicit operator bool() const { return reals != nullptr || integers != nullptr; }
  Index place(Index row) const { return rows != nullptr ? rows[row] - 1 : row; }
  double operator[](Index row) const {
    if (reals != nullptr) return reals[place(row)];
    return integers != nullptr ? integers[place(row)] : 1;
  }
  Column from(Index row) const {
    if (rows != nullptr) return {reals, integers, rows + row};
    return reals != nullptr ? Column{reals + row, nullptr} : Column{nullptr, integers + row};
  }
};

// Pads with the last row, so that padding is finite wherever the data are.
void read_values(Column column, Span span, double* out);

// Pads with zeros, which takes the padding out of every sum.
void read_weights(Column column, Span span, double* out);

double dot(const double* left, const double* right, int rows);

// out += scale * values
void add_scaled(const double* values, double scale, int rows, double* out);

// Says that all of some fresh memory is about to be written. Linux then supplies it in large pages,
// where faulting in the small ones would take longer than the writing. A virtual machine can be
// slow to find large pages, so a pass whose threads share the faults is better off without them.
void expect_writes(void* start, Index bytes);

// A vector that starts on a cache line. A load that straddles two cannot take its value from a
// store still in flight, and scattered sums do little else.
template <class Value>
struct LineAllocator {
  using value_type = Value;
  static constexpr std::size_t kLine = kMostLanes * sizeof(double);

  Value* allocate(std::size_t count) {
    auto* raw = static_cast<unsigned char*>(::operator new(count * sizeof(Value) + kLine));
    const std::size_t shift = kLine - reinterpret_cast<std::uintptr_t>(raw) % kLine;
    raw[shift - 1] = static_cast<unsigned char>(shift);
    return reinterpret_cast<Value*>(raw + shift);
  }
  void deallocate(Value* values, std::size_t /*count*/) {
    auto* start = reinterpret_cast<unsigned char*>(values);
    ::operator delete(start - start[-1]);
  }
  bool operator==(const LineAllocator& /*other*/) const { return true; }
  bool operator!=(const LineAllocator& /*other*/) const { return false; }
};
using AlignedVector = std::vector<double, LineAllocator<double>>;

// Aligned and uninitialised columns of one block each.
class Buffers {
 public:
  explicit Buffers(int count);
  double* operator[](int k) const { return columns_[k]; }
  Columns range(int start, int count) const { return {columns_.data() + start, count}; }
  Columns first(int count) const { return range(0, count); }
  double* const* all() const { return columns_.data(); }

 private:
  std::unique_ptr<double[]> storage_;
  std::vector<double*> columns_;
};

}  // namespace marginsfast

#endif
