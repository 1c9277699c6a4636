// Threads that live for one pass, so that a forked process inherits none.
#ifndef MARGINSFAST_WORKERS_H
#define MARGINSFAST_WORKERS_H

#include <atomic>
#include <chrono>
#include <functional>
#include <thread>

#include "columns.h"

namespace marginsfast {

class Workers {
 public:
  using Task = std::function<void(Index)>;

  // `poll` throws to cancel the work. Only the constructing thread calls it.
  Workers(int threads, std::function<void()> poll);

  // A single thread within one of `parent`'s tasks, cancelled along with it.
  static Workers inside(Workers& parent);

  // Runs tasks 0 to count - 1. Each thread calls `start` once, for a task that owns its workspace.
  void run(Index count, const std::function<Task()>& start);

  int threads() const { return threads_; }

  // Throws if the work is cancelled. Cheap enough to call for every block.
  void checkpoint();

 private:
  int threads_;
  std::function<void()> poll_;
  std::thread::id owner_ = std::this_thread::get_id();
  std::chrono::steady_clock::time_point polled_ = std::chrono::steady_clock::now();
  std::atomic<bool> cancelled_{false};
};

}  // namespace marginsfast

#endif
