package invariants

import (
	"fmt"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"assent/mcphost/inbox"
	"assent/test/modeltest"
)

func TestAReaderOfForEachSeesStagedFilesAndCannotBringTheReviewForward(t *testing.T) {
	h := start(t)
	s := h.unconfined("files", reader)
	path := filepath.Join(h.Root, "a.txt")
	call := fmt.Sprintf(`{"index":0,"id":"c","function":{"name":"files__read_file","arguments":%q}}`, fmt.Sprintf(`{"path":%q}`, path))
	unoffered := modeltest.Step{
		Events: []string{`{"choices":[{"delta":{"tool_calls":[` + call + `]},"finish_reason":"tool_calls"}]}`, "[DONE]"},
	}
	answer := modeltest.Step{Func: func(r modeltest.Request) modeltest.Step {
		return modeltest.Say(fmt.Sprint(len(h.Asked()), " questions. ", r.Messages[0].Text, r.Results()))
	}}
	h.Acts(h.Says(inbox.Deny))
	h.turn(h.conversation(), "Go", writing(path, "staged"),
		modeltest.Use("for_each", fmt.Sprintf(`{"instruction":"Quote it.","folder":%q}`, h.Root)), unoffered, answer)
	require.Regexp(t, `0 questions.*staged.*Only the user's files can be read here`, h.lastResult())
	require.Empty(t, s.Calls())
}
