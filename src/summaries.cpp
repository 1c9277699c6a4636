#include "summaries.h"

#include <algorithm>
#include <climits>
#include <cmath>
#include <limits>
#include <numeric>
#include <random>
#include <utility>

#include "numbering.h"

namespace marginsfast {

namespace {

constexpr double kInfinity = std::numeric_limits<double>::infinity();
constexpr double kMissing = std::numeric_limits<double>::quiet_NaN();

// A run of rows of one column.
struct Series {
  Column values;
  Column weights;
  Index first;
  Index count;

  // The least integer is the missing one.
  void read(Span span, double* out) const {
    read_values(values, span, out);
    if (values.integers != nullptr) std::replace(out, out + span.count, double{INT_MIN}, kMissing);
  }

  // Calls `visit(values, weights, span)` for each block.
  template <class Visit>
  void for_blocks(const Buffers& buffers, const Visit& visit) const {
    for (Index done = 0; done < count; done += kBlockRows) {
      const Span span = block_from(first + done, first + count);
      read(span, buffers[0]);
      read_weights(weights, span, buffers[1]);
      visit(buffers[0], buffers[1], span);
    }
  }
};

// Where each row goes when the rows are sorted by group.
class GroupOrder {
 public:
  explicit GroupOrder(const Columnset& data) : data_(data), starts_(data.groups.count + 1) {
    const int* codes = data.groups.codes;
    if (codes == nullptr) return;
    for (Index i = 0; i < data.rows; ++i) ++starts_[codes[i]];
    std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
    std::vector<int> next = starts_;
    places_.resize(data.rows);
    for (Index i = 0; i < data.rows; ++i) places_[i] = next[codes[i] - 1]++;
    if (data.weights) weights_ = sorted(data.weights, weight_space_);
  }

  // Calls `visit(series, group)` for each group of one column.
  template <class Visit>
  void for_groups(Column column, std::vector<double>& space, const Visit& visit) const {
    if (places_.empty()) return visit(Series{column, data_.weights, 0, data_.rows}, 0);
    const Column values = sorted(column, space);
    for (int group = 0; group < data_.groups.count; ++group)
      visit(Series{values, weights_, starts_[group], starts_[group + 1] - starts_[group]}, group);
  }

 private:
  Column sorted(Column column, std::vector<double>& space) const {
    space.resize(data_.rows);
    const auto scatter = [&](const double* values, const double* /*weights*/, Span span) {
      for (int i = 0; i < span.count; ++i) space[places_[span.first + i]] = values[i];
    };
    Series{column, {}, 0, data_.rows}.for_blocks(Buffers(2), scatter);
    return {space.data()};
  }

  const Columnset& data_;
  std::vector<int> starts_;
  std::vector<int> places_;
  std::vector<double> weight_space_;
  Column weights_;
};

// Each thread has one `Summariser`, and calls `visit(summariser, series, position)` with it.
template <class Summariser, class Visit>
void summarise(const Columnset& data, Workers& workers, const Visit& visit) {
  const GroupOrder order(data);
  workers.run(count_of(data.columns), [&]() -> Workers::Task {
    return [&, own = std::make_shared<Summariser>(),
            space = std::vector<double>()](Index column) mutable {
      order.for_groups(data.columns[column], space, [&](const Series& series, int group) {
        visit(*own, series, column * data.groups.count + group);
      });
    };
  });
}

// Lay the sorted values end to end, each as long as its weight. A quantile is their mean over a
// window one unit wide, which interpolates as type 7 does. It is found by selection, among the
// values that lie between two bounds from a sample.
class QuantileFinder {
 public:
  double find(const Series& series, double probability) {
    constexpr Index kWorthSampling = 4096;
    const Range all{-kInfinity, kInfinity};
    for (const Range bounds :
         {series.count < kWorthSampling ? all : sample_bounds(series, probability), all}) {
      const auto [below, inside, above] = collect(series, bounds);
      const double total = below + inside + above;
      const double width = std::min(total, 1.0);
      const double from = probability * (total - width) - below;
      if ((below == 0 || from >= 0) && (above == 0 || from + width <= inside))
        return mean_over({from, from + width});
    }
    return kMissing;
  }

 private:
  struct Item {
    double value, weight;
  };
  struct Range {
    double low, high;
  };
  struct Weights {
    double below = 0, inside = 0, above = 0;
  };

  Range sample_bounds(const Series& series, double probability) {
    constexpr double kDeviations = 3.5;
    const auto stride = static_cast<Index>(2 * std::cbrt(static_cast<double>(series.count))) | 1;
    make_room(series.count / stride + 1);
    count_ = 0;
    double total = 0;
    double squares = 0;
    for (Index row = series.first; row < series.first + series.count; row += stride) {
      const Item item{series.values[row], series.weights[row]};
      if (std::isnan(item.value)) continue;
      items_[count_++] = item;
      total += item.weight;
      squares += item.weight * item.weight;
    }
    const std::vector<Item> sample(items_.begin(), items_.begin() + count_);
    const double margin = kDeviations * std::sqrt(squares) / 2;
    const double centre = probability * total;
    const auto near = [&](double position) {
      std::copy(sample.begin(), sample.end(), items_.begin());
      return mean_over({position - margin / 100, position + margin / 100});
    };
    return {centre > margin ? near(centre - margin) : -kInfinity,
            centre + margin < total ? near(centre + margin) : kInfinity};
  }

  // Which side of a bound or pivot a value is on cannot be predicted, so these loops do not branch.
  Weights collect(const Series& series, Range bounds) {
    Weights sums;
    count_ = 0;
    series.for_blocks(buffers_, [&](const double* values, const double* weights, Span span) {
      make_room(count_ + span.count);
      Item* next = &items_[count_];
      for (int i = 0; i < span.count; ++i) {
        *next = {values[i], weights[i]};
        next +=
            static_cast<int>(values[i] >= bounds.low) & static_cast<int>(values[i] <= bounds.high);
      }
      count_ = next - items_.data();
      sums.below += weight_where(values, weights, span, [&](double x) { return x < bounds.low; });
      sums.above += weight_where(values, weights, span, [&](double x) { return x > bounds.high; });
    });
    for (Index k = 0; k < count_; ++k) sums.inside += items_[k].weight;
    return sums;
  }

  template <class Test>
  double weight_where(const double* values, const double* weights, Span span, const Test& test) {
    double* chosen = buffers_[2];
    for (int first = 0; first < span.count; first += kMostLanes) {
      double lanes[kMostLanes];
      for (int k = 0; k < kMostLanes; ++k) lanes[k] = test(values[first + k]) ? 1 : 0;
      std::copy_n(lanes, kMostLanes, chosen + first);
    }
    return dot(chosen, weights, span.padded());
  }

  void make_room(Index count) {
    if (count > static_cast<Index>(items_.size())) items_.resize(2 * count);
  }

  // Reorders the items.
  double mean_over(Range window) {
    spare_.resize(std::max<std::size_t>(spare_.size(), count_));
    sum_ = length_ = 0;
    met_ = {kInfinity, -kInfinity};
    add_window(items_.data(), spare_.data(), count_, window);
    // The bounds keep a window of one value from rounding to another.
    return length_ > 0 ? std::min(std::max(sum_ / length_, met_.low), met_.high) : kMissing;
  }

  void add_window(Item* items, Item* spare, Index count, Range window) {
    if (count == 0) return;
    const double pivot = items[engine_() % count].value;
    Index fewer = 0;
    Index more = count;
    double below = 0;
    double tied = 0;
    for (Index k = 0; k < count; ++k) {
      const Item item = items[k];
      const int less = static_cast<int>(item.value < pivot);
      const int greater = static_cast<int>(item.value > pivot);
      // The pivot is in neither part, so there is always a free place between them.
      spare[fewer] = spare[more - 1] = item;
      fewer += less;
      more -= greater;
      below += less * item.weight;
      tied += (1 - less - greater) * item.weight;
    }
    const double end = below + tied;
    const double overlap = std::min(window.high, end) - std::max(window.low, below);
    if (overlap > 0) {
      sum_ += overlap * pivot;
      length_ += overlap;
      met_ = {std::min(met_.low, pivot), std::max(met_.high, pivot)};
    }
    if (window.low < below) add_window(spare, items, fewer, window);
    if (window.high > end)
      add_window(spare + more, items + more, count - more, {window.low - end, window.high - end});
  }

  Buffers buffers_{3};
  std::vector<Item> items_;
  std::vector<Item> spare_;
  Index count_ = 0;
  double sum_ = 0;
  double length_ = 0;
  Range met_{};
  std::minstd_rand engine_;
};

class ModeFinder {
 public:
  double find(const Series& series) {
    numbering_.reset(series.count);
    tallies_.clear();
    series.for_blocks(buffers_, [&](const double* values, const double* weights, Span span) {
      std::transform(values, values + span.count, keys_, key_of);
      numbering_.number(keys_, span.count, numbers_);
      tallies_.resize(numbering_.keys().size());
      for (int i = 0; i < span.count; ++i) tallies_[numbers_[i]] += weights[i];
    });
    double mode = kMissing;
    double most = 0;
    for (int k = 0; k < count_of(tallies_); ++k) {
      const double value = value_of(numbering_.keys()[k]);
      if (tallies_[k] > most || (tallies_[k] == most && (value < mode || std::isnan(mode)))) {
        mode = value;
        most = tallies_[k];
      }
    }
    return mode;
  }

 private:
  Buffers buffers_{2};
  Key keys_[kBlockRows] = {};
  int numbers_[kBlockRows] = {};
  Numbering numbering_;
  std::vector<double> tallies_;
};

}  // namespace

void quantiles(const Columnset& data, const std::vector<double>& probabilities, double* out,
               Workers& workers) {
  const auto visit = [&](QuantileFinder& finder, const Series& series, Index position) {
    for (int k = 0; k < count_of(probabilities); ++k)
      out[position * count_of(probabilities) + k] = finder.find(series, probabilities[k]);
  };
  summarise<QuantileFinder>(data, workers, visit);
}

void modes(const Columnset& data, double* out, Workers& workers) {
  const auto visit = [&](ModeFinder& finder, const Series& series, Index position) {
    out[position] = finder.find(series);
  };
  summarise<ModeFinder>(data, workers, visit);
}

// Each block's squares are about its own mean, so a large mean costs them no digits.
Dispersion dispersion(Column values, Column weights, Index rows) {
  Dispersion all{0, 0, kInfinity, -kInfinity};
  double total = 0;
  double squares = 0;
  const Buffers buffers(4);
  double* ones = buffers[2];
  kernels().fill(1, kBlockRows, ones);
  const auto add_block = [&](double* x, double* weight, Span span) {
    const int count = span.padded();
    for (int i = 0; i < count; ++i) {
      if (std::isnan(x[i]) || weight[i] == 0) {
        x[i] = weight[i] = 0;
      } else {
        all.least = std::min(all.least, x[i]);
        all.most = std::max(all.most, x[i]);
      }
    }
    const double own = dot(weight, ones, count);
    if (own == 0) return;
    const double mean = dot(weight, x, count) / own;
    add_scaled(ones, -mean, count, x);
    kernels().multiply(weight, x, count, buffers[3]);
    const double gap = mean - all.mean;
    squares += dot(buffers[3], x, count) + gap * gap * own * total / (total + own);
    total += own;
    all.mean += gap * (own / total);
  };
  Series{values, weights, 0, rows}.for_blocks(buffers, add_block);
  all.deviation = std::sqrt(squares / (total - 1));
  return all;
}

}  // namespace marginsfast
