#!/usr/bin/env bash
# Installs what building or testing needs, and only what is missing.
#
#   setup.sh desktop   system packages that the window is built with
#   setup.sh test      those, the system packages that tests use, and the tools
#   setup.sh package   the system packages that make the archives
#   setup.sh tools     the pinned test tools alone, into $ASSENT_TOOLS
set -euo pipefail

build=$(cd "$(dirname "$0")" && pwd)
pins=$build/pins
tools=${ASSENT_TOOLS:-$build/tools}
node_version=22.22.3
golangci_version=2.12.2

has() { command -v "$1" >/dev/null; }
has_library() { has pkg-config && pkg-config --exists "$1"; }
has_venv() { ! has python3 || python3 -c 'import ensurepip' 2>/dev/null; }
has_fonts() { has fc-list && [ -n "$(fc-list)" ]; }

missing=()
# want PACKAGE CHECK...: notes the Debian package unless the check passes.
want() { "${@:2}" || missing+=("$1"); }

want_desktop() {
	want gcc has cc
	want libc6-dev test -e /usr/include/stdlib.h
	want pkg-config has pkg-config
	want libgtk-3-dev has_library gtk+-3.0
	want libwebkit2gtk-4.1-dev has_library webkit2gtk-4.1
	want bubblewrap has bwrap
	want xdg-utils has xdg-open
	want npm has npm
}

want_test() {
	want webkit2gtk-driver has WebKitWebDriver
	want xvfb has Xvfb
	want xdotool has xdotool
	want xclip has xclip
	want imagemagick has import
	want fonts-dejavu-core has_fonts
	want dbus has dbus-daemon
	want gnome-keyring has gnome-keyring-daemon
	want iproute2 has ip
	want git has git
	want python3-venv has_venv
}

want_package() {
	want zip has zip
	want dpkg has dpkg-deb
}

install_missing() {
	[ ${#missing[@]} -gt 0 ] || return 0
	echo "These system packages are missing: ${missing[*]}"
	if ! has apt-get; then
		cat >&2 <<-END
			Those are Debian's names. Install your system's own, then run make again:
			  Fedora    sudo dnf install gcc pkgconf gtk3-devel webkit2gtk4.1-devel bubblewrap xdg-utils npm
			  Arch      sudo pacman -S base-devel gtk3 webkit2gtk-4.1 bubblewrap xdg-utils npm
			  openSUSE  sudo zypper install gcc pkgconf gtk3-devel webkit2gtk3-devel bubblewrap xdg-utils npm
		END
		exit 1
	fi
	local apt=(env DEBIAN_FRONTEND=noninteractive apt-get -qq -o DPkg::Lock::Timeout=300)
	if [ "$(id -u)" != 0 ]; then
		has sudo || { echo "There is no sudo here. As root, run: apt-get install ${missing[*]}" >&2; exit 1; }
		apt=(sudo "${apt[@]}")
	fi
	echo "Installing them with apt-get."
	"${apt[@]}" update
	"${apt[@]}" install -y --no-install-recommends "${missing[@]}"
}

# system WANT...: installs the system packages that those functions want.
system() {
	case $(uname -s) in
	Linux)
		for wants; do "$wants"; done
		install_missing
		;;
	Darwin)
		xcode-select -p >/dev/null 2>&1 || { echo "Install Apple's compiler first: xcode-select --install" >&2; exit 1; }
		;;
	esac
	has npm || { echo "Install Node 20.19 or later, with npm, then run make again." >&2; exit 1; }
}

# tool NAME PIN: runs install_NAME on a new folder, unless it last finished with the same pin.
tool() {
	local folder=$tools/$1
	[ "$(cat "$folder/.pin" 2>/dev/null)" != "$2" ] || return 0
	echo "Installing test tools: $1"
	rm -rf "$folder"
	"install_$1" "$folder"
	echo "$2" >"$folder/.pin"
}

conda() { micromamba create -q -y -p "$1" --override-channels -c conda-forge "$2"; }

install_node() {
	if has micromamba; then
		conda "$1" "nodejs=$node_version"
	else
		npm install --silent --prefix "$1" "node@$node_version"
		ln -s node_modules/node/bin "$1/bin"
	fi
}

install_lint() {
	if has micromamba; then
		conda "$1" "golangci-lint=$golangci_version"
	else
		GOBIN=$1/bin go install "github.com/golangci/golangci-lint/v2/cmd/golangci-lint@v$golangci_version"
	fi
}

# The caches are filled as well, because tests run npx and uvx with no network.
install_npm() {
	mkdir -p "$1"
	cp "$pins"/package{,-lock}.json "$1"
	npm ci --silent --no-audit --ignore-scripts --prefix "$1" --cache "$1/cache"
	for server in $(sed -nE 's/ *"(.*\/server-.*)": "(.*)".*/\1@\2/p' "$pins/package.json"); do
		(cd / && npm exec --silent --yes --ignore-scripts --cache "$1/cache" --package "$server" -- node -e '')
	done
}

install_python() {
	python3 -m venv "$1"
	"$1/bin/pip" install -q "$(grep '^uv==' "$pins/requirements.txt")"
	# Offline, uvx takes the newest release that is in the cache, so only the pinned ones may get there.
	local -x UV_CACHE_DIR=$1/cache UV_CONSTRAINT=$pins/requirements.txt
	"$1/bin/uv" pip install -q --python "$1/bin/python" -r "$pins/requirements.txt"
	for server in $(grep '^mcp-server-' "$pins/requirements.txt"); do
		"$1/bin/uvx" -q "$server" --help >/dev/null
	done
}

test_tools() {
	mkdir -p "$tools"
	tool node "$node_version"
	PATH=$tools/node/bin:$PATH
	tool npm "$(cksum <"$pins/package-lock.json")"
	if has python3; then tool python "$(cksum <"$pins/requirements.txt")"; fi
	tool lint "$golangci_version"
}

case ${1:-} in
desktop) system want_desktop ;;
test)
	system want_desktop want_test
	test_tools
	;;
package) system want_package ;;
tools) test_tools ;;
*)
	echo "usage: setup.sh desktop|test|package|tools" >&2
	exit 2
	;;
esac
