#include "pass.h"

#include <algorithm>

namespace marginsfast {

namespace {

Index count_chunks(const Pass& pass, Index blocks) {
  constexpr double kLeastOperations = 3e5;     // Of a chunk: about the cost of starting a thread.
  constexpr double kOperationsPerTotal = 200;  // Keeps the merging a small part of the work.
  constexpr double kMostTotals = 1 << 22;
  constexpr double kMostChunks = 64;
  const double operations = static_cast<double>(blocks) * kBlockRows * pass.operations_per_row;
  if (operations < 4 * kLeastOperations) return 1;
  const double affordable = std::min(operations / kOperationsPerTotal, kMostTotals) /
                            static_cast<double>(pass.totals + 1);
  const double chunks = std::min({operations / kLeastOperations, affordable, kMostChunks});
  return std::min(blocks, 2 * std::max<Index>(1, static_cast<Index>(chunks / 2)));
}

}  // namespace

AlignedVector run_pass(const Pass& pass, Workers& workers, const std::function<Visitor()>& start) {
  const Index step = Index{kBlockRows} * pass.stride;
  const Index blocks = (pass.rows + step - 1) / step;
  const Index chunks = count_chunks(pass, blocks);
  std::vector<AlignedVector> partial(chunks);
  workers.run(chunks, [&]() -> Workers::Task {
    return [&, visit = start()](Index chunk) {
      partial[chunk].resize(pass.totals);
      for (Index block = blocks * chunk / chunks; block < blocks * (chunk + 1) / chunks; ++block) {
        const Index first = block * step;
        visit({first, static_cast<int>(std::min<Index>(kBlockRows, pass.rows - first))},
              partial[chunk].data());
        workers.checkpoint();
      }
    };
  });
  AlignedVector totals = std::move(partial[0]);
  for (Index chunk = 1; chunk < chunks; ++chunk) {
    for (Index k = 0; k < pass.peaks; ++k) totals[k] = std::max(totals[k], partial[chunk][k]);
    for (Index k = pass.peaks; k < pass.totals; ++k) totals[k] += partial[chunk][k];
  }
  return totals;
}

}  // namespace marginsfast
