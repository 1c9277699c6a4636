// The kernels that move, multiply and sum columns, against plain loops. The data are small whole
// numbers, so every order of summation gives exactly the same result.
#include <cstdint>
#include <cstring>
#include <limits>
#include <utility>
#include <vector>

#include "draws.h"
#include "expect.h"
#include "targets.h"

using namespace marginsfast;

namespace {

using Numbers = std::vector<double>;

Numbers numbers(int count) {
  static Engine engine(1);
  Numbers values(count);
  for (double& value : values) value = static_cast<double>(draw_below(19, engine)) - 9;
  return values;
}

class Table {
 public:
  Table(int rows, int count) : values_(numbers(rows * count)) {
    for (int k = 0; k < count; ++k) starts_.push_back(&values_[std::size_t{1} * rows * k]);
  }
  Columns columns() const { return {starts_.data(), static_cast<int>(starts_.size())}; }
  double operator()(int row, int column) const { return starts_[column][row]; }

 private:
  Numbers values_;
  std::vector<const double*> starts_;
};

void test_rowwise(const Kernels& target, int rows) {
  const Numbers left = numbers(rows);
  const Numbers right = numbers(rows);
  const Numbers before = numbers(rows + 1);
  const std::vector<int> integers(left.begin(), left.end());
  // The last entry shows a write past the end.
  const auto test = [&](const char* what, auto kernel, auto row) {
    Numbers actual = before;
    Numbers expected = before;
    kernel(actual.data());
    for (int i = 0; i < rows; ++i) expected[i] = row(i);
    expect(actual == expected, std::string(target.name) + " " + what);
  };
  const auto same = [&](int i) { return left[i]; };
  test(
      "fill", [&](double* out) { target.fill(2.5, rows, out); }, [](int) { return 2.5; });
  test(
      "copy", [&](double* out) { target.copy(left.data(), rows, out); }, same);
  test(
      "stream", [&](double* out) { target.stream(left.data(), rows, out); }, same);
  test(
      "convert", [&](double* out) { target.convert(integers.data(), rows, out); }, same);
  test(
      "multiply", [&](double* out) { target.multiply(left.data(), right.data(), rows, out); },
      [&](int i) { return left[i] * right[i]; });
  test(
      "add_product",
      [&](double* out) { target.add_product(left.data(), right.data(), 3, rows, out); },
      [&](int i) { return before[i] + 3 * left[i] * right[i]; });
  test(
      "keep_matches", [&](double* out) { target.keep_matches(left.data(), left[1], rows, out); },
      [&](int i) { return left[i] == left[1] ? before[i] : 0; });
}

void test_reductions(const Kernels& target, int rows) {
  const std::string name = target.name;
  Numbers values(rows, -1);
  values[1] = 0;
  expect(target.least_positive(values.data(), rows) == std::numeric_limits<double>::infinity(),
         name + " least_positive of none");
  for (int i = 0; i < rows; ++i) {
    values[i] = rows - i;
    expect(target.least_positive(values.data(), rows) == rows - i, name + " least_positive");
  }
  expect(target.all_within(values.data(), 1, rows, rows), name + " all_within");
  for (int i = 0; i < rows; ++i) {
    for (const double outside : {0.5, rows + 0.5, std::numeric_limits<double>::quiet_NaN()}) {
      const double inside = std::exchange(values[i], outside);
      expect(!target.all_within(values.data(), 1, rows, rows), name + " all_within of a stray");
      values[i] = inside;
    }
  }
  // A saved fit's fingerprints must be the same on every platform.
  Numbers hashes = values;
  target.add_bits(values.data(), rows, hashes.data());
  for (int i = 0; i < rows; ++i) {
    std::uint64_t bits = 0;
    std::memcpy(&bits, &values[i], sizeof bits);
    bits += bits << 7 | bits >> 57;
    std::uint64_t found = 0;
    std::memcpy(&found, &hashes[i], sizeof found);
    expect(found == bits, name + " add_bits");
  }
  const Table data(rows, 3);
  const double* const* column = data.columns().values;
  double hits = 0;
  for (int i = 0; i < rows; ++i)
    hits += data(i, 2) * (data(i, 0) > 1 ? data(i, 1) : 1 - data(i, 1));
  expect(target.weigh_hits(column[0], 1, column[1], column[2], rows) == hits, name + " weigh_hits");
}

void test_combine(const Kernels& target, int rows, int count) {
  const Table data(rows, count);
  const Numbers coefficients = numbers(count);
  Numbers actual = numbers(rows);
  Numbers expected = actual;
  target.combine(data.columns(), coefficients.data(), rows, actual.data());
  for (int i = 0; i < rows; ++i) {
    for (int k = 0; k < count; ++k) expected[i] += data(i, k) * coefficients[k];
  }
  expect(actual == expected, std::string(target.name) + " combine");
}

void test_cross_product(const Kernels& target, int rows, int lefts, int rights, bool upper) {
  const Table left(rows, lefts);
  const Table right(rows, rights);
  const int stride = lefts + 1;
  Numbers actual = numbers(stride * rights);
  Numbers expected = actual;
  target.cross_product(left.columns(), right.columns(), rows, upper, actual.data(), stride);
  for (int j = 0; j < rights; ++j) {
    for (int i = 0; i < lefts; ++i) {
      const int entry = i + stride * j;
      for (int row = 0; row < rows; ++row) expected[entry] += left(row, i) * right(row, j);
      if (upper && i > j) expected[entry] = actual[entry];
    }
  }
  expect(actual == expected, std::string(target.name) + " cross_product");
}

void test_cells(const Kernels& target, int rows) {
  std::vector<int> codes(rows);
  std::vector<int> expected(rows);
  for (int i = 0; i < rows; ++i) {
    codes[i] = i % 9;
    expected[i] = 2 + 3 * (codes[i] >= 1 && codes[i] <= 6 ? codes[i] - 1 : 5);
  }
  std::vector<int> actual(rows, 2);
  target.add_cells(codes.data(), 1, 6, 3, rows, actual.data());
  expect(actual == expected, std::string(target.name) + " add_cells");
}

void test_gram(const Kernels& target, int rows, int count) {
  const Table data(rows, count);
  const Numbers curvature = numbers(rows);
  const Numbers score = numbers(rows);
  std::vector<Numbers> weighted(count, Numbers(rows));
  std::vector<double*> places;
  places.reserve(count);
  for (Numbers& column : weighted) places.push_back(column.data());
  Numbers actual = numbers(count * (count + 1));
  Numbers expected = actual;
  target.gram({data.columns(), curvature.data(), score.data(), places.data()}, rows, actual.data());
  bool written = true;
  for (int j = 0; j < count; ++j) {
    for (int row = 0; row < rows; ++row) {
      const double product = data(row, j) * curvature[row];
      written = written && weighted[j][row] == product;
      expected[j + count * count] += data(row, j) * score[row];
      for (int i = 0; i <= j; ++i) expected[i + count * j] += data(row, i) * product;
    }
  }
  expect(written && actual == expected, std::string(target.name) + " gram");
}

void test_row_major(const Kernels& target, int rows, int count) {
  constexpr int kGroups = 5;
  const Table data(rows, count);
  const int width = count == 1 ? 1 : (count + target.lanes - 1) / target.lanes * target.lanes;
  Numbers matrix(data.columns().values[0], data.columns().values[0] + rows);
  matrix.resize(std::size_t{1} * rows * width);
  if (count > 1) target.transpose(data.columns(), rows, width, matrix.data());

  const Numbers scale = numbers(rows);
  std::vector<int> group(rows);
  for (int i = 0; i < rows; ++i) group[i] = i * i % kGroups;
  const Numbers before = numbers(kGroups * width);
  Numbers sums = before;
  target.scatter_rows(group.data(), scale.data(), matrix.data(), width, rows, sums.data());

  bool transposed = true;
  for (int i = 0; i < rows; ++i) {
    for (int k = 0; k < width; ++k) {
      transposed = transposed && (k >= count || matrix[i * width + k] == data(i, k));
      sums[group[i] * width + k] -= scale[i] * matrix[i * width + k];
    }
  }
  expect(transposed, std::string(target.name) + " transpose");
  expect(sums == before, std::string(target.name) + " scatter_rows");
}

}  // namespace

int main() {
  std::string subject = "Algebra on";
  for (const Kernels* target : supported_targets()) {
    subject.append(" ").append(target->name);
    for (const int rows : {kMostLanes, 3 * kMostLanes, 512}) {
      test_rowwise(*target, rows);
      test_reductions(*target, rows);
      test_cells(*target, 2 * rows);
      for (int count = 1; count <= 11; ++count) {
        test_combine(*target, rows, count);
        test_gram(*target, rows, count);
        test_row_major(*target, rows, count);
        test_cross_product(*target, rows, count, count, true);
        for (int other = 1; other <= 9; ++other)
          test_cross_product(*target, rows, count, other, false);
      }
    }
  }
  return report(subject);
}
