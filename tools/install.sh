#!/bin/sh
# Installs the package and what it needs. Arguments go to dependencies.R.
set -eu
cd "$(dirname "$0")/.."

# Debian's builds are quick to install, and suit its R where CRAN's newest need a later one.
lacking=$(Rscript tools/dependencies.R --list "$@")
if [ -n "$lacking" ] && [ "$(id -u)" = 0 ] && [ "$(R RHOME)" = /usr/lib/R ] && command -v apt-get >/dev/null; then
  apt-get update -qq
  built=$(echo "$lacking" | tr '[:upper:]' '[:lower:]' | sed 's/^/r-cran-/' |
    grep -Fx "$(apt-cache pkgnames r-cran-)" || true)
  # shellcheck disable=SC2086
  DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends $built
fi
Rscript tools/dependencies.R "$@"
MAKEFLAGS="${MAKEFLAGS:--j2}" R CMD INSTALL --preclean --clean .
