#!/usr/bin/env bash
# Installs the other apps, and the gateway that Assent is measured against, for `make test-apps`, once.
set -euo pipefail
cd "$(dirname "$0")"

base=${ASSENT_TOOLS:-$PWD/../../build/tools}
tools=$base/apps
cmp -s pins/package.json "$tools/installed.json" && exit

echo "Installing Claude Code, Codex, Gemini CLI and supergateway into $tools"
rm -rf "$tools"
mkdir -p "$tools"
cp pins/package.json "$tools"
PATH=$base/node/bin:$PATH npm install --silent --no-audit --no-fund --prefix "$tools"
cp pins/package.json "$tools/installed.json"
