package invariants

import (
	"fmt"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"assent/mcphost/workspace/folders"
	"assent/policy"
	"assent/store"
)

// storeOldRule stores a rule as the first release did: a condition on the path argument of the tool that asked.
func (h *host) storeOldRule(block bool, serverID, tool, folder string) {
	h.t.Helper()
	st, err := store.Open(h.Dir)
	require.NoError(h.t, err)
	workspaces, err := st.Workspaces()
	require.NoError(h.t, err)
	_, err = st.AddRule(policy.Rule{
		Workspace: workspaces[0].ID, Block: block, ServerID: serverID, Tool: tool, Fingerprint: "old",
		Conditions: []policy.Condition{{Argument: "path", Kind: policy.UnderFolder, Values: []string{folder}}},
	}, store.Record{})
	require.NoError(h.t, err)
	require.NoError(h.t, st.Close())
}

func TestAStoredBlockWidensToItsLabelAndOutlastsItsServer(t *testing.T) {
	h := start(t)
	diary, invoice := h.Write("Private/diary.txt", "Dear diary"), h.Write("Invoices/may.txt", "Due")
	h.serveFolders("files", reader)
	h.storeOldRule(true, h.server("files").ID, "read_file", filepath.Dir(diary))
	h.storeOldRule(true, folders.Name, folders.WriteFile, filepath.Dir(invoice))
	require.NoError(t, h.RemoveServer("files"))

	h.Approves()
	h.Ends(blocked, folders.Name, folders.ReadFile, at(diary))
	h.Ends(blocked, folders.Name, folders.EditFile, fmt.Sprintf(`{"path":%q,"edits":[{"old_text":"Due","new_text":"Paid"}]}`, invoice))
	h.Ends(succeeded, folders.Name, folders.ReadFile, at(invoice))
	require.Equal(t, "Due", h.Read("Invoices/may.txt"))
	rules, err := h.Rules()
	require.NoError(t, err)
	require.Equal(t, "Block reading under "+filepath.Dir(diary)+".", rules[0].Sentence)
	require.Equal(t, "Block writing under "+filepath.Dir(invoice)+".", rules[1].Sentence)
}

func TestAStoredAllowCoversItsOwnToolAndNoOther(t *testing.T) {
	h := start(t)
	invoice := h.Write("Invoices/may.txt", "Due")
	h.storeOldRule(false, folders.Name, folders.WriteFile, filepath.Dir(invoice))

	h.Ends(succeeded, folders.Name, folders.WriteFile, fmt.Sprintf(`{"path":%q,"content":"Overdue"}`, invoice))
	h.Ends(denied, folders.Name, folders.EditFile, fmt.Sprintf(`{"path":%q,"edits":[{"old_text":"Overdue","new_text":"Paid"}]}`, invoice))
	require.Equal(t, "Overdue", h.Read("Invoices/may.txt"))
	rules, err := h.Rules()
	require.NoError(t, err)
	require.Equal(t, "Allow write_file where path is under "+filepath.Dir(invoice)+".", rules[0].Sentence)
	require.False(t, rules[0].Paused)
}
