package chat

import (
	"fmt"
	"slices"
	"strings"

	"assent/mcphost/model"
)

// noticeRefusedFiles names the files that the model has refused. It refuses them anew in every turn, but each is named once.
func (t *turn) noticeRefusedFiles() {
	var since int64
	for _, e := range t.log.entries {
		if e.kind == kindNotice && e.RefusedBy == t.model.settings.Name {
			since = e.seq
		}
	}
	var unseen []string
	_, messages := t.log.context()
	for _, e := range messages {
		if e.seq > since {
			unseen = append(unseen, e.pictures()...)
		}
	}
	if unseen = slices.Compact(unseen); len(unseen) > 0 {
		text := fmt.Sprintf("The model %s does not take pictures, so it has not seen %s.", t.model.settings.Name, strings.Join(unseen, ", "))
		t.record(kindNotice, entry{Message: model.Message{Text: text}, RefusedBy: t.model.settings.Name})
	}
}

// pictures names what a model misses of an entry if it gets the text alone.
func (e *entry) pictures() (names []string) {
	for _, a := range e.Attached {
		if len(a.Files) > 0 && a.Text != "" {
			names = append(names, fmt.Sprintf("%q except as text", a.Name))
		} else if len(a.Files) > 0 {
			names = append(names, fmt.Sprintf("%q", a.Name))
		}
	}
	if slices.ContainsFunc(e.Message.Results, func(r model.Result) bool { return len(r.Files) > 0 }) {
		names = append(names, "the pictures that tools returned")
	}
	return names
}

// noticeRefusedTools says, once, that the model cannot use tools.
func (t *turn) noticeRefusedTools() {
	text := fmt.Sprintf("The model %s cannot use tools, so it can only talk.", t.model.settings.Name)
	if !slices.ContainsFunc(t.log.entries, func(e *entry) bool { return e.kind == kindNotice && e.Message.Text == text }) {
		t.record(kindNotice, entry{Message: model.Message{Text: text}})
	}
}
