#!/bin/sh
# Installs the package with everything that its tests use, and runs them.
set -eu
cd "$(dirname "$0")/.."
sh tools/install.sh --suggests "$@"
Rscript tools/run-tests.R
