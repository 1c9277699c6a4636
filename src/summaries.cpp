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
    constexpr Index kWorthSampling = 1024;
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
      const auto [low, high] = bounds;
      for (int i = 0; i < span.count; ++i) {
        const double value = values[i];
        *next = {value, weights[i]};
        next += static_cast<int>(value >= low) & static_cast<int>(value <= high);
      }
      count_ = next - items_.data();
      sums.below += weight_beyond(bounds.low, -1, values, weights, span.padded());
      sums.above += weight_beyond(bounds.high, 1, values, weights, span.padded());
    });
    for (Index k = 0; k < count_; ++k) sums.inside += items_[k].weight;
    return sums;
  }

  // The weight of the values that exceed the bound, when both are multiplied by `sign`.
  double weight_beyond(double bound, double sign, const double* values, const double* weights,
                       int rows) {
    double* scaled = buffers_[2];
    double* ones = buffers_[3];
    kernels().fill(0, rows, scaled);
    kernels().fill(1, rows, ones);
    add_scaled(values, sign, rows, scaled);
    return kernels().weigh_hits(scaled, sign * bound, ones, weights, rows);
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

  Buffers buffers_{4};
  std::vector<Item> items_;
  std::vector<Item> spare_;
  Index count_ = 0;
  double sum_ = 0;
  double length_ = 0;
  Range met_{};
  std::minstd_rand engine_;
};

// Most values of a continuous column are alone, and a table of them all would not fit in cache. So
// a first pass marks the hashes that come up again, and only values with those are tallied.
class ModeFinder {
 public:
  double find(const Series& series) {
    mark_repeats(series);
    numbering_.reset();
    tallies_.clear();
    mode_ = kMissing;
    most_ = 0;
    series.for_blocks(buffers_, [&](double* values, double* weights, Span span) {
      int count = 0;
      for (int i = 0; i < span.count; ++i) {
        const double weight = weights[i];
        // A value's tally is at least each of its weights, so this does no harm if it repeats.
        consider(values[i], weight);
        keys_[count] = key_of(values[i]);
        weights[count] = weight;
        const auto [word, bit] = place_of(keys_[count]);
        count += static_cast<int>((marks_[word].again & bit) != 0);
      }
      numbering_.number(keys_, count, numbers_);
      tallies_.resize(numbering_.keys().size());
      for (int i = 0; i < count; ++i) tallies_[numbers_[i]] += weights[i];
    });
    for (int k = 0; k < count_of(tallies_); ++k)
      consider(value_of(numbering_.keys()[k]), tallies_[k]);
    return mode_;
  }

 private:
  struct Marks {
    std::uint32_t seen, again;
  };

  std::pair<std::size_t, std::uint32_t> place_of(Key key) const {
    const Key hash = hash_of(key) >> 27;
    return {(hash >> 5) * marks_.size() >> 32, 1U << (hash & 31)};
  }

  void mark_repeats(const Series& series) {
    marks_.assign(series.count / 6 + 1, {0, 0});
    series.for_blocks(buffers_, [&](const double* values, const double* /*weights*/, Span span) {
      for (int i = 0; i < span.count; ++i) {
        const auto [word, bit] = place_of(key_of(values[i]));
        marks_[word].again |= marks_[word].seen & bit;
        marks_[word].seen |= bit;
      }
    });
  }

  void consider(double value, double tally) {
    if (tally > most_ || (tally == most_ && (value < mode_ || std::isnan(mode_)))) {
      mode_ = value;
      most_ = tally;
    }
  }

  Buffers buffers_{2};
  Key keys_[kBlockRows] = {};
  int numbers_[kBlockRows] = {};
  std::vector<Marks> marks_;
  Numbering numbering_;
  std::vector<double> tallies_;
  double mode_ = 0;
  double most_ = 0;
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
  Dispersion all{0, 0, 0, 0, kInfinity, -kInfinity};
  const Buffers buffers(4);
  double* ones = buffers[2];
  kernels().fill(1, kBlockRows, ones);
  const auto add_block = [&](double* x, double* weight, Span span) {
    const int count = span.padded();
    int used = 0;
    for (int i = 0; i < count; ++i) {
      if (std::isnan(x[i]) || weight[i] == 0) {
        x[i] = weight[i] = 0;
      } else {
        ++used;
        all.least = std::min(all.least, x[i]);
        all.most = std::max(all.most, x[i]);
      }
    }
    if (used == 0) return;
    const double own = dot(weight, ones, count);
    const double total = dot(weight, x, count);
    add_scaled(ones, -total / own, count, x);
    kernels().multiply(weight, x, count, buffers[3]);
    const double gap = all.count > 0 ? total / own - all.total / all.weight : 0;
    all.squares += dot(buffers[3], x, count) + gap * gap * own * (all.weight / (all.weight + own));
    all.count += used;
    all.weight += own;
    all.total += total;
  };
  Series{values, weights, 0, rows}.for_blocks(buffers, add_block);
  return all;
}

}  // namespace marginsfast
