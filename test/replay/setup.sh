#!/usr/bin/env bash
# Installs AgentDojo for `make replay`, once.
set -euo pipefail
cd "$(dirname "$0")"

tools=${ASSENT_TOOLS:-$PWD/../../build/tools}/replay
cmp -s requirements.txt "$tools/requirements.txt" && exit

echo "Installing AgentDojo into $tools"
rm -rf "$tools"
python3 -m venv "$tools"
"$tools/bin/pip" install -q -r requirements.txt
cp requirements.txt "$tools"
