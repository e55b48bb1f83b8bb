#!/usr/bin/env bash
# Installs llama.cpp's server and a small model for `make test-live`, once.
set -euo pipefail
cd "$(dirname "$0")"

tools=${ASSENT_TOOLS:-$PWD/../../build/tools}/live
model=HuggingFaceTB/SmolLM2-135M-Instruct
mkdir -p "$tools"

if [ ! -x "$tools/llama/bin/llama-server" ]; then
	if ! command -v micromamba >/dev/null; then
		echo "The live test installs llama.cpp with micromamba. Install micromamba, then run this again." >&2
		exit 1
	fi
	echo "Installing llama.cpp into $tools/llama"
	micromamba create -q -y -p "$tools/llama" --override-channels -c conda-forge 'llama.cpp=9222=cpu*'
fi

if [ ! -f "$tools/model.gguf" ]; then
	echo "Downloading $model (270 MB) and converting it into $tools/model.gguf"
	python3 -m venv "$tools/python"
	"$tools/python/bin/pip" install -q -r requirements.txt
	"$tools/python/bin/python" convert.py "$model" "$tools/model.part"
	mv "$tools/model.part" "$tools/model.gguf"
fi
