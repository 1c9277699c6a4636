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
  std::atomic<Index> next{0};
  const auto work = [&] {
    const Task task = start();
    for (Index k = next++; k < count; k = next++) {
      checkpoint();
      task(k);
    }
  };
  // A future's destructor waits for its thread, so none outlives an exception.
  std::vector<std::future<void>> helpers;
  try {
    for (Index k = 1; k < std::min<Index>(threads_, count); ++k) {
      helpers.push_back(std::async(std::launch::async, work));
    }
    work();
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
