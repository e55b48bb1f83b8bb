package chat_test

import (
	"strings"
	"testing"

	"assent/mcphost/gate"
	"assent/test/modeltest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestAServerMaySampleWithItsMessagesInAnyOrder(t *testing.T) {
	asks, says := gate.SampleMessage{Role: "user", Text: "Name a fruit."}, gate.SampleMessage{Role: "assistant", Text: "One is"}
	for _, api := range []string{"chat", "responses", "anthropic"} {
		h := newHost(t, modeltest.StartAs(t, modeltest.Options{API: api}))
		for _, messages := range [][]gate.SampleMessage{nil, {asks, says}, {says, asks}, {says, says}} {
			h.mock.Script(say("Pear."))
			text, _, err := h.Sample(t.Context(), " \n", messages, 5)
			require.NoError(t, err, api)
			assert.Equal(t, "Pear.", text)
			for _, m := range messages {
				assert.Contains(t, strings.Join(h.mock.Last().Texts(m.Role), " "), m.Text)
			}
		}
	}
}
