#include "existence.h"

#include <array>
#include <atomic>

namespace marginsfast {

namespace {

// What rows contribute to a verdict. They merge in any order.
enum Finding : unsigned char { kVaries = 1, kAtLimit = 2, kRises = 4, kFalls = 8, kNoValue = 16 };

Verdict verdict_of(unsigned findings) {
  const auto has = [&](unsigned some) { return (findings & some) == some; };
  if (has(kNoValue) || has(kRises | kFalls)) return Verdict::kUndefined;
  if (has(kRises)) return Verdict::kPlusInfinity;
  if (has(kFalls)) return Verdict::kMinusInfinity;
  if (!has(kVaries)) return has(kAtLimit) ? Verdict::kFixedLimit : Verdict::kStill;
  return has(kAtLimit) ? Verdict::kLimit : Verdict::kEstimable;
}

// The strips of a quantity's index, at kMoved, and of the index's derivatives.
struct QuantityStrips {
  int order;
  std::array<Strips, kParts> parts;

  // What the quantity is where the link is a straight line.
  const Strips& linear() const { return parts[order == 0 ? kMoved : order == 1 ? kFirst : kMixed]; }
};

QuantityStrips select_strips(const Plan& plan, const Source& source, const Directions& directions) {
  const Stage& stage = plan.stages[source.stage];
  QuantityStrips quantity{stage.order, {}};
  directions.select(plan.design.form(), quantity.parts[kMoved],
                    stage.moved ? &stage.moved_terms : nullptr);
  for (int part = 0; part < kParts; ++part)
    directions.select(stage.parts[part], quantity.parts[part]);
  directions.select(source.slope, quantity.parts[kFirst]);
  return quantity;
}

struct Trial {
  const Plan& plan;
  Tails tails;
  const Directions& directions;
  Column weights;
  Groups groups;
  Strips observed;
  std::vector<QuantityStrips> quantities;
  RowFilter filter;
};

class RowJudge {
 public:
  RowJudge(const Trial& trial, std::atomic<unsigned char>* findings)
      : trial_(trial), findings_(findings), filter_(trial.filter), compass_(trial.directions) {}

  void visit(Span span, double* /*totals*/) {
    for (Index row = span.first; row < span.first + span.count; ++row) {
      if (!(trial_.weights[row] > 0) || !filter_.is_new(row)) continue;
      single_.row = unbounded_.row = row;
      observed_ = compass_.index_side(alone(trial_.observed));
      Index position = trial_.groups.codes != nullptr ? trial_.groups.codes[row] - 1 : 0;
      for (const Effect& effect : trial_.plan.effects) {
        std::atomic<unsigned char>& so_far = findings_[position];
        position += trial_.groups.count;
        const unsigned before = so_far.load(std::memory_order_relaxed);
        const unsigned now = (before & kNoValue) != 0 ? 0 : examine(effect);
        if ((now & ~before) != 0) so_far.fetch_or(now, std::memory_order_relaxed);
      }
    }
  }

 private:
  const Combination& alone(const Strips& strips) {
    single_.parts[0].strips = &strips;
    return single_;
  }

  Side index_side(const QuantityStrips& quantity) {
    const Strips& index = quantity.parts[kMoved];
    return index == trial_.observed ? observed_ : compass_.index_side(alone(index));
  }

  // At a finite index, a slope must be finite too. In a flat tail it only must not run off, which
  // it does when the curve turns into a step that lies between the rows.
  bool has_slopes(const QuantityStrips& quantity, bool flat) {
    for (const Part part : {kFirst, kSecond, kMixed}) {
      if (quantity.parts[part].empty()) continue;
      const Side side = compass_.side(alone(quantity.parts[part]));
      if (side != Side::kFinite && !(flat && side == Side::kUnknown)) return false;
    }
    return true;
  }

  unsigned examine(const Effect& effect) {
    const Tails& tails = trial_.tails;
    unsigned findings = effect[0] == kNoQuantity || tails.linear ? kVaries : 0;
    unbounded_.parts.clear();
    Side first = Side::kUnknown;
    bool steep = false;
    for (int k = 0; k < count_of(effect); ++k) {
      if (effect[k] == kNoQuantity) continue;
      const QuantityStrips& quantity = trial_.quantities[effect[k]];
      if (tails.linear) {
        unbounded_.parts.push_back({&quantity.linear(), kSigns[k]});
        continue;
      }
      const Side side = index_side(quantity);
      if (side == Side::kUnknown) return kNoValue;
      if (k == 0) first = side;
      if (side != first || (side != Side::kFinite && side != observed_)) findings |= kAtLimit;
      const Tail tail = side == Side::kUp ? tails.up : tails.down;
      if (side == Side::kFinite || tail == Tail::kFlat) {
        if (!has_slopes(quantity, side != Side::kFinite)) return kNoValue;
        if (side == Side::kFinite) findings |= kVaries;
        continue;
      }
      // A steep tail has no slope to settle on, and two such values have no difference.
      if (tail == Tail::kSteep && (quantity.order > 0 || steep)) return kNoValue;
      steep = steep || tail == Tail::kSteep;
      unbounded_.parts.push_back({&quantity.linear(), kSigns[k]});
      findings |= kVaries;
    }
    if (unbounded_.parts.empty()) return findings;
    constexpr std::array<unsigned, 4> kBySide{0, kFalls, kRises, kNoValue};
    return findings | kBySide[static_cast<int>(compass_.side(unbounded_))];
  }

  const Trial& trial_;
  std::atomic<unsigned char>* findings_;
  RowFilter filter_;
  Directions::Compass compass_;
  Side observed_ = Side::kFinite;
  Combination single_{{{nullptr, 1}}};
  Combination unbounded_;  // The sum of the quantities that grow with their indices.
};

}  // namespace

std::vector<Verdict> judge(const Plan& plan, Tails tails, const Directions& directions,
                           const Design& observed, Column weights, Groups groups,
                           Workers& workers) {
  Trial trial{plan, tails, directions, weights, groups, {}, {}, {}};
  directions.select(observed.form(), trial.observed);
  trial.filter.watch(trial.observed);
  trial.filter.watch({nullptr, groups.codes});
  for (const Source& source : plan.sources) {
    trial.quantities.push_back(select_strips(plan, source, directions));
    for (const Strips& strips : trial.quantities.back().parts) trial.filter.watch(strips);
  }
  std::vector<std::atomic<unsigned char>> findings(plan.effects.size() * groups.count);
  const Pass pass{plan.design.rows(), 50.0 + 10.0 * count_of(plan.effects)};
  run_pass_with<RowJudge>(pass, workers, trial, findings.data());
  std::vector<Verdict> verdicts;
  verdicts.reserve(findings.size());
  for (const auto& found : findings) verdicts.push_back(verdict_of(found));
  return verdicts;
}

}  // namespace marginsfast
