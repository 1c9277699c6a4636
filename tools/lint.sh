#!/bin/sh
# Style and static checks. Needs the package installed, lintr, g++, clang-format and clang-tidy.
set -eu
cd "$(dirname "$0")/.."

Rscript tools/lint.R

ours() { find src -name "$1" ! -name 'RcppExports*' | sort; }
{ ours '*.cpp'; ours '*.h'; ls tools/core-tests/*; } | xargs clang-format --dry-run --Werror

flags=$(Rscript -e 'cat("-std=gnu++17 -DNDEBUG", paste("-isystem", c(R.home("include"),
  system.file("include", package = "Rcpp"), system.file("include", package = "RcppEigen"))))')
# shellcheck disable=SC2086
ours '*.cpp' | xargs -P 2 -I{} g++ $flags -O2 -Wall -Wextra -Wpedantic -Werror -c {} -o /dev/null
# shellcheck disable=SC2086
ours '*.cpp' | xargs -P 2 -I{} clang-tidy --quiet {} -- $flags -Wall -Wextra -Wpedantic
