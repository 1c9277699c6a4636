// Does what loading the package does, and prints the refusal if there is one.
#include "arithmetic.h"

#include <cstdio>

int main() {
  const char* fault = marginsfast::arithmetic_fault();
  if (fault != nullptr) std::puts(fault);
  return fault != nullptr ? 1 : 0;
}
