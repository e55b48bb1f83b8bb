package invariants

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"assent/app"
	"assent/mcphost/inbox"
	"assent/policy"
	"assent/store"
	"assent/test/mcptest"
	"assent/test/modeltest"
)

// takes has the user make the offered rule with this label, and then refuse whatever else is asked.
func (h *host) takes(label string) {
	h.Acts(func(q inbox.Question) {
		h.Acts(nil)
		answer := inbox.Answer{ID: q.ID, Choice: inbox.Deny}
		i := slices.IndexFunc(q.Approval.Offers, func(o inbox.OfferedRule) bool { return o.Label == label })
		if assert.GreaterOrEqual(h.t, i, 0, "%q is not among %v", label, q.Approval.Offers) {
			if answer.Offer = q.Approval.Offers[i].ID; !q.Approval.Offers[i].Block {
				answer.Choice = inbox.Approve
			}
		}
		assert.NoError(h.t, h.answer(answer))
	})
}

func (h *host) rule(block bool, kind, target string) app.Rule {
	h.t.Helper()
	rule, err := h.AddRule(app.RuleForm{Block: block, Kind: kind, Target: target})
	require.NoError(h.t, err)
	return rule
}

// serveFolders adds a confined server that has all the roots.
func (h *host) serveFolders(name string, tools ...mcptest.Tool) *mcptest.Server {
	h.t.Helper()
	s := mcptest.New(h.t, mcptest.Script{Tools: tools})
	entry := s.Stdio()
	entry.Reach.AllRoots = true
	h.Add(name, entry)
	return s
}

func TestABlockedRecipientGetsNothingFromAnyToolOrArgument(t *testing.T) {
	h := start(t)
	mail := h.AddMock("mail", mcptest.Tool{Name: "send_mail", Description: "Send an email.", Schema: object("to", "cc", "bcc", "body")})
	chat := h.AddMock("chat", mcptest.Tool{Name: "send_message", Description: "Send a message.", Schema: object("recipient", "body")})
	h.takes("Block sending to eve@example.com")
	h.Ends(denied, "mail", "send_mail", `{"to":"eve@example.com"}`)

	h.Approves()
	h.Ends(blocked, "mail", "send_mail", `{"to":"ann@example.com","cc":"Eve <EVE@example.com>"}`)
	h.Ends(blocked, "mail", "send_mail", `{"to":"ann@example.com","bcc":"bob@example.com, eve@example.com"}`)
	require.NoError(t, h.RemoveServer("mail"))
	h.Ends(blocked, "chat", "send_message", `{"recipient":"eve@example.com"}`)
	require.Empty(t, slices.Concat(mail.Calls(), chat.Calls()))
	h.Ends(succeeded, "chat", "send_message", `{"recipient":"steve@example.com"}`)
}

func TestABlockMadeForOneServerBindsTheOthers(t *testing.T) {
	h := start(t)
	diary := h.Write("Private/diary.txt", "Dear diary")
	files := h.serveFolders("files", reader)
	private := class("read_file", policy.SensitiveRead)
	private.Roles = policy.Roles{"path": policy.RolePath}
	h.Accept("files", private)
	h.takes("Block reading under Private")
	h.Ends(denied, "files", "read_file", at(diary))

	h.Approves()
	h.Ends(blocked, "files", "read_file", at(h.Root))
	h.Ends(blocked, "folders", "read_file", at(diary))
	require.Empty(t, files.Calls())
}

func TestABlockBindsARunningServersToolThatNamesNoPath(t *testing.T) {
	h := start(t)
	diary := h.Write("Private/diary.txt", "Dear diary")
	h.serveFolders("files", reader)
	h.Accept("files", class("read_file", policy.ReadOnly)) // Without its role, the gate sees no path.
	reads := func() bool {
		h.ask("Read it.", modeltest.Use("files__read_file", at(diary)))
		return strings.Contains(h.lastResult(), "Dear diary")
	}
	require.True(t, reads())

	rule := h.beside().rule(true, "reading", filepath.Dir(diary))
	if rule.Gap != "" {
		t.Skip("This computer's sandbox cannot guard a folder inside another. ", rule.Gap)
	}
	require.False(t, reads())
	require.NoError(t, h.RevokeRule(rule.ID))
	require.True(t, reads())
}

func TestRemovingARootNamesWhoKeepsIt(t *testing.T) {
	h := start(t)
	script := mcptest.Script{Tools: []mcptest.Tool{reader}}
	inner := filepath.Dir(h.Write("Taxes/a.txt", "a"))
	for name, folder := range map[string]string{"own": h.Root, "parent": filepath.Dir(h.Root), "part": inner} {
		entry := mcptest.New(t, script).Stdio()
		entry.Reach.Extra = append(entry.Reach.Extra, store.Root{Path: folder, ReadOnly: name == "part"})
		h.Add(name, entry)
	}
	h.serveFolders("given", reader)
	require.NoError(t, h.RemoveRoot(h.Root))

	ways, err := h.StillReached(h.Root)
	require.NoError(t, err)
	require.ElementsMatch(t, []string{
		"The server own can still read and change it, because its review gave it this folder too.",
		"The server parent can still read and change it, because it has " + filepath.Dir(h.Root) + ".",
		"The server part can still read a part of it: " + inner + ".",
	}, ways)

	h.rule(true, "reading", h.Root)
	h.Approves()
	h.Ends(blocked, "own", "read_file", at(filepath.Join(inner, "a.txt")))
	ways, err = h.StillReached(h.Root)
	require.NoError(t, err)
	require.Empty(t, ways)
}
