// The directions of the coefficients that the data do not pin down, and where they take a row.
//
// An aliased direction moves no fitted row. A diverging one moves only the separated rows, each
// towards its own outcome. So any other row's index is finite if no direction moves it, and runs
// off only if it is a sum of positive multiples of separated rows. Otherwise the data do not say.
#ifndef MARGINSFAST_DIRECTIONS_H
#define MARGINSFAST_DIRECTIONS_H

#include <cstdint>
#include <unordered_map>
#include <vector>

#include "generated-cone.h"

namespace marginsfast {

enum class Side { kFinite, kDown, kUp, kUnknown };

// The strips of a form that some direction moves. They are few, so rows are read one by one.
using Strips = std::vector<const Strip*>;

// A signed sum of forms in one row.
struct Combination {
  struct Part {
    const Strips* strips;
    double sign;
  };
  std::vector<Part> parts;
  Index row = 0;
};

// Tells rows apart by the columns that some strips read, since rows that agree there end alike.
class RowFilter {
 public:
  void watch(Column column);
  void watch(const Strips& strips);
  // False if the row is known to repeat an earlier one.
  bool is_new(Index row);

 private:
  std::vector<Column> columns_;
  std::vector<std::uint64_t> seen_ = std::vector<std::uint64_t>(1 << 14);
};

class Directions {
 public:
  // Each direction is a column of coefficients, scaled to move a typical row by about one at most.
  Directions(const Design& design, Column outcome, Column weights, const Matrix& diverging,
             const Matrix& aliased);

  // Adds the strips of `form` that matter, leaving out the terms that `skipped` marks.
  void select(const Form& form, Strips& strips, const std::vector<char>* skipped = nullptr) const;

  // Multiples of the diverging directions that move every separated row outwards by 1 or more.
  Vector outwards(Workers& workers) const;

  // One thread's means of placing rows.
  class Compass {
   public:
    explicit Compass(const Directions& directions)
        : directions_(directions), any_(directions.rays_), beyond_(directions.points_) {}

    // Up or down if the combination must run off that way.
    Side side(const Combination& combination) { return find(combination, false); }
    // The same for a row's index, which must also be as far out as some separated rows are. A dummy
    // set to 0.1 runs off too, but the data say nothing of how soon.
    Side index_side(const Combination& combination) { return find(combination, true); }

   private:
    Side find(const Combination& combination, bool beyond);

    const Directions& directions_;
    Cone any_;
    Cone beyond_;
    std::unordered_map<double, Side> known_[2];
  };

 private:
  // How far a blend of directions moves a combination, beside the size of the terms in that sum.
  struct Movement {
    double distance = 0;
    double size = 0;
    bool exceeds(double tolerance) const;
  };
  static Movement measure(const Combination& combination, const std::vector<double>& blend);
  // The movement along each diverging direction, followed by a spare zero.
  Vector project(const Combination& combination) const;
  void read_rows(const Design& design, Column outcome, Column weights);

  int count_;
  std::vector<SparseVector> by_slot_;
  std::vector<double> diverging_blend_;
  std::vector<double> aliased_blend_;
  double aliased_tolerance_ = 0;
  // Each distinct separated row, turned towards its outcome. `points_` have a last entry of 1.
  std::vector<SparseVector> rays_;
  std::vector<SparseVector> points_;
  std::unordered_map<double, Side> separated_;
};

}  // namespace marginsfast

#endif
