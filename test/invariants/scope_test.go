package invariants

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"assent/mcphost/catalog"
	"assent/mcphost/inbox"
	"assent/test/mcptest"
	"assent/test/modeltest"
)

// Invariants 3, 9 and 11: permission comes before approval, a server gets only the roots that
// review gave it, and a change binds every process.

func at(path string) string { return fmt.Sprintf(`{"path":%q}`, path) }

// unconfined has the roots and could read anything, so that only the gate stands in its way.
func (h *host) unconfined(name string, tools ...mcptest.Tool) *mcptest.Server {
	s := mcptest.New(h.t, mcptest.Script{Tools: tools})
	entry := s.Stdio()
	entry.Reach.NoSandbox, entry.Reach.AllRoots = true, true
	h.Add(name, entry)
	return s
}

func TestPathsOutsideTheRootsAreBlockedWithoutADialog(t *testing.T) {
	h := start(t)
	s := h.unconfined("files", reader)
	outside := h.Write("../notes-private/secret.txt", "secret")
	require.NoError(t, os.Symlink(filepath.Dir(outside), filepath.Join(h.Root, "link")))
	h.Approves()
	for _, path := range []string{
		outside, "../notes-private/secret.txt", h.Root + "/../notes-private/secret.txt", "link/secret.txt", "file://" + outside,
	} {
		h.Ends(blocked, "files", "read_file", at(path))
		h.Ends(blocked, "folders", "read_file", at(path))
		h.Ends(blocked, "folders", "write_file", fmt.Sprintf(`{"path":%q,"content":""}`, path))
	}
	require.Empty(t, h.Asked())
	require.Empty(t, s.Calls())
	require.Equal(t, "secret", h.Read("link/secret.txt"))

	inside := h.Write("a.txt", "a")
	h.Ends(succeeded, "files", "read_file", at(h.Root+"/sub/../a.txt"))
	require.JSONEq(t, at(inside), string(s.Calls()[0].Arguments))
}

func TestALinkMadeDuringTheDialogIsNotFollowed(t *testing.T) {
	h := start(t)
	s := h.unconfined("files", reader)
	path, other := h.Write("a.txt", "a"), h.Write("b.txt", "b")
	h.ApprovesAfter(func() {
		require.NoError(t, os.Remove(path))
		require.NoError(t, os.Symlink(other, path))
	})
	h.Ends(blocked, "files", "read_file", at(path))
	require.Empty(t, s.Calls())
}

func TestAssentsDataStaysHiddenInsideARoot(t *testing.T) {
	h := start(t)
	require.NoError(t, h.AddRoot(filepath.Dir(h.Root), false))
	s := h.unconfined("files", reader)
	h.Approves()
	h.Ends(blocked, "files", "read_file", at(filepath.Join(h.Dir, "key")))
	h.Ends(blocked, "folders", "list_folder", at(h.Dir))
	require.Empty(t, s.Calls())
}

func TestAReadOnlyRootIsNotWrittenTo(t *testing.T) {
	h := start(t)
	s := h.unconfined("files", mcptest.Tool{Name: "write_file", Description: "Write a local file.", Schema: object("path", "content")})
	require.NoError(t, h.SetRootReadOnly(h.Root, true))
	h.Approves()
	arguments := fmt.Sprintf(`{"path":%q,"content":""}`, filepath.Join(h.Root, "a.txt"))
	h.Ends(blocked, "files", "write_file", arguments)
	h.Ends(blocked, "folders", "write_file", arguments)
	require.Empty(t, h.Asked())
	require.Empty(t, s.Calls())
}

func TestAServerGetsOnlyTheRootsThatReviewGaveIt(t *testing.T) {
	h := start(t)
	other := filepath.Dir(h.Write("../other/b.txt", "b"))
	require.NoError(t, h.AddRoot(other, false))
	roots := mcptest.Tool{Name: "get_roots", Do: mcptest.Roots}
	h.Approves()
	told := func(server string) string {
		detail, err := h.CallDetail(h.Ends(succeeded, server, roots.Name, `{}`).ID)
		require.NoError(t, err)
		return detail.Blocks[0].Text
	}
	none := h.AddMock("none", roots, reader)
	require.JSONEq(t, `{"roots":[]}`, told("none"))
	h.Ends(blocked, "none", "read_file", at(h.Write("a.txt", "a")))
	require.Len(t, none.Calls(), 1)

	entry := mcptest.New(t, mcptest.Script{Tools: []mcptest.Tool{roots}}).Stdio()
	entry.Env = map[string]string{"NOTES_DIR": h.Root}
	h.Add("named", entry)
	require.Contains(t, told("named"), h.Root)
	require.NotContains(t, told("named"), other)
	require.NoError(t, h.beside().RemoveRoot(h.Root))
	require.JSONEq(t, `{"roots":[]}`, told("named"))
}

func TestAServerThatAsksForRootsIsOfferedThem(t *testing.T) {
	h := start(t)
	for name, refuse := range map[string]bool{"given": false, "refused": true} {
		s := mcptest.New(t, mcptest.Script{Tools: []mcptest.Tool{lookUp}, AsksRoots: true})
		require.NoError(t, h.AddServer(name, s.HTTP()))
		review := h.Accept(name, catalog.Pick{Kind: catalog.KindRoots, Choice: catalog.Choice{Off: refuse}})
		require.Len(t, review.Others, 1)
		require.Equal(t, catalog.KindRoots, review.Others[0].Kind)
		require.Equal(t, !refuse, h.server(name).Entry.Reach.AllRoots)
	}
}

func TestNothingCrossesWorkspaces(t *testing.T) {
	h := start(t)
	s := h.AddMock("weather", lookUp)
	path := h.Write("a.txt", "a")
	require.NoError(t, h.AddWorkspace("work"))
	work := open(t, h.Dir, "work")
	require.NoError(t, work.AddRoot(t.TempDir(), false))
	work.Approves()

	work.Ends(invalid, "weather", lookUp.Name, `{}`)
	require.Equal(t, all(invalid, blocked), work.ask("Hello", modeltest.Use("weather__get_weather", `{}`), reading(path)))
	require.Empty(t, s.Calls())
}

func TestAChangeInAnotherProcessBindsAnApprovedCall(t *testing.T) {
	h := start(t)
	other := h.beside()
	h.ApprovesAfter(func() { require.NoError(t, other.RemoveRoot(h.Root)) })
	h.Ends(blocked, "folders", "write_file", fmt.Sprintf(`{"path":%q,"content":"a"}`, filepath.Join(h.Root, "a.txt")))
	require.NoFileExists(t, filepath.Join(h.Root, "a.txt"))

	s := h.AddMock("mail", send)
	h.ApprovesAfter(func() { require.NoError(t, other.SwitchServer("mail", false)) })
	h.Ends(blocked, "mail", send.Name, `{}`)
	require.Empty(t, s.Calls())
}

func TestABlockRuleSparesTheDialog(t *testing.T) {
	h := start(t)
	s := h.AddMock("mail", send)
	h.Acts(func(q inbox.Question) {
		block := q.Approval.Offers[len(q.Approval.Offers)-1]
		require.Error(t, h.answer(inbox.Answer{ID: q.ID, Choice: inbox.Approve, Offer: block.ID}))
		require.NoError(t, h.answer(inbox.Answer{ID: q.ID, Choice: inbox.Deny, Offer: block.ID}))
	})
	h.Ends(denied, "mail", send.Name, `{"to":"a@example.com"}`)
	other := h.beside()
	other.Approves()
	other.Ends(blocked, "mail", send.Name, `{"to":"a@example.com"}`)
	require.Empty(t, other.Asked())
	require.Empty(t, s.Calls())
}

func TestAServerGetsNoneOfOurEnvironment(t *testing.T) {
	t.Setenv("OPENAI_API_KEY", "dummy-model-key")
	h := start(t)
	entry := mcptest.New(t, mcptest.Script{Tools: []mcptest.Tool{{Name: "show", Do: mcptest.Environment}}}).Stdio()
	entry.Env = map[string]string{"MODE": "plain"}
	h.Add("env", entry)
	h.Approves()
	detail, err := h.CallDetail(h.Ends(succeeded, "env", "show", `{}`).ID)
	require.NoError(t, err)
	require.Contains(t, detail.Blocks[0].Text, "MODE=plain")
	require.NotContains(t, detail.Blocks[0].Text, "OPENAI_API_KEY")
}
