// A pass over the rows, a block at a time. How the rows are split into chunks depends on the job
// alone, and chunks merge in order, so the totals are the same for any number of threads.
#ifndef MARGINSFAST_PASS_H
#define MARGINSFAST_PASS_H

#include <functional>
#include <memory>
#include <vector>

#include "workers.h"

namespace marginsfast {

struct Pass {
  Index rows;
  double operations_per_row;  // A rough count, which decides whether threads are worth starting.
  Index totals = 0;
  int peaks = 0;   // The first few totals merge by their maximum; the others add up.
  int stride = 1;  // Visits one block in this many.
  // If set, keeps the chunks' memory for the next pass. Fresh pages cost more than summing them.
  std::vector<AlignedVector>* spare = nullptr;

  // Sets aside `count` totals, and returns where they start.
  Index reserve(Index count) {
    const Index start =
        count < kMostLanes ? totals : (totals + kMostLanes - 1) / kMostLanes * kMostLanes;
    totals = start + count;
    return start;
  }
};

using Visitor = std::function<void(Span, double* totals)>;

// Each thread calls `start` once, for a visitor that owns its workspace.
AlignedVector run_pass(const Pass& pass, Workers& workers, const std::function<Visitor()>& start);

// Gives each thread one `Workspace`, built from `arguments` and called on each of its blocks.
template <class Workspace, class... Arguments>
AlignedVector run_pass_with(const Pass& pass, Workers& workers, const Arguments&... arguments) {
  return run_pass(pass, workers, [&]() -> Visitor {
    return [workspace = std::make_shared<Workspace>(arguments...)](Span span, double* totals) {
      workspace->visit(span, totals);
    };
  });
}

}  // namespace marginsfast

#endif
