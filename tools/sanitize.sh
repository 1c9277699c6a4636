#!/bin/sh
# Runs the tests under GCC's address and undefined-behaviour sanitizers, from a library of its own.
set -eu
cd "$(dirname "$0")/.."
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

cat >"$scratch/Makevars" <<'FLAGS'
CXX17 = g++ -fsanitize=address,undefined -fno-sanitize-recover=all
CXX17FLAGS = -O1 -g1 -fno-omit-frame-pointer -D_GLIBCXX_ASSERTIONS -UNDEBUG -Wno-ignored-attributes
FLAGS
R_MAKEVARS_USER="$scratch/Makevars" MAKEFLAGS="${MAKEFLAGS:--j2}" \
  R CMD INSTALL --preclean --clean --no-test-load -l "$scratch" .

# R itself is not instrumented, so the runtime must load first. R frees little at exit, so leaks are not counted.
LD_PRELOAD="$(g++ -print-file-name=libasan.so) $(g++ -print-file-name=libstdc++.so)" \
  ASAN_OPTIONS=detect_leaks=0 UBSAN_OPTIONS=print_stacktrace=1 R_LIBS="$scratch${R_LIBS:+:$R_LIBS}" \
  Rscript tools/run-tests.R
