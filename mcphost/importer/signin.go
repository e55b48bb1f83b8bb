package importer

import (
	"slices"
	"strings"

	"assent/mcphost/server/oauth"
)

// readSignIn carries over who the other app signs in as, where the browser returns to, and any limit on scopes.
func (d *draft) readSignIn() {
	from, to := d.server.object(d.server.first("oauth", "auth")), &d.Entry.OAuth
	to.Off = d.server.is("oauth", "false") || from.is("enabled", "false")
	to.ClientID = d.expand(from.text("clientId", "client_id", "CLIENT_ID"), nil)
	to.ClientSecret = d.expand(from.text("clientSecret", "client_secret", "CLIENT_SECRET"), nil)
	to.ClientCredentials = strings.EqualFold(from.text("grantType", "grant_type"), "client_credentials")

	holder := from
	if !from.has("scopes", "scope") {
		holder = d.server // Codex keeps them beside the address.
	}
	scopes := []string{holder.text("scopes", "scope")}
	if key := holder.first("scopes", "scope"); key != "" && scopes[0] == "" && holder[key] != "" {
		scopes = d.list(holder, key)
	}
	scopes = strings.Fields(strings.ReplaceAll(strings.Join(scopes, " "), ",", " "))
	to.Scopes = d.expand(strings.Join(slices.Compact(scopes), " "), nil)

	redirect := from.text("redirectUri", "redirect_uri", "redirectUrl", "callbackUrl", "callback_url")
	if port := from.text("callbackPort", "callback_port"); redirect == "" && port != "" {
		// The address is the one that the other app uses, since that is what is registered.
		redirect = "http://localhost:" + port + "/callback"
		if d.source.dialect == opencode {
			redirect = "http://127.0.0.1:" + port + "/mcp/oauth/callback"
		}
	}
	if _, err := oauth.ParseRedirect(redirect); err == nil {
		to.RedirectURL = redirect
	} else if redirect != "" {
		d.note("Its sign-in's redirect address is not a port on this computer, so it was not carried over.")
	}
}
