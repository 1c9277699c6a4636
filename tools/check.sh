#!/bin/sh
# Builds the tarball outside the checkout and checks it as CRAN does, short of the checks that go online.
set -eu
source=$(cd "$(dirname "$0")/.." && pwd)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

export MAKEFLAGS="${MAKEFLAGS:--j2}" _R_CHECK_CRAN_INCOMING_REMOTE_=false _R_CHECK_SYSTEM_CLOCK_=false
# The manual's default fonts are in a large TeX package that few machines have.
export R_RD4PDF="${R_RD4PDF:-times,hyper}"
# With no mirror chosen, the search for circular dependencies would ask Bioconductor as well.
echo 'utils::chooseCRANmirror(ind = 1, local.only = TRUE)' >profile.R
export R_PROFILE_USER="$scratch/profile.R"
R CMD build "$source"
R CMD check --as-cran "$@" marginsfast_*.tar.gz
! grep -E '^Status:.*(WARNING|ERROR)' marginsfast.Rcheck/00check.log
