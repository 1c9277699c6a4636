#include "design.h"

#include <algorithm>
#include <stdexcept>
#include <utility>

namespace marginsfast {

namespace {

// The number of slots along one part of a term.
int extent(const Variable& variable) {
  return variable.levels > 0 ? variable.levels : count_of(variable.values.columns);
}

// The levels or columns that each of a part's model-matrix columns draws on.
Coding part_coding(const Variable& variable, bool by_contrasts) {
  Coding columns;
  const bool contrasted = variable.levels > 0 && by_contrasts;
  if (!contrasted || variable.contrasts == nullptr) {
    for (int k = contrasted ? 1 : 0; k < extent(variable); ++k) {
      columns.add({k, 1.0});
      columns.end_column();
    }
    return columns;
  }
  const double* weight = variable.contrasts;
  for (int k = 0; k < variable.contrast_count; ++k) {
    for (int level = 0; level < variable.levels; ++level, ++weight) {
      if (*weight != 0) columns.add({level, *weight});
    }
    columns.end_column();
  }
  return columns;
}

bool has_codes(const Variable& variable, const Values& values) {
  return variable.levels > 0 && values.columns[0].data.integers != nullptr;
}

// Lets a factor, whose slots lie `stride` apart, pick each strip's slot.
void add_factor(std::vector<Strip>& strips, const Values& values, int levels, int stride) {
  const auto [codes, constant] = values.columns[0];
  for (Strip& strip : strips) {
    if (constant) {
      strip.slot +=
          stride * static_cast<int>(std::clamp(codes[0] - values.first_code, 0.0, levels - 1.0));
    } else {
      strip.factors.push_back({codes.integers, values.first_code, levels, stride});
      strip.cells += stride * (levels - 1);
    }
  }
}

// Multiplies each strip by each column of a variable whose slots lie `stride` apart.
std::vector<Strip> cross(const std::vector<Strip>& strips, const Values& values, int stride) {
  std::vector<Strip> crossed;
  for (int k = 0; k < count_of(values.columns); ++k) {
    const auto [column, constant] = values.columns[k];
    if (constant && column[0] == 0) continue;
    for (Strip strip : strips) {
      strip.slot += stride * k;
      if (constant) {
        strip.scale *= column[0];
      } else {
        strip.product.push_back(column);
      }
      crossed.push_back(std::move(strip));
    }
  }
  return crossed;
}

// With few cells, a dense strip for each is faster: vector code takes those, and scatters the
// others.
std::vector<Strip> split_if_few_cells(Strip strip) {
  constexpr Index kFewCells = 4;
  Index cells = 1;
  for (const Factor& factor : strip.factors) cells *= factor.levels;
  if (cells > kFewCells) return {std::move(strip)};
  const std::vector<Factor> factors = std::exchange(strip.factors, {});
  strip.cells = 1;
  std::vector<Strip> strips(cells, strip);
  for (int cell = 0; cell < cells; ++cell) {
    int rest = cell;
    for (const Factor& factor : factors) {
      const int level = rest % factor.levels;
      rest /= factor.levels;
      strips[cell].slot += factor.stride * level;
      strips[cell].indicators.push_back({factor.codes, factor.first_code + level});
    }
  }
  return strips;
}

Changes with(Changes changes, const Change& change) {
  changes.push_back(change);
  return changes;
}

}  // namespace

void Form::add(Strip strip) {
  (strip.factors.empty() ? dense : celled).push_back(std::move(strip));
}

bool Form::is_constant() const {
  return celled.empty() && std::all_of(dense.begin(), dense.end(), [](const Strip& strip) {
           return strip.product.empty() && strip.indicators.empty();
         });
}

Design::Design(std::vector<Variable> variables, std::vector<Term> terms,
               const std::vector<int>& offsets, Index rows)
    : variables_(std::move(variables)),
      terms_(std::move(terms)),
      terms_of_(variables_.size()),
      rows_(rows) {
  for (const Term& term : terms_) lay_out(term);
  fed_.resize(slots());
  fed_[offset_slot_] = 1;
  for (int k = 0; k < coding_.size(); ++k) {
    for (const SlotWeight& entry : coding_[k]) fed_[entry.slot] = 1;
  }
  for (const int variable : offsets) {
    terms_.push_back({{variable, false}});
    first_slot_.push_back(offset_slot_);
  }
  for (int term = 0; term < count_of(terms_); ++term) {
    for (const TermPart& part : terms_[term]) terms_of_.at(part.variable).push_back(term);
    add_strips(term, {}, form_);
  }
}

// Takes the next free slots for a term, and codes its columns with the first part varying fastest.
void Design::lay_out(const Term& term) {
  constexpr double kMostSlots = 1e9;
  int cells = 1;  // Factors take the small strides, so that the slots of a strip lie together.
  for (const TermPart& part : term) cells *= std::max(1, variable(part.variable).levels);
  int stride[2] = {1, cells};
  Coding columns;
  columns.add({offset_slot_, 1.0});
  columns.end_column();
  for (const TermPart& part : term) {
    const Variable& holder = variable(part.variable);
    int& step = stride[holder.levels == 0];
    if (1.0 * step * extent(holder) + offset_slot_ > kMostSlots)
      throw std::length_error("too many cells");
    const Coding outer = part_coding(holder, part.by_contrasts);
    Coding crossed;
    for (int j = 0; j < outer.size(); ++j) {
      for (int i = 0; i < columns.size(); ++i) {
        for (const SlotWeight& a : outer[j]) {
          for (const SlotWeight& b : columns[i])
            crossed.add({b.slot + step * a.slot, a.weight * b.weight});
        }
        crossed.end_column();
      }
    }
    columns = std::move(crossed);
    step *= extent(holder);
  }
  first_slot_.push_back(offset_slot_);
  offset_slot_ += stride[1];
  for (int k = 0; k < columns.size(); ++k) {
    for (const SlotWeight& entry : columns[k]) coding_.add(entry);
    coding_.end_column();
  }
}

std::vector<double> Design::theta(const double* coefficients, bool with_offset) const {
  std::vector<double> theta(slots());
  for (int k = 0; k < count_of(coding_); ++k) {
    for (const SlotWeight& entry : coding_[k]) theta[entry.slot] += entry.weight * coefficients[k];
  }
  theta[offset_slot_] = with_offset ? 1 : 0;
  return theta;
}

void Design::collect(const double* by_slot, double* by_coefficient) const {
  for (int k = 0; k < count_of(coding_); ++k) {
    double sum = 0;
    for (const SlotWeight& entry : coding_[k]) sum += entry.weight * by_slot[entry.slot];
    by_coefficient[k] = sum;
  }
}

bool Design::holds(int term, int variable) const {
  return std::binary_search(terms_of_.at(variable).begin(), terms_of_.at(variable).end(), term);
}

// Of several changes to one variable, the last counts.
void Design::add_strips(int term, const Changes& changes, Form& form) const {
  std::vector<Strip> strips(1);
  strips[0].term = term;
  strips[0].slot = first_slot_[term];
  int stride = 1;
  for (const bool categorical : {true, false}) {
    for (const TermPart& part : terms_[term]) {
      const Variable& holder = variables_[part.variable];
      if ((holder.levels > 0) != categorical) continue;
      const Values* values = &holder.values;
      for (const Change& change : changes) {
        if (change.variable == part.variable) values = &change.values;
      }
      if (has_codes(holder, *values)) {
        add_factor(strips, *values, holder.levels, stride);
      } else {
        strips = cross(strips, *values, stride);
      }
      stride *= extent(holder);
    }
  }
  for (Strip& whole : strips) {
    for (Strip& strip : split_if_few_cells(std::move(whole))) {
      if (strip.cells > 1 || fed_[strip.slot] != 0) form.add(std::move(strip));
    }
  }
}

std::vector<char> Design::changed_terms(const Changes& changes) const {
  std::vector<char> changed(terms_.size());
  for (const Change& change : changes) {
    for (const int term : terms_of_.at(change.variable)) changed[term] = 1;
  }
  return changed;
}

Form Design::changed_form(const Changes& changes) const {
  const std::vector<char> changed = changed_terms(changes);
  Form form;
  for (int term = 0; term < count_of(terms_); ++term) {
    if (changed[term] != 0) add_strips(term, changes, form);
  }
  return form;
}

Form Design::derivative(const Changes& changes, const Changes& tangent) const {
  Form form;
  for (const Change& slope : tangent) {
    for (const int term : terms_of_.at(slope.variable))
      add_strips(term, with(changes, slope), form);
  }
  return form;
}

Form Design::cross_derivative(const Changes& changes, const Changes& first, const Changes& second,
                              const Changes& mixed) const {
  Form form = derivative(changes, mixed);
  for (const Change& a : first) {
    for (const Change& b : second) {
      for (const int term : terms_of_.at(a.variable)) {
        if (a.variable != b.variable && holds(term, b.variable))
          add_strips(term, with(with(changes, a), b), form);
      }
    }
  }
  return form;
}

}  // namespace marginsfast
