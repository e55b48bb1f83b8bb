#!/usr/bin/env bash
# Installs llama.cpp's server, Ollama and a small model for `make test-live`, once.
set -euo pipefail
cd "$(dirname "$0")"

tools=${ASSENT_TOOLS:-$PWD/../../build/tools}/live
model=HuggingFaceTB/SmolLM2-135M-Instruct
mkdir -p "$tools"

# install_program FOLDER PROGRAM PACKAGE
install_program() {
	[ -x "$tools/$1/bin/$2" ] && return
	if ! command -v micromamba >/dev/null; then
		echo "The live test installs $2 with micromamba. Install micromamba, then run this again." >&2
		exit 1
	fi
	echo "Installing $2 into $tools/$1"
	micromamba create -q -y -p "$tools/$1" --override-channels -c conda-forge "$3"
}

install_program llama llama-server 'llama.cpp=9222=cpu*'
install_program ollama ollama 'ollama=0.24.0=cpu*'

if [ ! -f "$tools/model.gguf" ]; then
	echo "Downloading $model (270 MB) and converting it into $tools/model.gguf"
	python3 -m venv "$tools/python"
	"$tools/python/bin/pip" install -q -r requirements.txt
	"$tools/python/bin/python" convert.py "$model" "$tools/model.part"
	mv "$tools/model.part" "$tools/model.gguf"
fi
