#!/usr/bin/env bash
# Installs a fresh clone of HEAD on conda-forge's Node 24, and has it do the main job there. Arguments name other tests.
set -euo pipefail

prefix="${XDG_CACHE_HOME:-$HOME/.cache}/limpet-ci/node24"
[ -x "$prefix/bin/node" ] || micromamba create -q -y -p "$prefix" -c conda-forge 'nodejs=24'
export PATH="$prefix/bin:$PATH" npm_config_nodedir="$prefix"
[[ "$(node --version)" == v24.* ]]
node --version

clone="$(mktemp -d)"
trap 'rm -rf "$clone"' EXIT
git clone --quiet "$(dirname "$0")/.." "$clone"
cd "$clone"
npm ci --engine-strict
CI=true npm test -- test/gateway/path.test.ts "$@"
