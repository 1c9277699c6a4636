#include "workers.h"

#include <algorithm>
#include <future>
#include <utility>
#include <vector>

namespace marginsfast {

namespace {
struct Cancelled {};
constexpr std::chrono::milliseconds kPollInterval{20};
}  // namespace

Workers::Workers(int threads, std::function<void()> poll)
    : threads_(threads), poll_(std::move(poll)) {}

Workers Workers::inside(Workers& parent) {
  Workers* outer = &parent;
  return Workers(1, [outer] { outer->checkpoint(); });
}

void Workers::checkpoint() {
  if (cancelled_) throw Cancelled{};
  if (std::this_thread::get_id() != owner_) return;
  const auto now = std::chrono::steady_clock::now();
  if (now - polled_ < kPollInterval) return;
  polled_ = now;
  poll_();
}

void Workers::run(Index count, const std::function<Task()>& start) {
  // Each thread starts on a share of its own, since memory is fastest when read in order. It then
  // helps with what is left of the others.
  const Index shares = std::clamp<Index>(count, 1, threads_);
  std::vector<std::atomic<Index>> next(shares);
  for (Index share = 0; share < shares; ++share) next[share] = count * share / shares;
  const auto work = [&](Index own) {
    const Task task = start();
    for (Index turn = 0; turn < shares; ++turn) {
      const Index share = (own + turn) % shares;
      for (Index k = next[share]++; k < count * (share + 1) / shares; k = next[share]++) {
        checkpoint();
        task(k);
      }
    }
  };
  // A future's destructor waits for its thread, so none outlives an exception.
  std::vector<std::future<void>> helpers;
  try {
    for (Index share = 1; share < shares; ++share)
      helpers.push_back(std::async(std::launch::async, work, share));
    work(0);
    for (auto& helper : helpers) {
      while (helper.wait_for(kPollInterval) != std::future_status::ready) checkpoint();
      helper.get();
    }
  } catch (...) {
    cancelled_ = true;
    throw;
  }
}

}  // namespace marginsfast
