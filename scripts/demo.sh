#!/bin/sh
# Runs a job on a throw-away cluster: one coordinator and two workers on loopback.
set -eu
cd "$(dirname "$0")/.."
folder=$(mktemp -d)
pids=
trap 'kill $pids 2>/dev/null || true; wait; rm -rf "$folder"' EXIT
trap 'exit 130' INT TERM
export MEHLER_CREDENTIALS="$folder/credentials.pem" MEHLER_LOG_LEVEL=error
unset MEHLER_ETCD MEHLER_ADVERTISE MEHLER_HTTP_LISTEN

bin/mehler-coordinator --listen 127.0.0.1:0 --data-dir "$folder/data" --address-file "$folder/address" &
pids=$!
until [ -s "$folder/address" ]; do
	kill -0 "$pids"
	sleep 0.1
done
MEHLER_COORDINATOR=$(cat "$folder/address")
export MEHLER_COORDINATOR
for name in first second; do
	bin/mehler-worker --threads 1 --name "$name" &
	pids="$! $pids"
done

bin/mehler submit --wait "${1:-examples/first.yaml}"
echo
bin/mehler workers
