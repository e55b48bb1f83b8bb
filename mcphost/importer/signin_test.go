package importer_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"assent/mcphost/importer"
	"assent/store"
)

func TestSignInSettingsAreCarriedOver(t *testing.T) {
	const server = `{"url": "https://chat.example/mcp", `
	slack := store.OAuth{ClientID: "id", RedirectURL: "http://localhost:3118/callback"}
	for text, wanted := range map[string]store.OAuth{
		server + `"oauth": {"clientId": "id", "callbackPort": 3118}}`:                              slack,
		"claude mcp add -t http --client-id id --callback-port 3118 chat https://chat.example/mcp": slack,
		server + `"oauth": {"scopes": "read"}}`:                                                    {Scopes: "read"},
		server + `"oauth": {"scope": "read write"}}`:                                               {Scopes: "read write"},
		server + `"scopes": ["read", "write"]}`:                                                    {Scopes: "read write"},
		server + `"oauth": {"scopes": ["read"], "redirectUri": "http://localhost:7777/back"}}`: {
			Scopes: "read", RedirectURL: "http://localhost:7777/back",
		},
	} {
		assert.Equal(t, wanted, paste(t, text).Entry.OAuth, text)
	}
	elsewhere := paste(t, server+`"oauth": {"redirectUri": "https://app.example/back"}}`)
	assert.Zero(t, elsewhere.Entry.OAuth)
	assert.Len(t, elsewhere.Notes, 1)
}

func TestAClientsPrivateKeyIsASecret(t *testing.T) {
	const key = "-----BEGIN PRIVATE KEY-----\nbm90IGEga2V5/+\n-----END PRIVATE KEY-----\n"
	entry, secrets := importer.ExtractSecrets(store.Entry{URL: "https://chat.example/mcp", OAuth: store.OAuth{PrivateKey: key}})
	assert.Equal(t, "${secret:CLIENT_PRIVATE_KEY}", entry.OAuth.PrivateKey)
	assert.Equal(t, map[string]string{"CLIENT_PRIVATE_KEY": key}, secrets)
}
