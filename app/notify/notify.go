// Package notify shows a system notification from a process that has no window.
package notify

import (
	"context"
	"time"
)

// patience keeps a desktop that does not answer from holding up the end of a run.
const patience = 5 * time.Second

// Send shows a notification. Both texts must be the host's own: they show on a locked screen, and may be read as markup.
func Send(title, body string) error {
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	return send(ctx, title, body)
}
