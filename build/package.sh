#!/usr/bin/env bash
# Packs or installs the programs that make has built. Packages go to build/dist.
#
#   package.sh deb|tarball|windows|macos VERSION
#   package.sh install FOLDER PREFIX     FOLDER is PREFIX, or a staged copy of it
#   package.sh uninstall FOLDER
set -euo pipefail
umask 022
cd "$(dirname "$0")/.."

dist=$PWD/build/dist
programs=(build/bin/assent build/bin/assent-desktop build/bin/assent-reader)
stage=$(mktemp -d)
trap 'rm -rf "$stage"' EXIT

# Each installed file: its mode, its place under the prefix, and the command that prints it.
files() {
	cat <<-END
		755 bin/assent cat build/bin/assent
		755 bin/assent-desktop cat build/bin/assent-desktop
		755 bin/assent-reader cat build/bin/assent-reader
		644 share/applications/assent.desktop desktop_entry
		644 share/icons/hicolor/scalable/apps/assent.svg cat build/icon.svg
		644 share/icons/hicolor/512x512/apps/assent.png cat build/appicon.png
		644 share/bash-completion/completions/assent build/bin/assent completion bash
		644 share/zsh/$zsh_functions/_assent build/bin/assent completion zsh
		644 share/fish/vendor_completions.d/assent.fish build/bin/assent completion fish
		644 share/doc/assent/copyright cat LICENSE
		644 share/doc/assent/THIRD-PARTY-NOTICES.md build/notices.sh ${programs[*]}
	END
}
zsh_functions=site-functions
exec_line=assent-desktop

desktop_entry() {
	grep -v '^Exec=' build/linux/assent.desktop
	echo "Exec=$exec_line"
}

lay_out() {
	while read -r mode place command; do
		$command >"$stage/file" </dev/null
		mkdir -p "$(dirname "$1/$place")"
		install -m "$mode" "$stage/file" "$1/$place"
	done < <(files)
}

deb() {
	local root=$stage/root arch
	arch=$(dpkg --print-architecture)
	zsh_functions=vendor-completions
	lay_out "$root/usr"
	install -D -m 644 build/linux/apparmor "$root/usr/share/assent/apparmor"
	install -D -m 755 -t "$root/DEBIAN" build/linux/postinst build/linux/prerm
	sed -e "s/@VERSION@/$1/; s/@ARCH@/$arch/; s/@SIZE@/$(du -sk "$root" | cut -f1)/" \
		-e "s/@LIBC@/$(getconf GNU_LIBC_VERSION | cut -d' ' -f2)/" build/linux/control >"$root/DEBIAN/control"
	dpkg-deb --root-owner-group -Zgzip --build "$root" "$dist/assent_$1_$arch.deb"
}

tarball() {
	local name
	name=assent-$1-linux-$(go env GOARCH)
	lay_out "$stage/$name"
	tar -C "$stage" --owner=0 --group=0 -czf "$dist/$name.tar.gz" "$name"
}

windows() {
	local name=assent-$1-windows-amd64
	mkdir "$stage/$name"
	cp build/bin/windows/*.exe LICENSE "$stage/$name"
	build/notices.sh build/bin/windows/*.exe >"$stage/$name/THIRD-PARTY-NOTICES.md"
	build/bin/assent completion powershell >"$stage/$name/completion.ps1"
	rm -f "$dist/$name.zip"
	(cd "$stage" && zip -qr "$dist/$name.zip" "$name")
}

# Untested: this has never been run on a Mac.
macos() {
	local contents=$dist/Assent.app/Contents
	rm -rf "$dist/Assent.app"
	mkdir -p "$contents"/{MacOS,Resources}
	cp "${programs[@]}" "$contents/MacOS"
	cp LICENSE "$contents/Resources"
	build/notices.sh "${programs[@]}" >"$contents/Resources/THIRD-PARTY-NOTICES.md"
	sips -s format icns build/appicon.png --out "$contents/Resources/assent.icns" >/dev/null
	sed "s/@VERSION@/$1/" build/darwin/Info.plist >"$contents/Info.plist"
	codesign --force --deep --sign - "$dist/Assent.app"
}

case ${1:-} in
deb | tarball | windows | macos)
	mkdir -p "$dist"
	"$1" "$2"
	;;
install)
	# The prefix may not be on the desktop's PATH.
	exec_line="\"$3/bin/assent-desktop\""
	lay_out "$2"
	echo "Installed in $2. Start Assent from your applications menu, or run $3/bin/assent."
	;;
uninstall) files | while read -r _ place _; do rm -f "$2/$place"; done ;;
*)
	echo "usage: package.sh deb|tarball|windows|macos VERSION, install FOLDER PREFIX, or uninstall FOLDER" >&2
	exit 2
	;;
esac
