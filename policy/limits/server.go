package limits

import "time"

const (
	// StartTime is how long a server may take to start or to list what it offers, unless it sets another time.
	StartTime = time.Minute
	// LoginShellTime is how long the login shell may take to tell its environment.
	LoginShellTime = 5 * time.Second
	// SignInTime is how long a sign-in waits for the browser.
	SignInTime = 10 * time.Minute
	// RoundsPerCall bounds how often a server may ask for more input within one call.
	RoundsPerCall = 10
	// LargeBytes is the size of a document from which memory is given back as soon as it has served.
	LargeBytes = 8 << 20
	// LogBytes bounds each of the two files that hold a server's log.
	LogBytes = 256 << 10
)
