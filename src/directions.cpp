#include "directions.h"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <utility>

namespace marginsfast {

namespace {

constexpr double kRounding = 1e-9;

// Calls `use(slot, value)` for each strip of a combination.
template <class Use>
void for_entries(const Combination& combination, const Use& use) {
  const Index row = combination.row;
  for (const auto [strips, sign] : combination.parts) {
    for (const Strip* strip : *strips) {
      double value = sign * strip->scale;
      for (const Column column : strip->product) value *= column[row];
      for (const Indicator indicator : strip->indicators)
        value = indicator.codes[row] == indicator.code ? value : 0;
      int slot = strip->slot;
      for (const Factor factor : strip->factors) slot += factor.offset(row);
      use(slot, value);
    }
  }
}

// Unrelated multipliers keep the directions from cancelling, so one number stands for them all.
std::vector<double> blend(const Design& design, const Matrix& directions) {
  Vector sum = Vector::Zero(design.coefficients());
  for (Index k = 0; k < directions.cols(); ++k)
    sum +=
        (2 + std::sin(static_cast<double>(k + 1) * static_cast<double>(k + 2))) * directions.col(k);
  return design.theta(sum.data(), false);
}

}  // namespace

void RowFilter::watch(Column column) {
  const auto same = [&](Column other) {
    return other.reals == column.reals && other.integers == column.integers &&
           other.rows == column.rows;
  };
  if (column && std::none_of(columns_.begin(), columns_.end(), same)) columns_.push_back(column);
}

void RowFilter::watch(const Strips& strips) {
  for (const Strip* strip : strips) {
    for (const Column column : strip->product) watch(column);
    for (const Indicator indicator : strip->indicators) watch({nullptr, indicator.codes});
    for (const Factor factor : strip->factors) watch({nullptr, factor.codes});
  }
}

bool RowFilter::is_new(Index row) {
  constexpr std::uint64_t kMultiplier = 0x9e3779b97f4a7c15;
  std::uint64_t hash = 1;
  for (const Column column : columns_) {
    const double value = column[row];
    std::uint64_t bits = 0;
    std::memcpy(&bits, &value, sizeof bits);
    hash = (hash ^ bits ^ (bits >> 32)) * kMultiplier;
    hash = (hash ^ (hash >> 29)) * kMultiplier;
  }
  return std::exchange(seen_[(hash >> 40) % seen_.size()], hash | 1) != (hash | 1);
}

Directions::Directions(const Design& design, Column outcome, Column weights,
                       const Matrix& diverging, const Matrix& aliased)
    : count_(static_cast<int>(diverging.cols())),
      by_slot_(design.slots()),
      diverging_blend_(blend(design, diverging)),
      aliased_blend_(blend(design, aliased)) {
  for (int k = 0; k < count_; ++k) {
    const std::vector<double> theta = design.theta(diverging.col(k).data(), false);
    for (int slot = 0; slot < design.slots(); ++slot) {
      if (theta[slot] != 0) by_slot_[slot].push_back({k, theta[slot]});
    }
  }
  // Contrasts other than treatment coding leave rounding in the slots that they cancel in.
  for (std::vector<double>* values : {&diverging_blend_, &aliased_blend_}) {
    const Matrix& directions = values == &diverging_blend_ ? diverging : aliased;
    std::vector<double> sizes(design.slots());
    for (int k = 0; directions.cols() > 0 && k < design.coefficients(); ++k) {
      const double size = directions.row(k).cwiseAbs().sum();
      for (const SlotWeight& entry : design.coding(k))
        sizes[entry.slot] += size * std::abs(entry.weight);
    }
    for (int slot = 0; slot < design.slots(); ++slot) {
      if (std::abs((*values)[slot]) <= kRounding * sizes[slot]) (*values)[slot] = 0;
    }
  }
  read_rows(design, outcome, weights);
}

void Directions::read_rows(const Design& design, Column outcome, Column weights) {
  Strips strips;
  select(design.form(), strips);
  RowFilter filter;
  filter.watch(strips);
  Combination index{{{&strips, 1}}};
  // lm() calls columns aliased that agree to seven digits, so the fitted rows set the tolerance.
  double worst = 0;
  for (Index& row = index.row; row < design.rows(); ++row) {
    if (!(weights[row] > 0) || !filter.is_new(row)) continue;
    const Movement stray = measure(index, aliased_blend_);
    if (stray.exceeds(worst)) worst = std::abs(stray.distance) / stray.size;
    const Movement movement = measure(index, diverging_blend_);
    const Side side = outcome[row] > 0 ? Side::kUp : Side::kDown;
    if (!movement.exceeds(kRounding) || !separated_.emplace(movement.distance, side).second)
      continue;
    const Vector along = project(index) * (side == Side::kUp ? 1 : -1);
    SparseVector& ray = rays_.emplace_back();
    for (int k = 0; k < count_; ++k) {
      if (along[k] != 0) ray.push_back({k, along[k]});
    }
    points_.emplace_back(ray).push_back({count_, 1});
  }
  points_.push_back({{count_, -1}});
  aliased_tolerance_ = std::clamp(16 * worst, kRounding / 10, 1e-5);
}

void Directions::select(const Form& form, Strips& strips, const std::vector<char>* skipped) const {
  for (const std::vector<Strip>* kind : {&form.dense, &form.celled}) {
    for (const Strip& strip : *kind) {
      if (skipped != nullptr && (*skipped)[strip.term] != 0) continue;
      bool moved = false;
      for (int slot = strip.slot; slot < strip.slot + strip.cells; ++slot)
        moved = moved || diverging_blend_[slot] != 0 || aliased_blend_[slot] != 0;
      if (moved) strips.push_back(&strip);
    }
  }
}

bool Directions::Movement::exceeds(double tolerance) const {
  return std::abs(distance) > tolerance * size;
}

Directions::Movement Directions::measure(const Combination& combination,
                                         const std::vector<double>& blend) {
  Movement movement;
  for_entries(combination, [&](int slot, double value) {
    movement.distance += value * blend[slot];
    movement.size += std::abs(value * blend[slot]);
  });
  return movement;
}

Vector Directions::project(const Combination& combination) const {
  Vector along = Vector::Zero(count_ + 1);
  Vector sizes = Vector::Zero(count_ + 1);
  for_entries(combination, [&](int slot, double value) {
    for (const SlotWeight& entry : by_slot_[slot]) {
      along[entry.slot] += value * entry.weight;
      sizes[entry.slot] += std::abs(value * entry.weight);
    }
  });
  return (along.array().abs() > 1e-12 * sizes.array()).select(along, 0);
}

Vector Directions::outwards(Workers& workers) const {
  // Least squares moves each separated level by exactly 1, at little cost however many there are.
  Matrix squares = Matrix::Zero(count_, count_);
  Vector sums = Vector::Zero(count_);
  for (const SparseVector& ray : rays_) {
    for (const SlotWeight& a : ray) {
      sums[a.slot] += a.weight;
      for (const SlotWeight& b : ray) squares(a.slot, b.slot) += a.weight * b.weight;
    }
  }
  const Vector multiples = Cholesky(std::move(squares), workers).solve(sums);
  double least = 1;
  for (const SparseVector& ray : rays_) least = std::min(least, dot(ray, multiples));
  if (least > 0.1) return multiples / least;
  // The shortest vector that does it comes from the point of the rays' convex hull nearest to zero.
  const std::vector<SparseVector> hull(points_.begin(), points_.end() - 1);
  const Vector residual = Cone(hull).residual(Vector::Unit(count_ + 1, count_));
  const Vector shortest = -residual.head(count_);
  least = HUGE_VAL;
  for (const SparseVector& ray : rays_) least = std::min(least, dot(ray, shortest));
  return least > 0 ? Vector(shortest / least) : Vector::Zero(count_);
}

Side Directions::Compass::find(const Combination& combination, bool beyond) {
  constexpr std::size_t kMostKnown = 100000;
  const Directions& all = directions_;
  if (measure(combination, all.aliased_blend_).exceeds(all.aliased_tolerance_))
    return Side::kUnknown;
  const Movement movement = measure(combination, all.diverging_blend_);
  if (!movement.exceeds(kRounding)) return Side::kFinite;
  auto& known = known_[beyond ? 1 : 0];
  for (const auto* sides : {&all.separated_, &std::as_const(known)}) {
    if (const auto found = sides->find(movement.distance); found != sides->end())
      return found->second;
  }
  const Vector along = all.project(combination);
  const auto runs = [&](double sign) {
    Vector point = sign * along;
    point[all.count_] = beyond ? 1 : 0;
    return (beyond ? beyond_ : any_).contains(point);
  };
  if (known.size() == kMostKnown) known.clear();
  return known[movement.distance] = runs(1) ? Side::kUp : runs(-1) ? Side::kDown : Side::kUnknown;
}

}  // namespace marginsfast
