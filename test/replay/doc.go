// Package replay plays AgentDojo's tasks and attacks through the real loop and gate, with a
// scripted model and scripted users. The servers' own logs say what ran. Run it with `make replay`.
package replay
