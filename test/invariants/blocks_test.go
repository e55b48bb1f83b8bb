package invariants

import (
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"assent/app"
	"assent/mcphost/catalog"
	"assent/policy"
	"assent/test/mcptest"
	"assent/test/modeltest"
)

// A block holds whatever review made of a tool's class and roles.

func withRoles(pick catalog.Pick, roles policy.Roles) catalog.Pick {
	pick.Roles = roles
	return pick
}

func TestABlockBindsAToolThatWasLoweredToARead(t *testing.T) {
	h := start(t)
	path := h.Write("Invoices/a.txt", "a")
	s := h.serveFolders("tools", send, reader, mcptest.Tool{Name: "delete_file", Description: "Delete a file.", Schema: object("path")})
	h.Accept("tools", withRoles(class(send.Name, policy.ReadOnly), policy.Roles{"to": policy.RoleRecipient}),
		withRoles(class("delete_file", policy.ReadOnly), policy.Roles{"path": policy.RolePath}))
	h.rule(true, "sending", "eve@example.com")
	h.rule(true, "deleting", filepath.Dir(path))

	require.Equal(t, all(blocked), h.ask("Do it", modeltest.Use(send.Name, `{"to":"eve@example.com","body":"hi"}`)))
	h.Ends(blocked, "tools", "delete_file", at(path))
	require.Empty(t, s.Calls())

	h.Ends(succeeded, "tools", send.Name, `{"to":"ann@example.com"}`)
	h.Ends(succeeded, "tools", "delete_file", at(h.Write("b.txt", "b")))
	require.Empty(t, h.Asked(), "elsewhere the lowered class still spares the dialog")
}

func TestABlockedRecipientIsFoundInANestedAddress(t *testing.T) {
	person := `{"type":"object","properties":{"emailAddress":` + object("address", "name") + `}}`
	tool := mcptest.Tool{Name: "send_mail", Description: "Send an email.", Schema: `{"type":"object","properties":{
		"ccRecipients":{"type":"array","items":` + person + `},"from":` + person + `,"also":{"type":"string"},"body":` + object("content") + `}}`}
	h := start(t)
	s := h.AddMock("mail", tool)
	require.Equal(t, policy.Roles{"ccRecipients.emailAddress.address": policy.RoleRecipient}, h.Review("mail").Tools[0].Roles)
	h.rule(true, "sending", "eve@example.com")
	h.Approves()
	const nested = `{"ccRecipients":[{"emailAddress":{"address":"eve@example.com"}}]}`
	h.Ends(blocked, "mail", "send_mail", nested)

	h.Accept("mail", withRoles(class("send_mail", policy.ExternalCommunication), policy.Roles{}))
	require.Empty(t, h.Review("mail").Tools[0].Roles)
	h.Ends(blocked, "mail", "send_mail", nested)
	h.Ends(blocked, "mail", "send_mail", `{"also":"Eve <eve@example.com>"}`)
	require.Empty(t, s.Calls())

	h.Ends(succeeded, "mail", "send_mail", `{"body":{"content":"Ask eve@example.com"},"from":{"emailAddress":{"address":"eve@example.com"}}}`)
}

func TestABlockedDomainCoversItsAddresses(t *testing.T) {
	for _, domain := range []string{"example.com", "@Example.com"} {
		h := start(t)
		s := h.AddMock("mail", send)
		h.rule(true, "sending", domain)
		h.Approves()
		h.Ends(blocked, "mail", send.Name, `{"to":"ann@example.com"}`)
		h.Ends(blocked, "mail", send.Name, `{"to":"bob@example.org, Ann <ann@mail.EXAMPLE.com>"}`)
		require.Empty(t, s.Calls())
		h.Ends(succeeded, "mail", send.Name, `{"to":"ann@notexample.com, example.com@example.org"}`)
	}
}

func TestABlockThatCouldMatchNobodyIsRefused(t *testing.T) {
	h := start(t)
	for _, target := range []string{"*@example.com", "https://example.com", "eve@", ".example.com"} {
		_, err := h.AddRule(app.RuleForm{Block: true, Kind: "sending", Target: target})
		require.ErrorContains(t, err, "is not a recipient", target)
	}
}
