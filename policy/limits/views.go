package limits

import "time"

const (
	// ViewBytes bounds the HTML of a server's view.
	ViewBytes = 10 << 20
	// ViewsPerServer bounds the views that review reads, and ViewSites the sites that one view can ask for.
	ViewsPerServer = 100
	ViewSites      = 32
	// ViewReadTime is how long a server may take to give one view.
	ViewReadTime = 15 * time.Second
	// ViewRequests bounds what one view can have under way at once.
	ViewRequests = 8
	// ViewMessageBytes bounds a view's message or link, which the user reads whole.
	ViewMessageBytes = 16 << 10
)
