#!/usr/bin/env bash
# Prints the licences of what is really shipped: the Go modules that are linked
# into the given programs, and the npm packages that are in the page's bundle.
set -euo pipefail
cd "$(dirname "$0")/.."

# licences TITLE FOLDER
licences() {
	local files
	files=$(find "$2" -maxdepth 1 -type f \
		\( -iname '*licen[cs]e*' -o -iname 'copying*' -o -iname 'notice*' -o -iname 'patents*' \) ! -name '*.go' | sort)
	[ -n "$files" ] || { echo "$1 has no licence file in $2" >&2; exit 1; }
	printf '\n## %s\n' "$1"
	while read -r file; do
		echo
		cat "$file"
	done <<<"$files"
}

printf '# Third-party notices\n\nAssent includes the following software.\n'
licences Go "$(go env GOROOT)"
go version -m "$@" | awk '$1 == "dep" { print $2 }' | sort -u | xargs go list -m -f '{{.Path}} {{.Version}} {{.Dir}}' |
	while read -r module version folder; do licences "$module $version" "$folder"; done

# go-pdfium embeds a build of PDFium, and does not carry its licences.
printf '\n## PDFium, and the libraries in it\n'
cat build/pdfium-licences.txt

# Mermaid is built into the diagram's page as it is, so the bundler does not list it.
licences Mermaid frontend/node_modules/@mermaid-js/tiny
cat frontend/node_modules/@mermaid-js/tiny/THIRD_PARTY_NOTICES

echo
cd frontend
node --input-type=module -e '
	import { build } from "vite";
	const { output } = await build({ logLevel: "error", build: { write: false, license: { fileName: "notices.md" } } });
	console.log(output.find((file) => file.fileName === "notices.md").source);'
