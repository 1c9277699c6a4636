// The sums that a score and an information matrix are made of: X's and X'WX, in slot space.
#ifndef MARGINSFAST_GRAM_H
#define MARGINSFAST_GRAM_H

#include <functional>
#include <optional>
#include <vector>

#include "basis.h"
#include "slot-sums.h"

namespace marginsfast {

struct Evaluation {
  double log_likelihood = 0;
  Vector score;
  Matrix information;
  double hits = 0;  // The weight of the rows that are classed correctly, if that was asked for.
};

// Data that is not in memory. The design at hand holds a sample of its rows, and the caller adds up
// the evaluations of all its chunks.
struct Stream {
  std::function<Evaluation(const Basis&, const Vector& point, std::optional<Curvature>)> evaluate;
  double rows;
  double weight;
};

// The sums between two celled strips. Strips on the same cells meet only along a diagonal.
struct CellPair {
  int first;
  int second;
  bool diagonal;
  Index start;
};

// Where each sum lives among the totals of the pass.
struct GramLayout {
  GramLayout(const Basis& basis, bool with_information);

  // The room for one set of totals, when several lie side by side.
  Index width() const { return (pass.totals + kMostLanes - 1) / kMostLanes * kMostLanes; }
  Evaluation read(const double* totals) const;

  const Basis& basis;
  const Form& form;
  bool with_information;
  int weighted;  // The strips meet this many dense strips times the curvature, and then the score.
  Pass pass;
  Index log_likelihood;
  SlotSums sums;
  std::vector<CellPair> pairs;
};

// Adds a block's score and information, given those of its rows in their indices.
class GramAdder {
 public:
  explicit GramAdder(const GramLayout& layout) : layout_(layout), columns_(layout.weighted + 1) {}

  void add(Block& block, const double* score, const double* curvature, double* totals);

 private:
  void add_pair(const Block& block, const double* curvature, const CellPair& pair, double* sums);

  const GramLayout& layout_;
  Buffers columns_;
  Buffers scratch_{1};
  SumSpace space_;
};

}  // namespace marginsfast

#endif
