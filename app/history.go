package app

import (
	"io"
	"time"

	"assent/store"
)

// HistoryAPI reads, verifies and exports the records.
type HistoryAPI interface {
	// History lists the workspace's records, newest first.
	History(filter store.Filter) ([]store.Record, error)
	// Proposal reveals a call's original arguments.
	Proposal(id string) (string, error)
	VerifyHistory() (store.Verification, error)
	ExportHistory(filter store.Filter, path string, format store.Format) error
	ExportCheckpoint(path string) error
	// Insights narrows the calls of its days to a server or a tool that is not empty.
	Insights(since time.Time, server string, tool string) (Insights, error)
}

type historyService struct{ scope }

// Insights are the statistics, and the rules that would save dialogs.
type Insights struct {
	store.Stats
	Hints []Hint `json:"hints"`
}

// History implements [HistoryAPI].
func (s historyService) History(filter store.Filter) ([]store.Record, error) {
	filter.Workspace = s.workspace
	return s.store.List(filter)
}

// Proposal implements [HistoryAPI].
func (s historyService) Proposal(id string) (string, error) {
	proposal, err := s.store.Proposal(id)
	return string(proposal), err
}

// VerifyHistory implements [HistoryAPI].
func (s historyService) VerifyHistory() (store.Verification, error) { return s.store.Verify(nil) }

// ExportHistory implements [HistoryAPI].
func (s historyService) ExportHistory(filter store.Filter, path string, format store.Format) error {
	filter.Workspace, filter.Before, filter.Limit = s.workspace, 0, 0
	return save(path, func(w io.Writer) error { return s.store.Export(w, format, filter) })
}

// ExportCheckpoint implements [HistoryAPI].
func (s historyService) ExportCheckpoint(path string) error {
	checkpoint, err := s.store.Checkpoint()
	if err != nil {
		return err
	}
	return save(path, func(w io.Writer) error {
		_, err := w.Write(checkpoint)
		return err
	})
}

// Insights implements [HistoryAPI].
func (s historyService) Insights(since time.Time, server, tool string) (Insights, error) {
	stats, err := s.store.Stats(s.workspace, since, server, tool)
	if err != nil {
		return Insights{}, err
	}
	insights := Insights{Stats: stats}
	hints, err := s.hints()
	for _, h := range hints {
		insights.Hints = append(insights.Hints, h.Hint)
	}
	return insights, err
}
