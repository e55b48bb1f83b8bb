package app

import (
	"io"
	"time"

	"assent/store"
)

// History implements [API].
func (s *Service) History(filter store.Filter) ([]store.Record, error) {
	filter.Workspace = s.current()
	return s.store.List(filter)
}

// Proposal implements [API].
func (s *Service) Proposal(id string) (string, error) {
	proposal, err := s.store.Proposal(id)
	return string(proposal), err
}

// VerifyHistory implements [API].
func (s *Service) VerifyHistory() (store.Verdict, error) { return s.store.Verify(nil) }

// ExportHistory implements [API].
func (s *Service) ExportHistory(filter store.Filter, path string) error {
	filter.Workspace, filter.Before, filter.Limit = s.current(), 0, 0
	format := store.JSONLines
	if hasExtension(path, ".csv") {
		format = store.CSV
	}
	return save(path, func(w io.Writer) error { return s.store.Export(w, format, filter) })
}

// ExportCheckpoint implements [API].
func (s *Service) ExportCheckpoint(path string) error {
	checkpoint, err := s.store.Checkpoint()
	if err != nil {
		return err
	}
	return save(path, func(w io.Writer) error {
		_, err := w.Write(checkpoint)
		return err
	})
}

// Insights implements [API].
func (s *Service) Insights(since time.Time, server, tool string) (Insights, error) {
	stats, err := s.store.Stats(s.current(), since, server, tool)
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
