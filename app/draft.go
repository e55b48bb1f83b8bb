package app

import "github.com/go-json-experiment/json"

// DraftAPI keeps what is typed and chosen for a conversation that does not exist yet. Each workspace has its own.
type DraftAPI interface {
	Draft() (Draft, error)
	// SaveDraft names its workspace, because the page saves a moment after the last key, when it may show another.
	SaveDraft(workspace string, draft Draft) error
}

type draftService struct{ scope }

// Draft is a first message that has not been sent. Model and Off are as in a stored conversation.
type Draft struct {
	Text  string   `json:"text,omitempty"`
	Model string   `json:"model,omitempty"`
	Off   []string `json:"off,omitempty"`
}

// sharedDraftKey holds the one draft, as plain text, of a profile from before workspaces had their own.
const sharedDraftKey = "draft"

func draftKey(workspace string) string { return "draft/" + workspace }

// Draft implements [DraftAPI].
func (s draftService) Draft() (draft Draft, err error) {
	stored, err := s.store.Settings()
	if err != nil {
		return draft, err
	}
	if text := stored[sharedDraftKey]; text != "" {
		draft.Text = text
		if err := s.SaveDraft(s.workspace, draft); err != nil {
			return draft, err
		}
		return draft, s.store.SetPreference(sharedDraftKey, "")
	}
	_ = json.Unmarshal([]byte(stored[draftKey(s.workspace)]), &draft) // A workspace that has none has an empty one.
	return draft, nil
}

// SaveDraft implements [DraftAPI].
func (s draftService) SaveDraft(workspace string, draft Draft) error {
	encoded, err := json.Marshal(draft)
	if err != nil {
		return err
	}
	return s.store.SetPreference(draftKey(workspace), string(encoded))
}
