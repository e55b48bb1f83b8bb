package window

import (
	"testing"

	"github.com/stretchr/testify/require"

	"assent/store"
	"assent/test/mcptest"
)

func TestReplacingSecretsUnderEdit(t *testing.T) {
	s := settled(t)
	server := mcptest.New(t, mcptest.Script{Tools: []mcptest.Tool{{Name: "get_mail"}}})
	entry := server.HTTP()
	entry.URL += "?key=first-1"
	entry.Headers = map[string]string{
		"Authorization": "Bearer first-2", "X-Door": "ghp_x7Rt2LmZq9Wv3Yb6Nc1Hd5Jf0Gs4Ae8Uix7Rt", "X-Team": "blue",
	}
	s.Call(nil, "AddServer", "mail", entry)

	s.press("Servers")
	s.press("mail")
	s.choose("More actions", "Edit…")
	s.dialog().CSS("input[type=password]").Nth(1).Fill("second-2")
	s.dialog().CSS("input[type=password]").Nth(2).Fill("second-3")
	s.look("edit-secrets")
	s.press("Save")
	s.Role("dialog", "Edit mail").WaitGone()

	s.Call(nil, "ReviewTools", "mail", store.Reach{})
	header := server.Received("tools/list")[0].Header
	require.Equal(t, []string{"Bearer second-2", "second-3"}, []string{header.Get("Authorization"), header.Get("X-Door")})
	s.choose("More actions", "Edit…")
	var shown string
	s.dialog().Script(&shown, `return [...document.querySelectorAll("dialog input")].map((input) => input.value).join(" ")`)
	require.Contains(t, shown, "Bearer ${secret:AUTHORIZATION}")
	require.NotContains(t, shown, "second")
}
