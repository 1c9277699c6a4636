#!/bin/sh
# Installs the package and what its tests use, and runs them. The tests of the heavy packages that
# DESCRIPTION lists are skipped, unless those are installed already or --heavy is given.
set -eu
cd "$(dirname "$0")/.."
sh tools/install.sh --suggests "$@"
Rscript tools/run-tests.R
