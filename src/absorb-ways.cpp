#include "absorb-ways.h"

#include <cmath>
#include <numeric>
#include <stdexcept>

namespace marginsfast {

Ways::Ways(const std::vector<Groups>& ways, Index rows) : rows_(rows) {
  for (const Groups& way : ways) {
    Strip strip;
    strip.slot = levels_;
    strip.cells = way.count;
    strip.factors.push_back({way.codes, 1, way.count, 1});
    form_.add(std::move(strip));
    levels_ += way.count;
  }
}

void Ways::tabulate(const SlotSums& sums, const double* totals, int columns,
                    LevelTable& out) const {
  out.resize(levels_, LevelSolver::width(columns));
  double* next = out.data();
  for (int way = 0; way < count(); ++way) {
    for (int cell = 0; cell < levels(way); ++cell) {
      for (int k = 0; k < out.cols(); ++k)
        *next++ = k < columns ? sums.celled_sum(totals, way, cell, k, 0) : 0;
    }
  }
}

int Ways::components(int first, int second, Column weights) const {
  std::vector<int> parent(levels_);
  std::iota(parent.begin(), parent.end(), 0);
  const auto root = [&](int level) {
    while (parent[level] != level) level = parent[level] = parent[parent[level]];
    return level;
  };
  // A level of the first way links all the levels of the second that it meets.
  std::vector<int> met(levels_, -1);
  int sets = levels(second);
  for (Index i = 0; i < rows_ && sets > 1; ++i) {
    if (weights[i] == 0) continue;
    const int here = root(level(second, i));
    int& earlier = met[level(first, i)];
    if (earlier >= 0 && root(earlier) != here) {
      parent[root(earlier)] = here;
      --sets;
    }
    earlier = here;
  }
  return sets;
}

std::vector<int> Ways::nested(const Groups& groups, Column weights) const {
  constexpr int kSeveral = -1;
  std::vector<int> seen(levels_);
  for (int way = 0; way < count(); ++way) {
    for (Index i = 0; i < rows_; ++i) {
      if (weights[i] == 0) continue;
      int& group = seen[level(way, i)];
      group = group == 0 || group == groups.codes[i] ? groups.codes[i] : kSeveral;
    }
  }
  for (int& group : seen) group = static_cast<int>(group != kSeveral);
  return seen;
}

LevelSolver::LevelSolver(const Ways& ways, Workers& workers) : ways_(ways), workers_(workers) {
  const int others = ways.count() - 1;
  if (others == 0) return;
  starts_.resize(ways.levels(0) + 1);
  places_.resize(ways.rows());
  for (Index i = 0; i < ways.rows(); ++i) places_[i] = starts_[ways.level(0, i) + 1]++;
  std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
  others_.resize(ways.rows() * others);
  weights_.resize(ways.rows());
  run_pass({ways.rows(), 20}, workers, [&]() -> Visitor {
    return [&](Span span, double* /*totals*/) {
      for (Index i = span.first; i < span.first + span.count; ++i) {
        const Index place = places_[i] += starts_[ways.level(0, i)];
        for (int k = 0; k < others; ++k)
          others_[place * others + k] = ways.level(k + 1, i) - ways.levels(0);
      }
    };
  });
}

void LevelSolver::set_weights(Span span, const double* weights) {
  if (weights_.empty()) return;
  for (int i = 0; i < span.count; ++i) weights_[places_[span.first + i]] = weights[i];
}

void LevelSolver::set_diagonal(const Vector& diagonal) {
  constexpr double kNone = 1e-150;
  inverse_ = (diagonal.array() > kNone).select(diagonal.cwiseInverse(), 0);
  constexpr double kSquaresPerRow = 300;
  const double rest = ways_.levels() - ways_.levels(0);
  const bool few =
      rest * rest * ways_.levels(0) < kSquaresPerRow * static_cast<double>(ways_.rows());
  if (ways_.count() == 2 && few) build_complement(diagonal);
}

// Each level of the first way takes away the outer product of its weights in the second's levels.
void LevelSolver::build_complement(const Vector& diagonal) {
  const int rest = ways_.levels(1);
  const Pass pass{ways_.levels(0), 100.0 + rest * rest, Index{rest} * rest};
  const AlignedVector totals = run_pass(pass, workers_, [&]() -> Visitor {
    return [&, own = std::make_shared<Buffers>(rest)](Span span, double* sums) {
      const Buffers& shares = *own;
      for (int level = 0; level < rest; ++level) kernels().fill(0, span.padded(), shares[level]);
      for (int k = 0; k < span.count; ++k) {
        const Index unit = span.first + k;
        const double scale = std::sqrt(inverse_[unit]);
        for (int i = starts_[unit]; i < starts_[unit + 1]; ++i)
          shares[others_[i]][k] += scale * weights_[i];
      }
      kernels().cross_product(shares.first(rest), shares.first(rest), span.padded(), true, sums,
                              rest);
    };
  });
  complement_ = Matrix::Map(totals.data(), rest, rest).selfadjointView<Eigen::Upper>();
  complement_ = Matrix(diagonal.tail(rest).asDiagonal()) - complement_;
}

Vector LevelSolver::energy(const LevelTable& right) const {
  Vector sums = Vector::Zero(right.cols());
  for (Index level = 0; level < right.rows(); ++level)
    sums += inverse_[level] * right.row(level).cwiseAbs2().transpose();
  return sums;
}

// Solves for `Width` columns side by side, so that each row is read once for all of them.
template <int Width>
class LevelSolver::Panel {
 public:
  using Row = Eigen::Array<double, Width, 1>;
  using Rest = Eigen::Array<double, Width, Eigen::Dynamic>;  // A column for each later level.

  Panel(const LevelSolver& solver, const LevelTable& right, LevelTable& solution, int column)
      : solver_(solver),
        right_(right),
        solution_(solution),
        column_(column),
        units_(solver.ways_.levels(0)),
        rest_(solver.ways_.levels() - units_) {}

  Rest solve(const Row& floors) {
    constexpr int kMostIterations = 100000;
    constexpr double kRounding = 1e-12;
    const auto inverse = solver_.inverse_.tail(rest_).transpose().array();
    Rest point = rest_of(solution_).array().rowwise() * (inverse > 0).template cast<double>();
    Rest residual = rest_of(right_).array() - sweep(point, kResidual);
    Rest direction = Rest::Zero(Width, rest_);
    Row previous = Row::Ones();
    Row bound = floors;
    Row size = Row::Zero();  // Of the direction, weighted by the diagonal.
    for (int iteration = 0; iteration < kMostIterations; ++iteration) {
      const Rest scaled = residual.rowwise() * inverse;
      const Row energy = (residual * scaled).rowwise().sum();
      const Eigen::Array<bool, Width, 1> open = energy > bound;
      if (!open.any()) {
        rest_of(solution_) = point.matrix();
        if (iteration > 0) sweep(point, kFinish);
        return residual;
      }
      const Row carried = open.select(energy / previous, 0);
      direction = scaled + direction.colwise() * carried;
      size = energy + carried.square() * size;
      const Rest image = solver_.complement_.size() > 0
                             ? Rest(direction.matrix().lazyProduct(solver_.complement_))
                             : sweep(direction, kComplement);
      const Row curvature = (direction * image).rowwise().sum();
      // What is left of a residual along a direction that moves no row is rounding.
      const Eigen::Array<bool, Width, 1> moving = open && curvature > kRounding * size;
      bound = moving.select(bound, Row::Constant(Eigen::NumTraits<double>::infinity()));
      const Row length = moving.select(energy / curvature, 0);
      point += direction.colwise() * length;
      residual -= image.colwise() * length;
      previous = energy;
    }
    throw std::range_error("the fixed effects do not converge");
  }

 private:
  template <class Table>
  auto rest_of(Table& table) const {
    return table.template block<Eigen::Dynamic, Width>(units_, column_, rest_, Width).transpose();
  }

  // A sweep gives the first way its best values for those of the others, and then sums the weighted
  // fit over the others' levels. For a right-hand side of zero, that applies the Schur complement.
  // The last sweep needs only the values.
  enum Purpose { kResidual, kComplement, kFinish };

  Rest sweep(const Rest& values, Purpose purpose) {
    const double rows_each = static_cast<double>(solver_.weights_.size()) / units_;
    const Pass pass{units_, Width * (2 + 4 * rows_each), values.size()};
    const AlignedVector totals = run_pass(pass, solver_.workers_, [&]() -> Visitor {
      return [&](Span span, double* sums) {
        for (Index unit = span.first; unit < span.first + span.count; ++unit) {
          solver_.ways_.count() == 2 ? visit<true>(unit, values, purpose, sums)
                                     : visit<false>(unit, values, purpose, sums);
        }
      };
    });
    return Eigen::Map<const Rest>(totals.data(), Width, rest_);
  }

  template <bool TwoWays>
  void visit(Index unit, const Rest& values, Purpose purpose, double* sums) {
    const Index others = TwoWays ? 1 : solver_.ways_.count() - 1;
    const int first = others > 0 ? solver_.starts_[unit] : 0;
    const int end = others > 0 ? solver_.starts_[unit + 1] : 0;
    const int* levels = solver_.others_.data();
    const double* weights = solver_.weights_.data();
    const double* table = values.data();
    const auto fitted = [&](Index i) {
      Row sum = Row::Map(table + Index{Width} * levels[i * others]);
      for (int k = 1; k < others; ++k)
        sum += Row::Map(table + Index{Width} * levels[i * others + k]);
      return sum;
    };
    Row own = Row::Zero();
    if (purpose != kComplement) own = Row::Map(&right_(unit, column_));
    for (int i = first; i < end; ++i) own -= weights[i] * fitted(i);
    own *= solver_.inverse_[unit];
    if (purpose != kComplement) Row::Map(&solution_(unit, column_)) = own;
    if (purpose == kFinish) return;
    for (int i = first; i < end; ++i) {
      const Row weighted = weights[i] * (own + fitted(i));
      for (int k = 0; k < others; ++k)
        Row::Map(sums + Index{Width} * levels[i * others + k]) += weighted;
    }
  }

  const LevelSolver& solver_;
  const LevelTable& right_;
  LevelTable& solution_;
  int column_;
  int units_;
  int rest_;
};

LevelTable LevelSolver::solve(const LevelTable& right, const Vector& floors,
                              LevelTable& solution) const {
  if (solution.cols() != right.cols()) solution.setZero(right.rows(), right.cols());
  if (right.cols() == 1) return Panel<1>(*this, right, solution, 0).solve(floors).transpose();
  if (right.cols() == 2) return Panel<2>(*this, right, solution, 0).solve(floors).transpose();
  LevelTable residual(ways_.levels() - ways_.levels(0), right.cols());
  for (int column = 0; column < right.cols(); column += kPanel) {
    residual.middleCols<kPanel>(column) = Panel<kPanel>(*this, right, solution, column)
                                              .solve(floors.segment<kPanel>(column))
                                              .transpose();
  }
  return residual;
}

}  // namespace marginsfast
