package conformance

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"os"
	"slices"
	"strings"

	"assent/app"
	"assent/mcphost/catalog"
	"assent/mcphost/inbox"
	"assent/mcphost/result"
	"assent/mcphost/server"
	"assent/policy"
	"assent/store"
)

const (
	name = "suite"
	// patience is how many times the user signs in before giving up.
	patience = 3
	// metadataURL is the client ID that the suite expects of a client with a metadata document. Nobody fetches it.
	metadataURL = "https://conformance-test.local/client-metadata.json"
)

// scenario is what the suite tells a client besides the address.
type scenario struct {
	ClientID     string `json:"client_id"`
	ClientSecret string `json:"client_secret"`
	PrivateKey   string `json:"private_key_pem"`
	ToolCalls    []struct {
		Name      string
		Arguments map[string]any
	}
}

// user does what a person would at the window, and knows nothing of the protocol.
type user struct {
	*app.Workspace
	signIns int
}

// visit adds the server at an address to a new profile, accepts it, and uses all that it offers.
func visit(ctx context.Context, address string) (err error) {
	var told scenario
	if err := json.Unmarshal([]byte(cmp.Or(os.Getenv("MCP_CONFORMANCE_CONTEXT"), "{}")), &told); err != nil {
		return err
	}
	dir, err := os.MkdirTemp("", "profile")
	if err != nil {
		return err
	}
	u := new(user)
	service, err := app.Open(app.Options{Dir: dir, OnEvent: u.agree, OpenURL: browse})
	if err != nil {
		return err
	}
	u.Workspace = service.In(store.DefaultWorkspace)
	defer func() { err = errors.Join(err, u.Close(), os.RemoveAll(dir)) }()
	client := store.OAuth{ClientID: told.ClientID, ClientSecret: told.ClientSecret, MetadataURL: metadataURL}
	if strings.Contains(os.Getenv("MCP_CONFORMANCE_SCENARIO"), "client-credentials") {
		client.ClientCredentials, client.PrivateKey = true, told.PrivateKey
	}
	if err := u.AddServer(name, store.Entry{URL: address, OAuth: client}); err != nil {
		return err
	}
	err = u.signedIn(ctx, func() error {
		review, err := u.ReviewTools(ctx, name, store.Reach{})
		if err != nil {
			return err
		}
		return u.AcceptReview(name, review.Fingerprint, nil)
	})
	if err != nil {
		return err
	}
	return u.useAll(ctx, told)
}

func (u *user) useAll(ctx context.Context, told scenario) error {
	for _, call := range told.ToolCalls {
		// The suite gives null for a Boolean, which the gate refuses. A form leaves an empty field out.
		maps.DeleteFunc(call.Arguments, func(_ string, value any) bool { return value == nil })
		if err := u.call(ctx, call.Name, encode(call.Arguments)); err != nil {
			return err
		}
	}
	offered, err := u.ReviewedItems()
	for _, item := range offered {
		switch {
		case item.Server != name:
		case item.Name == "json_schema_echo": // It wants another tool's schema back, as the client keeps it.
			i := slices.IndexFunc(offered, func(o app.ReviewedItem) bool { return o.Name == "json_schema_2020_12_tool" })
			err = errors.Join(err, u.call(ctx, item.Name, `{"schema":`+offered[i].Schema+`}`))
		case item.Kind == catalog.KindTool && len(told.ToolCalls) == 0:
			err = errors.Join(err, u.call(ctx, item.Name, fillIn(item.Schema)))
		case item.Kind == catalog.KindPrompt:
			err = errors.Join(err, report(u.GetPrompt(ctx, name, item.Name, map[string]string{})))
		case item.Kind == catalog.KindResources:
			resources, unlisted := u.Resources(ctx, name)
			err = errors.Join(err, unlisted)
			for _, resource := range resources {
				err = errors.Join(err, report(u.ReadResource(ctx, name, resource.URI)))
			}
		}
	}
	return err
}

// call runs a tool, and again after signing in if the server's row offers that.
func (u *user) call(ctx context.Context, tool, arguments string) error {
	return u.signedIn(ctx, func() error {
		call, err := u.CallTool(ctx, name, tool, arguments)
		if err := report(call, err); err != nil || call.Status == policy.Succeeded {
			return err
		}
		overview, err := u.Overview()
		if err == nil && overview.Servers[1].NeedsSignIn {
			return server.ErrSignIn
		}
		return err
	})
}

func (u *user) signedIn(ctx context.Context, act func() error) error {
	for {
		if err := act(); !errors.Is(err, server.ErrSignIn) || u.signIns == patience {
			return err
		}
		u.signIns++
		if err := u.SignIn(ctx, name); err != nil {
			return err
		}
	}
}

// report leaves a call's end in the output that the suite keeps. Whether it was the right one, the suite judges.
func report(call result.Card, err error) error {
	fmt.Println(call.Tool, call.Status, call.Problem)
	return err
}

func (u *user) agree(e app.Event) {
	if q := e.Question; q != nil {
		go func() {
			if err := u.Answer(context.Background(), []inbox.Answer{{ID: q.ID, Choice: inbox.Approve, Content: fillIn(q.Schema)}}); err != nil {
				fmt.Println(err)
			}
		}()
	}
}

// fillIn gives a value to each field of a form that has no default.
func fillIn(schema string) string {
	var form struct {
		Properties map[string]struct{ Type, Default any }
	}
	_ = json.Unmarshal([]byte(schema), &form) // An approval has no form.
	values := map[string]any{}
	for field, property := range form.Properties {
		value, known := map[string]any{"string": "text", "number": 5, "integer": 5, "boolean": true}[fmt.Sprint(property.Type)]
		if known && property.Default == nil {
			values[field] = value
		}
	}
	return encode(values)
}

func encode(values map[string]any) string {
	text, _ := json.Marshal(values)
	return string(text)
}

// browse stands in for the browser. The suite's sign-in pages redirect at once.
func browse(address string) error {
	response, err := http.Get(address)
	if err != nil {
		return err
	}
	return response.Body.Close()
}
