// Random draws that a seed fixes on every platform. The standard fixes an engine's bits, but leaves
// each library to turn them into distributions in its own way.
#ifndef MARGINSFAST_DRAWS_H
#define MARGINSFAST_DRAWS_H

#include <cstdint>
#include <random>

namespace marginsfast {

using Engine = std::mt19937_64;

// Each of 0 to count - 1 with equal chance, for a count from 1 to 2^32. The draw is the whole part
// of count * bits / 2^64, and the few bits that would favour some values are drawn again.
inline std::uint64_t draw_below(std::uint64_t count, Engine& engine) {
  while (true) {
    const std::uint64_t bits = engine();
    const std::uint64_t fraction = bits * count;
    if (fraction >= count || fraction >= (0 - count) % count)
      return ((bits >> 32) * count + ((bits & 0xffffffff) * count >> 32)) >> 32;
  }
}

// The successes in up to 2^53 trials, in a time that does not grow with their number. A chance
// below 0 or NaN counts as 0, and one above 1 as 1.
std::int64_t draw_binomial(std::int64_t trials, double chance, Engine& engine);

}  // namespace marginsfast

#endif
