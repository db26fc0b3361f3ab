#!/usr/bin/env bash
# Makes the image named by $1 from Debian and this machine's Node, for where no image can be pulled.
# It needs root, debootstrap, and a Node with its headers and npm that was built for Debian 12 or an older system.
set -euo pipefail
cd "$(dirname "$0")/.."

root="$(mktemp -d)"
trap 'rm -rf --one-file-system "$root"' EXIT
chmod 755 "$root"
debootstrap --variant=minbase bookworm "$root" >&2
rm -f "$root"/var/cache/apt/archives/*.deb
chroot "$root" useradd --create-home --uid 1000 node

prefix="$(dirname "$(dirname "$(node -p process.execPath)")")"
tar -C "$prefix" -c bin/node include/node lib/node_modules/npm | tar -C "$root/usr/local" -x
ln -s ../lib/node_modules/npm/bin/npm-cli.js "$root/usr/local/bin/npm"

# Such a machine cannot download SQLite's binding either. Its installer looks in this folder before it compiles.
node scripts/pack-sqlite.mjs "$root/prebuilds"
changes=(--change 'ENV PATH=/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin')
changes+=(--change 'ENV npm_config_better_sqlite3_local_prebuilds=/prebuilds')
if [ -n "${NODE_EXTRA_CA_CERTS:-}" ]; then
  cp "$NODE_EXTRA_CA_CERTS" "$root/etc/extra-ca.pem"
  changes+=(--change 'ENV NODE_EXTRA_CA_CERTS=/etc/extra-ca.pem')
fi
tar -C "$root" -c . | podman import --quiet "${changes[@]}" - "$1"
