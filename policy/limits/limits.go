// Package limits holds the bounds that Assent states to its users.
package limits

import "time"

const (
	// MessageBytes bounds one message from a server.
	MessageBytes = 32 << 20
	// ResultBytes bounds the result text that a model gets at once. The rest is kept for paging.
	ResultBytes = 40 << 10
	// ArgumentBytes bounds one call's arguments.
	ArgumentBytes = 4 << 20
	// SchemaBytes bounds a schema, also with its references expanded: validators do not bound their work.
	SchemaBytes = 1 << 20
	// Depth bounds the nesting of arguments and schemas.
	Depth = 64
	// ToolsPerServer bounds each list that a server offers.
	ToolsPerServer = 2000
	// DefinitionBytes is the budget for tool definitions in a conversation's first request.
	DefinitionBytes = 24_000
	// TurnTokens and TurnTime are a turn's budget until the user sets another. Two hundred steps fit them.
	TurnTokens = 20_000_000
	TurnTime   = 2 * time.Hour
	// StepsPerTurn ends a turn whose steps are too small for its budget ever to run out.
	StepsPerTurn = 1000
	// AttachmentBytes bounds one attached file.
	AttachmentBytes = 20 << 20
	// SamplingTokens caps a reply that a server asks the model for.
	SamplingTokens = 1024

	// CallIdle is how long a call may go without progress, unless its server sets another time.
	CallIdle = time.Minute
	// CallTotal is how long a call may take in all, unless its server sets another time.
	CallTotal = 30 * time.Minute
	// TaskTime takes the place of CallTotal once a call has become a task.
	TaskTime = 24 * time.Hour
	// TaskLife is how long a task that was left running waits to be resumed.
	TaskLife = 7 * 24 * time.Hour
	// QuestionLife is how long a question waits for its answer.
	QuestionLife = 5 * time.Minute
	// ApprovalLife is how long an approval holds once its call's turn to run has come.
	ApprovalLife = time.Minute
)
