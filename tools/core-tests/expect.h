// What the core's own test programs share. They run where R does not: see tools/platforms.sh.
#ifndef MARGINSFAST_TESTS_EXPECT_H
#define MARGINSFAST_TESTS_EXPECT_H

#include <cmath>
#include <iostream>
#include <string>

inline int expectations = 0;
inline int failures = 0;

inline void expect(bool holds, const std::string& what) {
  constexpr int kMostShown = 20;
  ++expectations;
  if (!holds && ++failures <= kMostShown) std::cout << "Failed: " << what << '\n';
}

inline void expect_close(double actual, long double expected, double tolerance,
                         const std::string& what) {
  expect(std::abs(actual - expected) <= tolerance * std::abs(expected), what);
}

// Gives the program's exit status.
inline int report(const std::string& subject) {
  std::cout << subject << ": " << failures << " of " << expectations << " expectations failed\n";
  return failures > 0 || expectations == 0 ? 1 : 0;
}

#endif
