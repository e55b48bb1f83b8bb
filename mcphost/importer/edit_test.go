package importer_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"assent/mcphost/importer"
	"assent/store"
)

func TestWhatIsTypedOverASecretIsStored(t *testing.T) {
	was := store.Entry{
		URL:  "https://a.example/${secret:PATH}/mcp",
		Args: []string{"--door", "${secret:DOOR}", "--pair=${secret:A}+${secret:B}", "--gone", "${secret:GONE}"},
		Env:  table{"KEPT": "${secret:KEPT}", "MOVED": "${secret:MOVED}", "DB": "pg://ana:${secret:PASSWORD}@db"},
	}
	got, secrets := importer.ExtractEdited(was, store.Entry{
		URL:  "https://a.example/one/mcp",
		Args: []string{"--port", "80", "--door", "two", "--pair=${secret:A}+three"},
		Env:  table{"KEPT": "${secret:KEPT}", "MOVED": "${env:MOVED}", "DB": "pg://bo:four@other", "NEW": "plain"},
	})
	assert.Equal(t, store.Entry{
		URL:  was.URL,
		Args: []string{"--port", "80", "--door", "${secret:DOOR}", "--pair=${secret:A}+${secret:B}"},
		Env:  table{"KEPT": "${secret:KEPT}", "MOVED": "${env:MOVED}", "DB": "pg://bo:${secret:PASSWORD}@other", "NEW": "plain"},
	}, got)
	assert.Equal(t, table{"PATH": "one", "DOOR": "two", "B": "three", "PASSWORD": "four"}, secrets)
}

func TestWhatIsNoSecretIsNotStored(t *testing.T) {
	_, secrets := importer.ExtractSecrets(store.Entry{Env: table{
		"SSH_KEY": "~/.ssh/deploy", "GOOGLE_CREDENTIALS": `C:\keys\shop.json`, "TLS_KEY": "/run/secrets/tls", "AUTH": "disabled",
		"SSO_AUTH": "https://sso.example.com/login", "MAX_TOKEN": "4096", "JIRA_ISSUE_KEY": "SHOP-12", "STRIPE_PUBLISHABLE_KEY": "pk_1",
	}})
	assert.Empty(t, secrets)
}
