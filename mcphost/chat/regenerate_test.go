package chat_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"assent/mcphost/inbox"
	"assent/test/modeltest"
)

func TestRegeneratingAfterADiscardClaimsNoChanges(t *testing.T) {
	h := newHost(t, modeltest.Start(t))
	h.verdict = inbox.Deny
	h.say("Go", h.save("a.txt", "x"), say("Done."))
	h.mock.Script(say("Nothing to do."))
	_, err := h.Regenerate(t.Context(), h.id, h.update)
	require.NoError(t, err)
	assert.NotContains(t, h.mock.Last().Texts("user")[0], "a.txt")
}
