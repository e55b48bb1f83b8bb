package limits

import "time"

const (
	// ModelIdle is how long a model may stay silent. A local model reads a long prompt slowly.
	ModelIdle = 5 * time.Minute
	// ModelRetries is how often a request that met a rate limit or an overload is sent again.
	ModelRetries = 4
	// ModelWait is the longest wait before such a retry. A provider that asks for more is reported.
	ModelWait = time.Minute
	// ModelStreamBytes bounds the stream of one reply.
	ModelStreamBytes = 128 << 20
	// ImageBytes bounds an image sent to a model: 5 MiB once encoded, the least that a provider takes.
	ImageBytes = 5 << 20 / 4 * 3
	// Attachments bounds the files attached to one message.
	Attachments = 20
	// AttachedTextBytes bounds the text of one attached file: few models read more at once.
	AttachedTextBytes = 1 << 20
)
