package folders_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"assent/mcphost/workspace"
	"assent/mcphost/workspace/folders"
	"assent/mcphost/workspace/internal/tree"
)

// stages sends a call with no receipt, as the gate does in a conversation.
func (c *client) stages(tool, args string) string {
	c.Helper()
	text, result := c.send(tool, args, nil)
	require.False(c, result.IsError, text)
	return text
}

func TestInAConversationEveryToolWorksOnTheStage(t *testing.T) {
	files := tree.Files{"a.pdf": "a", "b.pdf": "b", "c.txt": "needle", "old": "", "junk/x": "", "ref/locked/file": "model"}
	c := connect(t, files)
	c.conversation = "talk"
	c.stages(folders.Move, `{"paths":["a.pdf","b.pdf"],"to":"Papers"}`)
	c.stages(folders.Move, `{"moves":[{"from":"c.txt","to":"tmp"},{"from":"tmp","to":"Notes/c.txt"}]}`)
	c.stages(folders.Copy, `{"from":"ref/locked/file","to":"Notes/d.txt"}`)
	c.stages(folders.EditFile, `{"path":"Notes/d.txt","edits":[{"old_text":"model","new_text":"my needle"}]}`)
	c.stages(folders.Delete, `{"paths":["junk","junk/x","old"]}`)
	c.refuses(folders.Move, `{"moves":[{"from":"Papers","to":"Else"},{"from":"a.pdf","to":"z"}]}`, "None of the 2")
	c.refuses(folders.Move, `{"from":"Papers","paths":["Notes"],"to":"z"}`, "more than one way")
	c.refuses(folders.Copy, `{"from":"Papers"}`, "where things go")
	c.refuses(folders.Delete, `{}`, "no paths")
	assert.Equal(t, files, tree.Read(t, c.root))
	assert.Equal(t, "needle", c.stages(folders.ReadFile, `{"path":"Notes/c.txt"}`))
	assert.Regexp(t, `3 items:\nNotes/\nPapers/\nref/\n`, c.stages(folders.ListFolder, `{}`))
	assert.Regexp(t, `(?s)Notes/c.txt.*Notes/d.txt`, c.stages(folders.SearchFiles, `{"text":"needle"}`))

	review, err := c.changes.Set("talk").Review(c.call().Space)
	require.NoError(t, err)
	c.adjust = func(call *folders.Call) {
		call.Consent.Digest, call.Consent.Skip = review.Digest, []string{c.root + "/old"}
	}
	text, _ := c.send(folders.ApplyChanges, `{}`, nil)
	assert.Contains(t, text, "receipt")
	assert.Equal(t, "Moved 3 files into 2 folders, created 1, deleted 1.\nNot deleted: ROOT/old", c.ok(folders.ApplyChanges, `{}`))
	assert.Equal(t, tree.Files{
		"Papers/a.pdf": "a", "Papers/b.pdf": "b", "Notes/c.txt": "needle", "Notes/d.txt": "my needle", "old": "", "ref/locked/file": "model",
	}, tree.Read(t, c.root))
}

func TestAWriteFromMemoryErasesNothingThatTheModelHasNotSeen(t *testing.T) {
	c := connect(t, tree.Files{"list": "one\nmine\n", "dir/long": "long"})
	c.conversation = "talk"
	known := map[string]string{c.root + "/list": workspace.Version([]byte("one\n"))}
	c.adjust = func(call *folders.Call) {
		call.Read = func(path string) string { return known[path] }
		call.Partial = func(version string) bool { return version == workspace.Version([]byte("long")) }
	}
	remember := func(tool, args string) {
		text, result := c.send(tool, args, nil)
		require.False(t, result.IsError, text)
		versions, _ := result.Meta[folders.MetaVersions].(map[string]any)
		for path, version := range versions {
			known[path] = fmt.Sprint(version)
		}
	}
	c.refuses(folders.WriteFile, `{"path":"list","content":"one\ntwo\n"}`, "changed since it was last read")
	c.refuses(folders.Delete, `{"path":"list"}`, "changed since it was last read")
	remember(folders.EditFile, `{"path":"list","edits":[{"old_text":"one","new_text":"1"}]}`)
	remember(folders.Move, `{"from":"list","to":"moved"}`)
	c.refuses(folders.WriteFile, `{"path":"moved","content":"1\n"}`, "changed since it was last read")
	remember(folders.Move, `{"from":"dir","to":"else"}`)
	c.refuses(folders.WriteFile, `{"path":"else/long","content":""}`, "only cut")

	remember(folders.WriteFile, `{"path":"new","content":"1"}`)
	remember(folders.EditFile, `{"path":"new","edits":[{"old_text":"1","new_text":"2"}]}`)
	remember(folders.WriteFile, `{"path":"new","content":"3"}`)
}

func TestLineEndingsChangeWhenAsked(t *testing.T) {
	c := connect(t, tree.Files{"same": "a\r\n", "other": "a\r\n"})
	c.ok(folders.WriteFile, `{"path":"same","content":"a\n"}`)
	c.ok(folders.WriteFile, `{"path":"other","content":"b\n","line_endings":"lf"}`)
	assert.Equal(t, tree.Files{"same": "a\n", "other": "b\n"}, tree.Read(t, c.root))
}
