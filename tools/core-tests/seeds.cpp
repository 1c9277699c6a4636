// A seed gives the same two million draws with every compiler, library and processor.
#include "draws.h"
#include "expect.h"

using namespace marginsfast;

namespace {

template <class Draw>
void expect_digest(const std::string& what, std::uint64_t expected, Draw draw) {
  Engine engine(2024);
  std::uint64_t digest = 0;
  for (int k = 0; k < 1000000; ++k) digest = digest * 1000003 + draw(k, engine);
  expect(digest == expected, what + " have the digest " + std::to_string(digest));
}

}  // namespace

int main() {
  expect_digest("Uniform draws", 15961223043196278003U, [](int k, Engine& engine) {
    return draw_below(std::uint64_t{4294} * k + 1, engine);
  });
  expect_digest("Binomial draws", 204189023286440398U, [](int k, Engine& engine) {
    return draw_binomial((std::int64_t{1} << k % 41) + k % 7, (k % 1009) / 1008.0, engine);
  });
  return report("Seeds");
}
