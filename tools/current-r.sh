#!/bin/sh
# sh tools/current-r.sh command ...
# Runs a command with a current R and every suggested package on the path. Needs micromamba.
set -eu
cd "$(dirname "$0")/.."
prefix="${XDG_CACHE_HOME:-$HOME/.cache}/marginsfast/current-r"

# The last few are what the packages that come from CRAN would otherwise have to compile.
packages="r-base>=4.5 $(Rscript tools/dependencies.R --suggests --heavy --conda | sort | xargs)"
packages="$packages r-chk r-gt r-labelled r-nleqslv r-numderiv"
if ! grep -qsxF "$packages" "$prefix/packages"; then
  rm -rf "$prefix"
  # shellcheck disable=SC2086
  micromamba create -y -q -p "$prefix" --override-channels -c conda-forge $packages
  echo "$packages" >"$prefix/packages"
fi

# Libraries and compiler settings that were meant for another R must not reach this one.
export PATH="$prefix/bin:$PATH" R_MAKEVARS_USER=/dev/null R_LIBS= R_LIBS_USER="$prefix/lib/R/library"
Rscript tools/dependencies.R --suggests --heavy
exec "$@"
