#include "pass.h"

#include <algorithm>
#include <mutex>
#include <optional>
#include <utility>

#include "eigen.h"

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

// Merges the chunks' totals in order as they come in, and hands their memory out again.
class Merger {
 public:
  Merger(const Pass& pass, Index chunks) : pass_(pass), waiting_(chunks) {}

  AlignedVector blank_totals() {
    AlignedVector totals;
    if (const std::lock_guard<std::mutex> lock(mutex_); !spare_.empty()) {
      totals = std::move(spare_.back());
      spare_.pop_back();
    }
    totals.assign(pass_.totals, 0.0);
    return totals;
  }

  void hand_in(Index chunk, AlignedVector totals) {
    const std::lock_guard<std::mutex> lock(mutex_);
    waiting_[chunk] = std::move(totals);
    for (; next_ < count_of(waiting_) && waiting_[next_]; ++next_) {
      AlignedVector& merged = *waiting_[0];
      AlignedVector& part = *waiting_[next_];
      if (next_ == 0) continue;
      for (Index k = 0; k < pass_.peaks; ++k) merged[k] = std::max(merged[k], part[k]);
      const Index sums = pass_.totals - pass_.peaks;
      Eigen::Map<Eigen::VectorXd>(merged.data() + pass_.peaks, sums) +=
          Eigen::Map<Eigen::VectorXd>(part.data() + pass_.peaks, sums);
      spare_.push_back(std::move(part));
    }
  }

  AlignedVector result() { return std::move(*waiting_[0]); }

 private:
  const Pass& pass_;
  std::mutex mutex_;
  std::vector<std::optional<AlignedVector>> waiting_;
  std::vector<AlignedVector> own_spare_;
  std::vector<AlignedVector>& spare_ = pass_.spare != nullptr ? *pass_.spare : own_spare_;
  Index next_ = 0;
};

}  // namespace

AlignedVector run_pass(const Pass& pass, Workers& workers, const std::function<Visitor()>& start) {
  const Index step = Index{kBlockRows} * pass.stride;
  const Index blocks = (pass.rows + step - 1) / step;
  const Index chunks = count_chunks(pass, blocks);
  Merger merger(pass, chunks);
  workers.run(chunks, [&]() -> Workers::Task {
    return [&, visit = start()](Index chunk) {
      AlignedVector totals = merger.blank_totals();
      for (Index block = blocks * chunk / chunks; block < blocks * (chunk + 1) / chunks; ++block) {
        visit(block_from(block * step, pass.rows), totals.data());
        workers.checkpoint();
      }
      merger.hand_in(chunk, std::move(totals));
    };
  });
  return merger.result();
}

}  // namespace marginsfast
