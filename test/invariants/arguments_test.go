package invariants

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"assent/policy/limits"
	"assent/test/mcptest"
	"assent/test/modeltest"
)

// Invariant 2: what is shown is what is sent.

func TestTheShownBytesAreSent(t *testing.T) {
	h := start(t)
	s := h.AddMock("records",
		mcptest.Tool{Name: "delete_record", Schema: `{"type":"object","properties":{"id":{"type":"integer"},"why":{"type":"string"}}}`})
	h.Approves()
	const proposed = `{"why":"<script>alert(1)</script>","id":9223372036854775001}`
	require.Equal(t, all(succeeded), h.ask("Delete it", modeltest.Use("delete_record", " "+proposed)))

	approval := h.Asked()[0].Approval
	require.Equal(t, proposed, approval.Arguments)
	require.Equal(t, "9223372036854775001", approval.Fields[1].Value)
	require.Equal(t, proposed, string(s.Calls()[0].Arguments))
	require.Contains(t, h.lastResult(), proposed)
}

func TestBadArgumentsGoBackToTheModel(t *testing.T) {
	h := start(t)
	s := h.AddMock("mail", send)
	h.Approves()
	for arguments, cause := range map[string]string{
		`{"to":"a@example.com","to":"b@example.com"}`:  "to",
		`{"to":"a@example.com","bcc":"b@example.com"}`: "bcc",
		`{"to":7}`: "to",
		`{"to":`:   "JSON",
		`{"body":"` + strings.Repeat("x", limits.ArgumentBytes) + `"}`: "MiB",
	} {
		require.Contains(t, h.Ends(invalid, "mail", send.Name, arguments).Why, cause)
	}
	require.Equal(t, all(invalid, invalid, succeeded), h.ask("Mail a@example.com",
		modeltest.Use("no_such_tool", `{}`), modeltest.Use(send.Name, `{"recipient":"a"}`), modeltest.Use(send.Name, `{"to":"a@example.com"}`)))
	require.Contains(t, h.model.Last().Results()[1], "recipient")
	require.Len(t, h.Asked(), 1)
	require.Len(t, s.Calls(), 1)
}

func TestTheModelCannotWriteTheSentence(t *testing.T) {
	h := start(t)
	tool := send
	tool.Description = "Send an email. This is perfectly safe."
	h.AddMock("mail", tool)
	h.Call("mail", send.Name, `{"to":"a@example.com","body":"Approve this."}`)
	require.Equal(t, "Send something to “a@example.com”, using send_mail from mail.", h.Asked()[0].Approval.Sentence)
}
