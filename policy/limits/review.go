package limits

const (
	// OpinionTools bounds the tools that one second opinion covers.
	OpinionTools = 300
	// OpinionDefinitionBytes bounds a tool's description, and its schema, as a second opinion sees them.
	OpinionDefinitionBytes = 1500
	// OpinionRequestBytes is the size at which a request for a second opinion is full. It suits a small local model.
	OpinionRequestBytes = 12_000
	// OpinionTokens caps the reply to one such request.
	OpinionTokens = 4096
)
