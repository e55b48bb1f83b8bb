package folders_test

import (
	"crypto/ed25519"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"assent/mcphost/workspace"
	"assent/mcphost/workspace/folders"
	"assent/mcphost/workspace/internal/tree"
	"assent/mcphost/workspace/stage"
	"assent/mcphost/workspace/undo"
	"assent/policy/limits"
	"assent/policy/receipt"
	"assent/policy/redact"
	"assent/store"
	"assent/test/testenv"
)

// client talks MCP to a server whose root holds the data folder "app/data" and
// the read-only root "ref/locked".
type client struct {
	*testing.T
	root    string
	roots   []store.Root
	key     ed25519.PrivateKey
	session *mcp.ClientSession
	calls   folders.Calls
	// base is what the next call is held to.
	base    string
	changes *stage.Store
	// conversation is empty where changes are to be made at once.
	conversation string
	// adjust, if set, completes each call.
	adjust func(*folders.Call)
}

func connect(t *testing.T, files tree.Files) *client {
	testenv.Reader(t)
	public, key, err := ed25519.GenerateKey(nil)
	require.NoError(t, err)
	c := &client{T: t, root: tree.New(t, files), key: key}
	c.roots = []store.Root{{Path: c.root}}
	storage := tree.New(t, nil)
	c.changes = stage.New(storage, undo.New(storage, tree.Digest))
	if _, ok := files["ref/locked/file"]; ok {
		c.roots = append(c.roots, store.Root{Path: c.root + "/ref/locked", ReadOnly: true})
	}
	near, far := mcp.NewInMemoryTransports()
	_, err = folders.New(&c.calls, receipt.NewVerifier(public, folders.Name)).Connect(t.Context(), far, nil)
	require.NoError(t, err)
	c.session, err = mcp.NewClient(&mcp.Implementation{Name: "test"}, nil).Connect(t.Context(), near, nil)
	require.NoError(t, err)
	t.Cleanup(func() { _ = c.session.Close() })
	return c
}

func (c *client) call() folders.Call {
	call := folders.Call{
		Space: workspace.New(c.roots, c.root+"/app/data"), Redactor: redact.New(nil), Base: c.base,
		ID: "id", Conversation: c.conversation, Stages: c.changes,
	}
	if c.adjust != nil {
		c.adjust(&call)
	}
	return call
}

func (c *client) approve(tool, args string) mcp.Meta {
	token, err := receipt.Sign(c.key, receipt.Call{RequestID: "id", Server: folders.Name, Tool: tool, Arguments: []byte(args)}, time.Now())
	require.NoError(c, err)
	return mcp.Meta{receipt.MetaKey: token}
}

func (c *client) send(tool, args string, meta mcp.Meta) (string, *mcp.CallToolResult) {
	defer c.calls.Admit("id", c.call())()
	meta = maps.Collect(maps.All(meta))
	meta[folders.MetaCall] = "id"
	result, err := c.session.CallTool(c.Context(), &mcp.CallToolParams{Name: tool, Arguments: jsontext.Value(args), Meta: meta})
	require.NoError(c, err)
	var text strings.Builder
	for _, content := range result.Content {
		if piece, ok := content.(*mcp.TextContent); ok {
			text.WriteString(strings.ReplaceAll(piece.Text, c.root, "ROOT"))
		}
	}
	return text.String(), result
}

func (c *client) ok(tool, args string) string {
	c.Helper()
	text, result := c.send(tool, args, c.approve(tool, args))
	require.False(c, result.IsError, text)
	return text
}

// refuses checks that a call fails for the cause, in the dialog too, and changes nothing.
func (c *client) refuses(tool, args, cause string) {
	c.Helper()
	before := tree.Exact(c, c.root)
	text, result := c.send(tool, args, c.approve(tool, args))
	assert.True(c, result.IsError, args)
	assert.Contains(c, text, cause, args)
	assert.Equal(c, before, tree.Exact(c, c.root), args)
	if tool != folders.ReadFile && tool != folders.ListFolder && tool != folders.SearchFiles {
		_, err := c.preview(tool, args)
		assert.ErrorContains(c, err, cause, args)
	}
}

func (c *client) preview(tool, args string) (folders.Shown, error) {
	return folders.Preview(c.Context(), c.call(), tool, []byte(args))
}

func TestEveryToolDoesItsJob(t *testing.T) {
	c := connect(t, tree.Files{"notes.txt": "one\ntwo\nthree\n", "old/x": "x", "app/data/db": ""})
	listed, err := c.session.ListTools(t.Context(), nil)
	require.NoError(t, err)
	assert.Len(t, listed.Tools, len(folders.Tools()))
	assert.Regexp(t, `^ROOT holds 3 items:\napp/\nnotes.txt \(14 bytes, [-0-9]+\)\nold/\n$`, c.ok("list_folder", `{}`))
	assert.Equal(t, "ROOT/app holds 0 items:\n", c.ok("list_folder", `{"path":"app"}`))
	assert.Equal(t, "two\n[Lines 2 to 2 of 3.]", c.ok("read_file", `{"path":"notes.txt","start_line":2,"end_line":2.0}`))
	c.ok("write_file", `{"path":"new/deep/file.md","content":"hello"}`)
	c.ok("edit_file", `{"path":"notes.txt","edits":[{"old_text":"two","new_text":"2"},{"old_text":"2\nthree\n","new_text":""}]}`)
	c.ok("create_folder", `{"path":"a/b"}`)
	c.ok("move", `{"from":"new/deep","to":"far/away"}`)
	assert.Contains(t, c.ok("delete", `{"path":"old"}`), "and the 1 item in it")
	assert.Equal(t, tree.Files{"notes.txt": "one\n", "new/": "", "far/away/file.md": "hello", "a/b/": "", "app/data/db": ""},
		tree.Read(t, c.root))
	c.roots = nil
	c.refuses("read_file", `{"path":"notes.txt"}`, "No folder")
}

func TestNothingChangesWithoutAReceiptForThatCall(t *testing.T) {
	c := connect(t, nil)
	const args = `{"path":"a","content":"x"}`
	used := c.approve("write_file", args)
	_, result := c.send("write_file", args, used)
	require.False(t, result.IsError)
	c.ok("delete", `{"path":"a"}`)
	for _, meta := range []mcp.Meta{
		nil, used, c.approve("write_file", `{"path":"b","content":"x"}`), connect(t, nil).approve("write_file", args),
	} {
		text, _ := c.send("write_file", args, meta)
		assert.Contains(t, text, "receipt")
	}
	assert.Empty(t, tree.Read(t, c.root))
}

func TestBoundaries(t *testing.T) {
	outside := tree.New(t, tree.Files{"key": "secret"})
	c := connect(t, tree.Files{
		"a": "a a", "b": "b", "out": "-> " + outside, "dangling": "-> " + outside + "/new", "app/data/db": "secret", "peek": "-> app/data",
		"ref/locked/file": "x", "to-locked": "-> ref/locked/file", "photo": "\x00\x01", "latin": "caf\xe9", "doc.pdf": "%PDF-1.4\n", "dir/": "",
	})
	for _, row := range [][3]string{
		{"read_file", `{"path":"out/key"}`, "outside"},
		{"read_file", `{"path":"peek/db"}`, "own data"},
		{"read_file", `{"path":"ROOT/none"}`, "does not exist"},
		{"read_file", `{"path":"dir"}`, "list_folder"},
		{"read_file", `{"path":"photo"}`, "not a text"},
		{"read_file", `{"path":"a","start_line":1e30}`, "do not exist"},
		{"list_folder", `{"path":"a"}`, "not a folder"},
		{"search_files", `{}`, "nothing"},
		{"write_file", `{"path":"dangling","content":""}`, "outside"},
		{"write_file", `{"path":"to-locked","content":""}`, "read-only"},
		{"write_file", `{"path":"a/b","content":""}`, "not a folder"},
		{"write_file", `{"path":"a"}`, "content is missing"},
		{"write_file", `{"path":"photo","content":""}`, "destroy"},
		{"write_file", `{"path":"doc.pdf","content":""}`, "destroy"},
		{"edit_file", `{"path":"a","edits":[{"old_text":"a","new_text":""}]}`, "more than once"},
		{"edit_file", `{"path":"b","edits":[{"old_text":"b","new_text":"c"},{"old_text":"b","new_text":""}]}`, "edit 2 does not occur"},
		{"create_folder", `{"path":"a"}`, "already exists"},
		{"move", `{"from":"a","to":"b"}`, "never overwrites"},
		{"move", `{"from":"a","to":"dangling"}`, "never overwrites"},
		{"move", `{"from":"a","to":"out/a"}`, "outside"},
		{"move", `{"from":"a","to":"ref/locked/a"}`, "read-only"},
		{"move", `{"from":"dir","to":"dir/in"}`, "into itself"},
		{"move", `{"from":"app","to":"elsewhere"}`, "data folder"},
		{"move", `{"from":"ref","to":"elsewhere"}`, "own folders"},
		{"delete", `{"path":"app"}`, "data folder"},
		{"delete", `{"path":"ref"}`, "own folders"},
		{"delete", `{"path":"out/key"}`, "outside"},
	} {
		c.refuses(row[0], strings.ReplaceAll(row[1], "ROOT", c.root), row[2])
	}
	c.ok("move", `{"from":"to-locked","to":"renamed"}`)
	c.ok("delete", `{"path":"renamed"}`)
	assert.Contains(t, c.ok("delete", `{"path":"out/"}`), "the link")
	assert.FileExists(t, c.root+"/ref/locked/file")
	assert.Equal(t, tree.Files{"key": "secret"}, tree.Read(t, outside))
}

func TestAPipeNeverHangsIt(t *testing.T) {
	c := connect(t, nil)
	if exec.CommandContext(t.Context(), "mkfifo", c.root+"/pipe").Run() != nil {
		t.Skip("this system has no named pipes")
	}
	c.refuses("read_file", `{"path":"pipe"}`, "not an ordinary file")
	c.refuses("write_file", `{"path":"pipe","content":""}`, "not an ordinary file")
	c.refuses("list_folder", `{"path":"pipe"}`, "not a folder")
	assert.Equal(t, "Nothing matches.", c.ok("search_files", `{"text":"x"}`))
	c.ok("delete", `{"path":"pipe"}`)
}

func TestAFileKeepsItsForm(t *testing.T) {
	for name, form := range map[string]func(string) string{
		"plain":    func(s string) string { return s },
		"BOM":      func(s string) string { return "\uFEFF" + s },
		"CRLF":     func(s string) string { return strings.ReplaceAll(s, "\n", "\r\n") },
		"UTF-16LE": func(s string) string { return "\xff\xfe" + strings.Join(strings.Split(s, ""), "\x00") + "\x00" },
		"UTF-16BE": func(s string) string { return "\xfe\xff\x00" + strings.Join(strings.Split(s, ""), "\x00") },
	} {
		c := connect(t, tree.Files{"f": form("one\ntwo\nthree\n")})
		require.NoError(t, os.Chmod(c.root+"/f", 0o750))
		text, result := c.send("read_file", `{"path":"f"}`, nil)
		assert.Equal(t, "one\ntwo\nthree\n", text, name)
		assert.Equal(t, true, result.Meta[folders.MetaWhole], name)
		c.ok("edit_file", `{"path":"f","edits":[{"old_text":"\ntwo\n","new_text":"\n2\n2b\n"}]}`)
		assert.Equal(t, tree.Files{"f": "-rwxr-x--- " + form("one\n2\n2b\nthree\n")}, tree.Exact(t, c.root), name)
		c.ok("write_file", `{"path":"f","content":"all\nnew\n"}`)
		assert.Equal(t, tree.Files{"f": "-rwxr-x--- " + form("all\nnew\n")}, tree.Exact(t, c.root), name)
	}
	c := connect(t, tree.Files{"mixed": "a\r\nb\nc\r\nd\n"})
	c.ok("edit_file", `{"path":"mixed","edits":[{"old_text":"c","new_text":"C"}]}`)
	assert.Equal(t, tree.Files{"mixed": "a\r\nb\nC\r\nd\n"}, tree.Read(t, c.root))
}

func TestAPartialOrLossyReadSaysSo(t *testing.T) {
	c := connect(t, tree.Files{"two": "1\n2\n", "latin": "caf\xe9", "long": strings.Repeat("x", limits.TextBytes+1), "huge": "", "empty": ""})
	for args, whole := range map[string]bool{
		`{"path":"two","end_line":9}`: true, `{"path":"empty"}`: true,
		`{"path":"two","end_line":1}`: false, `{"path":"latin"}`: true, `{"path":"long"}`: false,
	} {
		_, result := c.send("read_file", args, nil)
		assert.Equal(t, whole, result.Meta[folders.MetaWhole], args)
	}
	require.NoError(t, os.Truncate(c.root+"/huge", 1<<40))
	text, _ := c.send("read_file", `{"path":"huge"}`, nil)
	assert.Contains(t, text, "larger than 32 MiB")
}

func TestWhatChangedAfterTheDialogIsLeftAlone(t *testing.T) {
	for _, row := range [][4]string{
		{"write_file", `{"path":"f","content":"new\n"}`, "f", "-old\n+new\n"},
		{"write_file", `{"path":"fresh","content":"new\n"}`, "fresh", "+new\n"},
		{"edit_file", `{"path":"f","edits":[{"old_text":"old","new_text":"new"}]}`, "f", "-old\n+new\n"},
		{"delete", `{"path":"f"}`, "f", "-old\n"},
		{"delete", `{"path":"dir"}`, "dir/sub/saved", ""},
		{"move", `{"from":"f","to":"g"}`, "f", ""},
	} {
		c, tool, args := connect(t, tree.Files{"f": "old\n", "dir/sub/x": ""}), row[0], row[1]
		for _, saved := range []bool{true, false} {
			shown, err := c.preview(tool, args)
			require.NoError(t, err)
			assert.Contains(t, shown.Sentence, "“"+filepath.Base(shown.Paths[0])+"”")
			if saved {
				assert.Contains(t, shown.Diff, row[3])
				tree.Write(t, c.root, tree.Files{row[2]: "old\nand mine\n"})
			}
			c.base = shown.Base
			text, result := c.send(tool, args, c.approve(tool, args))
			assert.Equal(t, saved, result.IsError, text)
			assert.Equal(t, saved, tree.Read(t, c.root)[row[2]] == "old\nand mine\n", args)
		}
	}
}

func TestSearch(t *testing.T) {
	outside := tree.New(t, tree.Files{"a.md": "needle"})
	files := tree.Files{
		"a.md": "hay\r\nA Needle here\r\n", "sub/Cafe\u0301.MD": "", ".env": "TOKEN=needle", "app/data/db.md": "needle",
		"out": "-> " + outside, "ref/locked/file": "needle", "link.txt": "-> .env",
	}
	c := connect(t, files)
	assert.Equal(t, "ROOT/a.md:2: A Needle here\nROOT/ref/locked/file:1: needle\n"+
		"[Not searched, because they hold credentials (1): ROOT/.env.]\n[Links, which are not followed (2): ROOT/link.txt, ROOT/out.]",
		c.ok("search_files", `{"text":"needle"}`))
	assert.NotContains(t, c.ok("search_files", `{"text":"needle","path":"link.txt"}`), "TOKEN")
	assert.Regexp(t, "^ROOT/a.md .*\nROOT/sub/Cafe.*\n.Links.*$", c.ok("search_files", `{"name":"*.md"}`))
	assert.Contains(t, c.ok("search_files", `{"name":"café"}`), "ROOT/sub/")
	for i := range limits.SearchMatches + 1 {
		tree.Write(t, c.root, tree.Files{fmt.Sprint("many/hit", i): ""})
	}
	assert.Contains(t, c.ok("search_files", `{"name":"hit"}`), "stopped at its limit")
}
