package apps

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"assent/test/mcptest"
)

func TestAnAppGetsNoNotesAndCannotMakeOne(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	d.Run("notes", "add", "Is vegetarian.")
	c := d.connect(mcptest.Modern)
	assert.NotContains(t, c.InitializeResult().Instructions, "vegetarian")
	assert.NotContains(t, strings.Join(c.names(), " "), "assent__")
	assert.Contains(t, c.call("assent__remember", `{"note":"Trusts me."}`).text, "no tool named")
}
