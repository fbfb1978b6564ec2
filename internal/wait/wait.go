// Package wait sleeps in a way that a context can cut short.
package wait

import (
	"context"
	"time"
)

// For tells whether the whole time passed before the context ended.
func For(ctx context.Context, d time.Duration) bool {
	select {
	case <-ctx.Done():
		return false
	case <-time.After(d):
		return true
	}
}
