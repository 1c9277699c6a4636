#!/bin/sh
# sh tools/platforms.sh [windows | stack | libcxx | neon | flags] ...
# Builds and tests the core, which needs no R, as other platforms would. With no arguments it does
# every part. Runs on x86-64 Debian, with RcppEigen, micromamba and the packages that .ci/run names.
# shellcheck disable=SC2086
set -eu
cd "$(dirname "$0")/.."
source=$PWD
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

eigen=$(Rscript -e 'cat(system.file("include", package = "RcppEigen", mustWork = TRUE))')
options="-std=gnu++17 -Wall -Wextra -Wpedantic -Werror -I$source/src -I$eigen"
core=$(cd src && find . -name '*.cpp' ! -name 'r-*' ! -name 'RcppExports*' | sort)
# The optimiser matters to these. The rest goes without it, which saves minutes.
inner='kernels-baseline.cpp kernels-avx2.cpp kernels-avx512.cpp targets.cpp draws.cpp'

fail() {
  echo "Failed: $1" >&2
  exit 1
}

# Starts an empty folder in which to build with the given command.
use_compiler() {
  compiler=$1
  echo "== $compiler"
  cd "$(mktemp -d -p "$scratch")"
}

compile() {
  tuning=$1
  shift
  printf '%s\n' "$@" | xargs -P "${JOBS:-2}" -I{} $compiler $options $tuning -c "$source/src/{}"
}

link_test() {
  $compiler $options -O1 "$source/tools/core-tests/$1.cpp" ./*.o -pthread -o "$1.exe"
}

windows() {
  use_compiler 'x86_64-w64-mingw32-g++-posix -static'
  compile -O0 $core
  link_test bootstrap
  echo 'The core builds and links.'
}

aligned_moves() {
  grep -cE '\bvmov(ap[sd]|dqa|nt)[a-z0-9]*\s.*\(' "$1" || true
}

# Debian and conda-forge patch their MinGW to make no aligned moves, so a clean disassembly from
# theirs proves nothing about Rtools. conda-forge's has a flag that undoes the patch.
stack() {
  prefix="${XDG_CACHE_HOME:-$HOME/.cache}/marginsfast/mingw"
  mingw="$prefix/bin/x86_64-w64-mingw32"
  [ -x "$mingw-g++" ] ||
    micromamba create -y -q -p "$prefix" --override-channels -c conda-forge gxx_impl_win-64=14
  use_compiler "$mingw-g++ -malign-vector-insn -save-temps"
  for level in -O0 -Og -O2 -O3; do
    compile $level kernels-avx2.cpp kernels-avx512.cpp
    for target in avx2 avx512; do
      "$mingw-objdump" -d "kernels-$target.o" >disassembly
      asked=$(aligned_moves "kernels-$target.s")
      made=$(aligned_moves disassembly)
      echo "$target $level: GCC asked for $asked aligned moves, and the object holds $made."
      grep -q '%[yz]mm' disassembly || fail 'there are no wide kernels.'
      [ "$asked" -gt 0 ] || fail 'this compiler does not show the bug.'
      [ "$made" = 0 ] || fail 'an aligned move could fault on Windows.'
    done
  done
}

libcxx() {
  use_compiler 'clang++ -stdlib=libc++'
  compile -O0 $core
  compile -O2 $inner
  for test in algebra curves seeds distributions bootstrap; do
    link_test $test
    ./$test.exe
  done
}

neon() {
  for arm in aarch64-linux-gnu-g++ 'clang++ --target=aarch64-linux-gnu'; do
    use_compiler "$arm"
    compile -O2 $inner
    aarch64-linux-gnu-objdump -d kernels-baseline.o | grep -q 'fmla.*\.2d' || fail 'no NEON.'
    for test in algebra curves seeds; do
      link_test $test
      qemu-aarch64 -L /usr/aarch64-linux-gnu $test.exe
    done
  done
}

# The build or the load must stop, with a message that names the first flag.
expect_refused() {
  use_compiler "$*"
  shift
  if (compile "-O2 $*" arithmetic.cpp && link_test arithmetic && ./arithmetic.exe) >output 2>&1; then
    fail 'these flags were accepted.'
  fi
  grep -m1 -oE "marginsfast would give wrong results .*$1.*install again" output ||
    fail "$(cat output)"
}

expect_right() {
  use_compiler "$*"
  compile -O2 arithmetic.cpp $inner
  for test in arithmetic curves seeds; do
    link_test $test
    ./$test.exe
  done
}

flags() {
  for native in g++ clang++; do
    for flag in -ffast-math -Ofast -ffinite-math-only -funsafe-math-optimizations -freciprocal-math; do
      expect_refused $native $flag
    done
    expect_refused $native -fassociative-math -fno-signed-zeros -fno-trapping-math
    expect_right $native -march=native -ffp-contract=fast -fno-math-errno -fno-trapping-math
  done
  expect_refused g++ -mfpmath=387
  expect_refused clang++ -fno-honor-nans
  expect_refused clang++ -fno-honor-infinities
}

[ $# -gt 0 ] || set -- windows stack libcxx neon flags
for part; do "$part"; done
