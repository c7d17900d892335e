#!/bin/sh
# Turn a checkout into a tree that ./configure can build. A release tarball needs none of this.
set -eu
cd "$(dirname "$0")"
find src -name '*.[ch]' | LC_ALL=C sort >po/POTFILES.in
exec autoreconf --install
