#include "absorb-columns.h"

#include <algorithm>

namespace marginsfast {

namespace {

constexpr int kMixture = -1;
constexpr int kNoCovariates = -2;

int matching_strip(const Form& form, const std::vector<double>& theta) {
  const Index used = count_of(theta) - std::count(theta.begin(), theta.end(), 0.0);
  if (used != 1) return used == 0 ? kNoCovariates : kMixture;
  const auto slot = std::find(theta.begin(), theta.end(), 1.0) - theta.begin();
  const auto strip = std::find_if(form.dense.begin(), form.dense.end(),
                                  [&](const Strip& one) { return one.slot == slot; });
  return strip == form.dense.end() ? kMixture : static_cast<int>(strip - form.dense.begin());
}

// Takes from each of some `rows`, which lie `width` apart, its cell's row of a table.
void subtract_rows(const double* table, Index columns, const int* cells, int count, int width,
                   double* rows) {
  constexpr int kAhead = 32;
  for (int i = 0; i < count; ++i, rows += width) {
    const double* later = table + columns * cells[std::min(i + kAhead, count - 1)];
    __builtin_prefetch(later);
    __builtin_prefetch(later + columns - 1);
    const double* values = table + columns * cells[i];
    Index k = 0;
    for (; k + 2 <= columns; k += 2)
      Eigen::Array2d::Map(rows + k) -= Eigen::Array2d::Map(values + k);
    if (k < columns) rows[k] -= values[k];
  }
}

double operations(const WithinColumns& columns) { return 20.0 + 10 * columns.count(); }

}  // namespace

WithinBlock::WithinBlock(const WithinColumns& columns)
    : source_(columns),
      covariates_(columns.design.form().size()),
      levels_(columns.ways.count()),
      buffers_(columns.count()),
      pointers_(columns.count()) {
  for (int k = 0; k < columns.count(); ++k) {
    thetas_.push_back(columns.design.theta(columns.mix.col(k).data(), false));
    strips_.push_back(matching_strip(columns.design.form(), thetas_[k]));
  }
}

void WithinBlock::read(Span span) {
  covariates_.read(source_.design.form(), span);
  levels_.read(source_.ways.form(), span);
  const int rows = span.padded();
  const int count = source_.count();
  const bool shifted = source_.shift.size() > 0;
  for (int k = 0; k < count; ++k) {
    pointers_[k] = buffers_[k];
    if (strips_[k] == kNoCovariates) {
      kernels().fill(0, rows, buffers_[k]);
    } else if (strips_[k] == kMixture) {
      covariates_.index(thetas_[k].data(), buffers_[k]);
    } else if (shifted) {
      kernels().copy(covariates_.dense().values[strips_[k]], rows, buffers_[k]);
    } else {
      pointers_[k] = covariates_.dense().values[strips_[k]];
    }
  }
  for (int way = 0; shifted && way < source_.ways.count(); ++way) {
    const double* table = &source_.shift(source_.ways.form().celled[way].slot, 0);
    const int* cells = levels_.cells(way);
    for (int i = 0; i < rows; ++i) __builtin_prefetch(table + Index{count} * cells[i] + count - 1);
    for (int k = 0; k < count; ++k) {
      double* out = buffers_[k];
      for (int i = 0; i < rows; ++i) out[i] -= table[Index{count} * cells[i] + k];
    }
  }
}

void within_rows(const WithinColumns& columns, double* out, Workers& workers) {
  const Index rows = columns.design.rows();
  run_pass({rows, operations(columns)}, workers, [&]() -> Visitor {
    return [&, block = std::make_shared<WithinBlock>(columns)](Span span, double* /*totals*/) {
      block->read(span);
      for (int k = 0; k < columns.count(); ++k)
        std::copy_n(block->columns().values[k], span.count, out + rows * k + span.first);
    };
  });
}

void within_sums(const WithinColumns& columns, Column values, Groups groups, double* out,
                 Workers& workers) {
  struct Workspace {
    WithinBlock block;
    Buffers values{1};
    AlignedVector by_row{};
    std::vector<int> targets = std::vector<int>(kBlockRows);
  };
  // The shift has a row for each level, so it is taken off once the columns are laid out by row.
  const WithinColumns unshifted{columns.design, columns.ways, columns.mix, {}};
  const int count = columns.count();
  if (count == 0) return;
  const int width = row_width(count);
  const Pass pass{columns.design.rows(), operations(columns), Index{width} * groups.count};
  const AlignedVector totals = run_pass(pass, workers, [&]() -> Visitor {
    const auto own = std::make_shared<Workspace>(Workspace{WithinBlock(unshifted)});
    return [&, own](Span span, double* sums) {
      own->block.read(span);
      own->by_row.resize(Index{width} * kBlockRows);
      double* rows = own->by_row.data();
      const double* laid = transpose(own->block.columns(), span.padded(), own->by_row);
      if (laid != rows) std::copy_n(laid, span.padded(), rows);
      for (int way = 0; way < columns.ways.count(); ++way) {
        subtract_rows(&columns.shift(columns.ways.form().celled[way].slot, 0), count,
                      own->block.levels().cells(way), span.count, width, rows);
      }
      for (int i = 0; groups.codes != nullptr && i < span.count; ++i)
        own->targets[i] = groups.codes[span.first + i] - 1;
      read_weights(values, span, own->values[0]);
      kernels().scatter_rows(own->targets.data(), own->values[0], rows, width, span.padded(), sums);
    };
  });
  for (Index group = 0; group < groups.count; ++group)
    std::copy_n(&totals[group * width], columns.count(), out + group * columns.count());
}

Vector level_sums(const Ways& ways, Column values, Workers& workers) {
  const Pass pass{ways.rows(), 10.0 * ways.count(), ways.levels()};
  const AlignedVector totals = run_pass(pass, workers, [&]() -> Visitor {
    return [&](Span span, double* sums) {
      for (int way = 0; way < ways.count(); ++way) {
        for (Index i = span.first; i < span.first + span.count; ++i)
          sums[ways.level(way, i)] += values[i];
      }
    };
  });
  return Vector::Map(totals.data(), ways.levels());
}

}  // namespace marginsfast
