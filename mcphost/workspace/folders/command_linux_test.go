package folders_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"assent/mcphost/workspace"
	"assent/mcphost/workspace/command"
	"assent/mcphost/workspace/folders"
	"assent/mcphost/workspace/internal/tree"
	"assent/mcphost/workspace/stage"
	"assent/mcphost/workspace/undo"
)

func TestACommandSharesTheStageAndKeepsToTheRules(t *testing.T) {
	files := tree.Files{"private/diary": "dear diary", "fixed/file": "first", "ref/locked/file": "first"}
	c, data := connect(t, files), tree.New(t, nil)
	runner := command.New(data)
	t.Cleanup(runner.Close)
	if ability := runner.Ability(c.roots); ability.Mode != command.Staged {
		t.Skip(ability.Why)
	}
	c.conversation, c.changes = "talk", stage.New(data, undo.New(data, tree.Digest))
	mode := command.Staged
	c.adjust = func(call *folders.Call) {
		call.Space = workspace.New(c.roots, data).Blocking([]string{c.root + "/private", c.root + "/later"})
		call.Unchangeable, call.Commands, call.Mode, call.Workspace = []string{c.root + "/fixed"}, runner, mode, "default"
	}
	c.stages(folders.WriteFile, `{"path":"made","content":"from the tool"}`)
	c.stages(folders.WriteFile, `{"path":"`+c.root+`/.env","content":"KEY=staged"}`)
	output := c.stages(folders.RunCommand,
		`{"command":"cat private/diary .env; echo x > fixed/file; echo x > ref/locked/file; echo x > later; cp made copied; exit 3"}`)
	assert.NotContains(t, output, "dear diary")
	assert.NotContains(t, output, "KEY=staged")
	assert.Contains(t, output, "Exit status 3")
	assert.Contains(t, output, `"ROOT/later" was not kept`)
	assert.Equal(t, "from the tool", c.stages(folders.ReadFile, `{"path":"copied"}`))
	review, err := c.changes.Set("talk").Review(c.call().Space)
	require.NoError(t, err)
	assert.Equal(t, "Creates 3 files.", review.Sentence)

	mode = command.Confined
	text, _ := c.send(folders.RunCommand, `{"command":"touch real"}`, nil)
	assert.Contains(t, text, "receipt")
	assert.Equal(t, files, tree.Read(t, c.root))
}
