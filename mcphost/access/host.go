package access

import (
	"context"

	"assent/mcphost/hosttool"
	"assent/mcphost/result"
	"assent/mcphost/wording"
	"assent/policy"
)

// host is a tool that acts on Assent itself. It has no path arguments, and no folder.
type host struct {
	other
	tool         *hosttool.Tool
	conversation string
}

func (h host) call(id string, arguments []byte) hosttool.Call {
	return hosttool.Call{ID: id, Workspace: h.Workspace, Conversation: h.conversation, Arguments: arguments}
}

func (host) Behaviour() Behaviour { return Behaviour{} }

func (h host) Sentence(c wording.Call) string {
	shown, err := h.tool.Describe(h.call("", c.Arguments.Bytes()))
	if err != nil {
		return wording.Unchecked(c.Server, h.tool.Name)
	}
	return shown.Sentence
}

func (h host) Preview(_ context.Context, c Call) (Preview, error) {
	shown, err := h.tool.Describe(h.call(c.ID, c.Arguments.Bytes()))
	return Preview{Sentence: shown.Sentence, Diff: shown.Diff, Undo: shown.Undo}, err
}

func (host) WantsReceipt(policy.Class) bool { return false }

func (h host) Prepare(c Call, _ Agreed, _ func(string)) (map[string]any, func() Completion) {
	meta, done := h.Host.Admit(h.call(c.ID, c.Arguments.Bytes()))
	return meta, func() Completion {
		done()
		return Completion{}
	}
}

// Source counts a result as private, since it tells of the user's own settings, unless it is meant for use.
func (h host) Source(Call, result.Meta) (result.Source, []string) {
	return result.Source{Sensitive: !h.tool.ForUse}, nil
}
