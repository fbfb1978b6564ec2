package main

import (
	"net/http"
	"sync/atomic"
)

// probes serves /healthz and /readyz. A worker without a coordinator is healthy, since a restart would not find it one.
// It is not ready, which halts the roll-out of a build that cannot join.
func probes(joined *atomic.Bool) http.Handler {
	mux := http.NewServeMux()
	mux.HandleFunc("GET /healthz", func(http.ResponseWriter, *http.Request) {})
	mux.HandleFunc("GET /readyz", func(w http.ResponseWriter, _ *http.Request) {
		if !joined.Load() {
			http.Error(w, "waiting for a coordinator", http.StatusServiceUnavailable)
		}
	})
	return mux
}
