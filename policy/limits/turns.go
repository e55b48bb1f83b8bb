package limits

const (
	// Repeats is how often a model may make the same call for the same result, with nothing new between.
	Repeats = 5
	// ContextTokens is the size of context at which old results are cleared, however much the model could read.
	ContextTokens = 100_000
	// EachFiles bounds the files of one for_each, and InstructionBytes its instruction, which is sent with each of them.
	EachFiles        = 2000
	InstructionBytes = 8000
	// Tasks bounds the lines of a checklist, and TaskBytes each of them.
	Tasks     = 20
	TaskBytes = 200
)
