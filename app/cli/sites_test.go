package cli_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"assent/mcphost/sandbox"
)

func TestSitesAreGivenAndChangedOnTheCommandLine(t *testing.T) {
	if !sandbox.HoldsToSites("") {
		t.Skip("this computer cannot hold a server to sites")
	}
	p := newProfile(t)
	p.Accept("mail", mailServer(t), "--folders", "--site", "Mail.Example:993")
	listed := p.Run("servers", "sites", "mail", "--allow", "127.0.0.1:5432", "--refuse", "mail.example:993")
	assert.Regexp(t, `localhost:5432 +allowed, local\nmail.example:993 +refused`, listed)
	assert.Contains(t, p.Run("servers", "review", "mail"), "It can reach localhost:5432, and asks")
	assert.Contains(t, p.Run("servers", "review", "mail", "--site", "mail.example:993"), "You have refused it mail.example:993.")
	assert.Contains(t, p.Run("servers", "review", "mail", "--any-site"), "could send your files elsewhere")

	assert.Contains(t, p.Exits(2, "servers", "review", "mail", "--site", "two words"), "is not a site")
	assert.Contains(t, p.Exits(2, "servers", "add", "other", "--no-network", "--any-site", "--", "true"), "do not go with --no-network")
}
