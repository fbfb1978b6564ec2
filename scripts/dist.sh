#!/bin/sh
# Writes the release archives and their checksums. `make dist` runs it, and sets its variables.
set -eu
cd "$(dirname "$0")/.."
: "${VERSION:?is empty outside a git checkout; run make dist VERSION=...}" "${LDFLAGS:?}" "${PLATFORMS:?}" "${DIST:?}"
export CGO_ENABLED=0
umask 022
mkdir -p "$DIST"
DIST=$(cd "$DIST" && pwd)
stage=$(mktemp -d)
trap 'rm -rf "$stage"' EXIT
trap 'exit 130' INT TERM

common=$stage/common
mkdir -p "$common/completions" "$common/deploy"
cp -R docs examples "$common"
cp -R deploy/k8s deploy/slurm deploy/backup.sh "$common/deploy"
find . -maxdepth 1 -type f \( -name README.md -o -name CHANGELOG.md -o -name 'LICENSE*' \) -exec cp {} "$common" \;
go build -trimpath -ldflags "$LDFLAGS" -o "$stage/mehler" ./cmd/mehler
"$stage/mehler" completion bash >"$common/completions/mehler.bash"
"$stage/mehler" completion zsh >"$common/completions/_mehler"
"$stage/mehler" completion fish >"$common/completions/mehler.fish"
"$stage/mehler" completion powershell >"$common/completions/mehler.ps1"

# The licences of the libraries inside the programs have to travel with them.
licences() {
	modules=$(go list -deps -f '{{with .Module}}{{if not .Main}}{{.Path}} {{.Dir}}{{end}}{{end}}' ./cmd/...)
	printf '%s\n' "$modules" "go $(go env GOROOT)" | sort -u | while read -r module folder; do
		find "$folder" -maxdepth 1 -type f \( -iname 'licen[cs]e*' -o -iname 'copying*' -o -iname 'notice*' \) \
			-exec printf '\n==== %s ====\n\n' "$module" \; -exec cat {} \;
	done
}

archives=
for platform in $PLATFORMS; do
	export GOOS="${platform%/*}" GOARCH="${platform#*/}"
	name=mehler-$VERSION-$GOOS-$GOARCH
	cp -R "$common" "$stage/$name"
	bin=$stage/$name/bin
	go build -trimpath -ldflags "$LDFLAGS" -o "$bin/" ./cmd/mehler ./cmd/coordinator ./cmd/worker
	for program in "$bin"/coordinator* "$bin"/worker*; do
		mv "$program" "$bin/mehler-${program##*/}"
	done
	licences >"$stage/$name/THIRD-PARTY-LICENSES.txt"
	if [ "$GOOS" = windows ]; then
		archive=$name.zip
		(cd "$stage" && zip -qr - "$name") >"$DIST/$archive"
	else
		archive=$name.tar.gz
		tar -C "$stage" --owner=0 --group=0 -czf "$DIST/$archive" "$name"
	fi
	archives="$archives $archive"
	echo "$DIST/$archive"
done
cd "$DIST"
# shellcheck disable=SC2086
sha256sum $archives >SHA256SUMS
