#include "targets.h"

namespace marginsfast {

std::vector<const Kernels*> supported_targets() {
  std::vector<const Kernels*> targets{&baseline::kKernels};
#ifdef MARGINSFAST_WIDE_TARGETS
  __builtin_cpu_init();
  if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma")) {
    targets.push_back(&avx2::kKernels);
    if (__builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512dq")) {
      targets.push_back(&avx512::kKernels);
    }
  }
#endif
  return targets;
}

namespace {
const Kernels* current_target = supported_targets().back();
}

const Kernels& kernels() { return *current_target; }

void use_target(const Kernels& target) { current_target = &target; }

}  // namespace marginsfast
