package contract

import (
	"encoding/base64"
	"testing"

	"github.com/stretchr/testify/require"

	"assent/app"
)

func TestTheFilesystemServerGivesAwayNoMaskedSecret(t *testing.T) {
	t.Parallel()
	const name, text = "server-filesystem", "host=db\nPGPASSWORD=Xk29fjq81mZp\n"
	h := start(t)
	installed(h, name)
	path := h.write("notes/run.txt", text)
	_, err := h.AddRule(app.RuleForm{Kind: "changing", Target: h.Root})
	require.NoError(t, err)

	read := h.call(name, "read_media_file", values{"path": path})
	require.Contains(t, read.text, "[the data of part 1]")
	require.NotContains(t, read.text, base64.StdEncoding.EncodeToString([]byte(text)))

	h.Heard()
	edit := h.call(name, "edit_file", values{"path": path, "dryRun": true, "edits": []values{{"oldText": "PGPASSWORD=X", "newText": ""}}})
	questions, _ := h.Heard()
	require.Len(t, questions, 1)
	require.Contains(t, questions[0].Approval.Why, "holds a password")
	require.Contains(t, edit.text, "host=db")
	require.NotContains(t, edit.text, "81mZp")
}
