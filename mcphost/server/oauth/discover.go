package oauth

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/modelcontextprotocol/go-sdk/oauthex"

	"assent/mcphost/server/internal/wire"
	"assent/policy/problem"
	"assent/policy/rawjson"
)

// The SDK's discovery is not used, because it misses the metadata of an issuer that ends in a slash,
// and of a server whose resource is a prefix of its address.

const metadataBytes = 1 << 20

// service is where and for what a server's users sign in.
type service struct {
	oauthex.AuthServerMeta
	// resource is what tokens are issued for, and wanted are the scopes that the server asks for.
	resource string
	wanted   []string
	// guessed says that it has no metadata, so that its endpoints are the defaults of 2025-03-26.
	guessed bool
}

// challengeParameter returns a parameter of a refusal's WWW-Authenticate headers, or "".
func challengeParameter(challenges []string, name string) string {
	parsed, _ := oauthex.ParseWWWAuthenticate(challenges)
	for _, c := range parsed {
		if value := c.Params[name]; value != "" {
			return value
		}
	}
	return ""
}

// WantsScope reports whether the challenges of a 403 ask for a sign-in with more permissions.
func WantsScope(challenges []string) bool {
	return challengeParameter(challenges, "error") == "insufficient_scope"
}

// BeyondLimit returns the scopes that a refusal demands and the user's limit leaves out. Without a limit there are none.
func (a *Account) BeyondLimit(challenges []string) []string {
	limit := strings.Fields(a.settings.Scopes)
	return slices.DeleteFunc(strings.Fields(challengeParameter(challenges, "scope")), func(scope string) bool {
		return len(limit) == 0 || slices.Contains(limit, scope)
	})
}

func (a *Account) discover(ctx context.Context, challenges []string) (*service, error) {
	// The resource is named to the sign-in service, which has no business with a key in the address.
	address := *a.server
	address.User, address.RawQuery, address.Fragment = nil, "", ""
	s := &service{resource: address.String(), wanted: strings.Fields(challengeParameter(challenges, "scope"))}
	issuer := address.Scheme + "://" + address.Host
	described, foreign := a.findResource(ctx, &address, challengeParameter(challenges, "resource_metadata"))
	if described != nil {
		issuer, s.resource = described.AuthorizationServers[0], described.Resource
		if len(s.wanted) == 0 {
			s.wanted = described.ScopesSupported
		}
	}
	if err := a.describe(ctx, s, issuer); err != nil {
		return nil, err
	}
	if s.guessed && foreign != "" {
		return nil, problem.New("Check the server's address in its settings.",
			"The server's sign-in is meant for another address, %.200q.", foreign)
	}
	return s, nil
}

// findResource returns the server's own metadata, or else the resource of any that is about something else.
func (a *Account) findResource(ctx context.Context, server *url.URL, named string) (_ *oauthex.ProtectedResourceMetadata, foreign string) {
	root := server.Scheme + "://" + server.Host + "/.well-known/oauth-protected-resource"
	path := server.EscapedPath()
	for _, address := range slices.Compact([]string{named, root + path, root + strings.TrimSuffix(path, "/"), root}) {
		var found oauthex.ProtectedResourceMetadata
		if address == "" {
			continue
		} else if ok, _ := a.fetch(ctx, address, &found); !ok || len(found.AuthorizationServers) == 0 {
			continue
		}
		if covers(found.Resource, server) {
			return &found, ""
		}
		foreign = found.Resource
	}
	return nil, foreign
}

// covers reports whether a resource is the server's address, or a folder of the same site that holds it.
func covers(resource string, server *url.URL) bool {
	address, err := url.Parse(resource)
	return err == nil && wire.SameOrigin(address, server) && strings.HasPrefix(server.Path+"/", strings.TrimSuffix(address.Path, "/")+"/")
}

// describe fills in the issuer's metadata.
func (a *Account) describe(ctx context.Context, s *service, issuer string) (failure error) {
	issuer = strings.TrimSuffix(issuer, "/")
	address, err := url.Parse(issuer)
	if err != nil {
		return err
	}
	known, path := address.Scheme+"://"+address.Host+"/.well-known/", address.EscapedPath()
	for _, place := range slices.Compact([]string{
		known + "oauth-authorization-server" + path, known + "openid-configuration" + path, issuer + "/.well-known/openid-configuration",
	}) {
		var found oauthex.AuthServerMeta
		if ok, err := a.fetch(ctx, place, &found); !ok {
			failure = cmp.Or(failure, err)
			continue
		}
		if strings.TrimSuffix(found.Issuer, "/") != issuer {
			return problem.New("Tell the server's author.", "The sign-in service at %.200q says that it is %.200q.", issuer, found.Issuer)
		}
		s.AuthServerMeta = found
		return nil
	}
	s.guessed, s.AuthServerMeta = true, oauthex.AuthServerMeta{
		Issuer: issuer, AuthorizationEndpoint: issuer + "/authorize", TokenEndpoint: issuer + "/token",
		RegistrationEndpoint: issuer + "/register",
	}
	return failure
}

// fetch reads a JSON document. One that is plainly not there is no error.
func (a *Account) fetch(ctx context.Context, address string, document any) (found bool, err error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err != nil {
		return false, err
	}
	request.Header.Set("Accept", "application/json")
	response, err := a.client.Do(request)
	if err != nil {
		return false, err
	}
	defer response.Body.Close()
	switch {
	case response.StatusCode/100 == 4:
		return false, nil
	case response.StatusCode != http.StatusOK:
		return false, fmt.Errorf("%s answered %s", request.URL.Host, response.Status)
	case json.UnmarshalRead(io.LimitReader(response.Body, metadataBytes), document, rawjson.Lenient()) != nil:
		return false, fmt.Errorf("what %s says of its sign-in cannot be read", request.URL.Host)
	}
	return true, nil
}
