#!/usr/bin/env bash
# Stands in for another computer: a layer over this one that holds an ordinary user and no checkout.
# Run it as root in mount and network namespaces of its own, so that nothing outlives it.
#
#   machine.sh STAGE SET-UP JOB TEAR-DOWN
#
# Each of the last three is a shell command that starts in STAGE. The user runs JOB, and root the others.
set -euo pipefail
[ "$(readlink /proc/self/ns/mnt)" != "$(readlink "/proc/$PPID/ns/mnt")" ] ||
	{ echo "This needs a mount namespace of its own." >&2; exit 2; }
checkout=$(cd "$(dirname "$0")/../.." && pwd)
cd "$1"

mkdir layers tools
mount -t tmpfs tmpfs layers
for folder in usr etc var; do
	mkdir -p layers/$folder/{upper,work}
	mount -t overlay overlay -o "lowerdir=/$folder,upperdir=$PWD/layers/$folder/upper,workdir=$PWD/layers/$folder/work" "/$folder"
done
mount --bind -o ro "$ASSENT_TOOLS" tools
mount -t tmpfs tmpfs "$ASSENT_TOOLS"
mount -t tmpfs tmpfs "$checkout"
ip link set lo up
useradd --no-log-init --create-home --home-dir "$PWD/layers/home" ada

bash -ec "$2"
setpriv --reuid ada --regid ada --clear-groups --reset-env env ASSENT_TOOLS="$PWD/tools" ASSENT_TEST_ISOLATED=1 bash -ec "$3"
bash -ec "$4"
