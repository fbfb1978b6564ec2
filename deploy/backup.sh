#!/bin/sh
# Exports every job of a cluster into a folder, while it runs. `mehler import` restores each file.
# MEHLER_COORDINATOR and MEHLER_CREDENTIALS say which cluster.
set -eu
if [ $# -ne 1 ]; then
	echo "usage: $0 FOLDER" >&2
	exit 2
fi
jobs=$(mehler list --cluster --output json)
mkdir -p "$1"
status=0
for id in $(printf '%s\n' "$jobs" | sed -n 's/^ *"id": "\([0-9a-f]*\)",$/\1/p'); do
	mehler export --cluster "$id" --out "$1/$id.mehler" || status=1
done
exit $status
