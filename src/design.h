// The model matrix, described and never built.
//
// A term is a crossing of factors times products of numeric columns. Each product makes a strip,
// which has a slot for each cell of the crossing. A row adds value * theta[slot] to the index for
// every strip, and the contrast coding is a sparse linear map from the coefficients to theta.
#ifndef MARGINSFAST_DESIGN_H
#define MARGINSFAST_DESIGN_H

#include <algorithm>
#include <vector>

#include "columns.h"

namespace marginsfast {

// What a model-frame variable holds: numeric columns, level codes, or a column of shares per level.
struct Values {
  struct Part {
    Column data;
    bool constant;  // Its one value stands for every row.
  };
  std::vector<Part> columns;
  int first_code = 0;  // Codes start here: 1 for factors and 0 for logicals.
};

struct Variable {
  Values values;
  int levels = 0;                     // Zero if numeric.
  const double* contrasts = nullptr;  // Column-major. Null means treatment coding.
  int contrast_count = 0;
};

struct TermPart {
  int variable;
  bool by_contrasts;
};
using Term = std::vector<TermPart>;

// Other values for one variable: a counterfactual, or a derivative.
struct Change {
  int variable;
  Values values;
};
using Changes = std::vector<Change>;

struct Factor {
  const int* codes;
  int first_code;
  int levels;
  int stride;

  // The bound keeps a column that was edited in place from reaching outside the slots.
  int offset(Index row) const {
    const unsigned level = static_cast<unsigned>(codes[row]) - static_cast<unsigned>(first_code);
    return stride * static_cast<int>(std::min(level, static_cast<unsigned>(levels - 1)));
  }
};

// 1 in the rows that have this code, and 0 in the others.
struct Indicator {
  const int* codes;
  int code;
};

struct Strip {
  int term = -1;
  int slot = 0;
  int cells = 1;
  double scale = 1;  // The part of the product that is the same in every row.
  std::vector<Column> product;
  std::vector<Indicator> indicators;
  std::vector<Factor> factors;
};

// A linear function of theta for each row: the index, or one of its derivatives.
struct Form {
  std::vector<Strip> dense;   // One slot for all rows.
  std::vector<Strip> celled;  // The row's cell picks the slot.

  void add(Strip strip);
  int size() const { return count_of(dense) + count_of(celled); }
  bool is_constant() const;
};

struct SlotWeight {
  int slot;
  double weight;
};

// The slots that each of some columns feeds. The lists lie end to end, since fixed effects have
// millions of columns.
class Coding {
 public:
  struct List {
    const SlotWeight* first;
    const SlotWeight* last;
    const SlotWeight* begin() const { return first; }
    const SlotWeight* end() const { return last; }
  };

  int size() const { return count_of(starts_) - 1; }
  List operator[](int k) const {
    return {entries_.data() + starts_[k], entries_.data() + starts_[k + 1]};
  }
  void add(SlotWeight entry) { entries_.push_back(entry); }
  void end_column() { starts_.push_back(static_cast<Index>(entries_.size())); }

 private:
  std::vector<SlotWeight> entries_;
  std::vector<Index> starts_{0};
};

class Design {
 public:
  // Each offset is a numeric variable. The intercept is a term with no parts.
  Design(std::vector<Variable> variables, std::vector<Term> terms, const std::vector<int>& offsets,
         Index rows);

  Index rows() const { return rows_; }
  int coefficients() const { return count_of(coding_); }
  int slots() const { return offset_slot_ + 1; }
  // The slot that all offsets share, whose theta is 1.
  int offset_slot() const { return offset_slot_; }
  const Form& form() const { return form_; }
  const Variable& variable(int k) const { return variables_.at(k); }

  // The slots that one coefficient feeds.
  Coding::List coding(int coefficient) const { return coding_[coefficient]; }
  std::vector<double> theta(const double* coefficients, bool with_offset = true) const;
  // Carries sums over slots to sums over coefficients.
  void collect(const double* by_slot, double* by_coefficient) const;

  // Marks the terms that hold a changed variable, and gives those terms' strips after the change.
  std::vector<char> changed_terms(const Changes& changes) const;
  Form changed_form(const Changes& changes) const;

  // Derivatives of the index by the product rule, given the derivatives of the variables.
  Form derivative(const Changes& changes, const Changes& tangent) const;
  Form cross_derivative(const Changes& changes, const Changes& first, const Changes& second,
                        const Changes& mixed) const;

 private:
  void lay_out(const Term& term);
  bool holds(int term, int variable) const;
  void add_strips(int term, const Changes& changes, Form& form) const;

  std::vector<Variable> variables_;
  std::vector<Term> terms_;
  std::vector<std::vector<int>> terms_of_;
  std::vector<int> first_slot_;
  Coding coding_;
  std::vector<char> fed_;  // Whether any coefficient feeds each slot.
  int offset_slot_ = 0;
  Index rows_;
  Form form_;
};

}  // namespace marginsfast

#endif
