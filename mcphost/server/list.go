package server

import (
	"bytes"
	"context"
	"errors"
	"slices"
	"time"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/modelcontextprotocol/go-sdk/jsonrpc"

	"assent/mcphost/server/internal/wire"
	"assent/mcphost/views"
	"assent/policy/limits"
	"assent/policy/problem"
	"assent/policy/rawjson"
)

// About is what a server says of itself when a session begins.
type About struct {
	LastNegotiated
	Info, Capabilities jsontext.Value
	Instructions       string
}

// Inventory is all that a server offers for review. Each entry is as the server sent it, and may be malformed.
type Inventory struct {
	About
	Epoch                     uint64
	Tools, Prompts, Templates []jsontext.Value
	// Views are those that the tools name. They are read only in review.
	Views []views.Listed
	// Resources says that it has resources to read.
	Resources bool
	// AsksRoots says that it has asked for roots so far.
	AsksRoots bool

	listed time.Time
}

// List connects if need be, and asks the server for its inventory. Nothing is cached.
func (c *Conn) List(ctx context.Context) (inventory Inventory, err error) {
	err = c.listing(ctx, func(ctx context.Context, s *session) error {
		inventory = Inventory{About: s.about, Epoch: s.epoch, Resources: s.offers("resources")}
		var err error
		if inventory.Tools, err = s.tools(ctx); err != nil {
			return err
		}
		if inventory.Prompts, err = s.extras(ctx, "prompts", "prompts/list", "prompts"); err != nil {
			return err
		}
		inventory.Templates, err = s.extras(ctx, "resources", "resources/templates/list", "resourceTemplates")
		inventory.AsksRoots, inventory.listed = s.asksRoots.Load(), time.Now()
		return err
	})
	if err == nil && c.config.InReview {
		inventory.Views = c.listViews(ctx, inventory)
	}
	return inventory, err
}

// Resources lists the server's resources, up to the limit for a list.
func (c *Conn) Resources(ctx context.Context) (resources []jsontext.Value, err error) {
	err = c.listing(ctx, func(ctx context.Context, s *session) (err error) {
		resources, err = s.extras(ctx, "resources", "resources/list", "resources")
		return err
	})
	return resources, err
}

// listing runs list in a session. Listing has no effect, so if the session
// is lost meanwhile, it runs once more in a new one.
func (c *Conn) listing(ctx context.Context, list func(context.Context, *session) error) error {
	for again := true; ; again = false {
		s, err := c.session(ctx)
		if err != nil {
			return err
		}
		if s.account != nil {
			s.account.Reload() // Another process may have signed out.
		}
		limited, cancel := context.WithTimeoutCause(ctx, c.startTime(), errSlowStart)
		err = list(limited, s)
		cancel()
		switch {
		case err == nil:
			s.hasListed.Store(true)
			return nil
		case errors.Is(err, errSlowStart):
			err = problem.New(seeLog, "%s %w: it had %v to list what it offers.", c.config.Name, ErrTimeout, c.startTime())
			s.peer.Retire(err)
			// One that used to answer is wedged, as when it closes its output behind a wrapper.
			if !again || !s.hasListed.Load() {
				return err
			}
		case !again || s.live() || ctx.Err() != nil || isPermanent(err):
			return s.explain(err)
		}
	}
}

var errTooMany = errors.New("more than Assent takes")

func (s *session) tools(ctx context.Context) ([]jsontext.Value, error) {
	tools, err := s.pages(ctx, "tools/list", "tools")
	if _, refused := errors.AsType[*RPCError](err); refused && !s.offers("tools") && s.live() {
		return nil, nil // It was asked because some servers have tools and do not declare them.
	}
	if errors.Is(err, errTooMany) {
		return nil, problem.New("Set the server up to offer fewer.", "%s offers over %d tools or %d MiB of them, which is %w.",
			s.conn.config.Name, limits.ToolsPerServer, limits.MessageBytes>>20, err)
	}
	if !s.mirrorsHeaders() {
		return tools, err
	}
	return slices.DeleteFunc(tools, func(tool jsontext.Value) bool {
		_, err := mirroredArguments(tool)
		if err != nil {
			s.conn.log.note("The tool " + string(member(tool, "name")) + " is left out: " + err.Error() + ".")
		}
		return err != nil
	}), err
}

// extras lists what is not a tool. A list that the server gets wrong costs only that list.
func (s *session) extras(ctx context.Context, capability, method, field string) ([]jsontext.Value, error) {
	if !s.offers(capability) {
		return nil, nil
	}
	entries, err := s.pages(ctx, method, field)
	refusal, refused := errors.AsType[*RPCError](err)
	if !s.live() || !refused && !errors.Is(err, errTooMany) && !errors.Is(err, wire.ErrMalformed) && !errors.Is(err, wire.ErrTooLarge) {
		return entries, err
	}
	if !refused || refusal.Code != jsonrpc.CodeMethodNotFound {
		s.conn.log.note("The answer to " + method + " is incomplete: " + err.Error() + ".")
	}
	return entries, nil
}

// pages follows cursors until one is missing or repeats. Beside an error it returns what it has.
func (s *session) pages(ctx context.Context, method, field string) (all []jsontext.Value, err error) {
	var cursor []byte
	cursors, earlier := map[string]bool{}, map[string]bool{}
	for size := 0; ; {
		result, _, err := s.peer.Call(ctx, wire.Request{Method: method, Params: s.params(rawjson.Object{}.With("cursor", cursor))})
		// An empty cursor is a real one, but many servers mean the end by it. They then refuse it, or start again.
		doubtful := string(cursor) == `""`
		if _, refused := errors.AsType[*RPCError](err); refused && doubtful && s.live() {
			return all, nil
		} else if err != nil {
			return all, err
		}
		var page []jsontext.Value
		if page, cursor, err = readPage(result, field); err != nil {
			return all, err
		}
		if doubtful && len(page) > 0 && slices.ContainsFunc(all, func(entry jsontext.Value) bool { return sameName(entry, page[0]) }) {
			return all, nil
		}
		// A server that ignores the cursor sends a page again. Twins within a page are for review to judge.
		page = slices.DeleteFunc(page, func(entry jsontext.Value) bool { return earlier[string(entry)] })
		all, size = append(all, page...), size+len(result)
		if len(all) > limits.ToolsPerServer || len(cursors) > limits.ToolsPerServer || size > limits.MessageBytes {
			return all[:min(len(all), limits.ToolsPerServer)], errTooMany
		}
		if cursor == nil || cursors[string(cursor)] {
			return all, nil
		}
		cursors[string(cursor)] = true
		for _, entry := range page {
			earlier[string(entry)] = true
		}
	}
}

func sameName(a, b []byte) bool {
	return bytes.Equal(member(a, "name"), member(b, "name")) && bytes.Equal(member(a, "uri"), member(b, "uri"))
}

func readPage(result []byte, field string) (page []jsontext.Value, cursor []byte, err error) {
	var list []byte
	err = wire.Members(result, func(name string, value []byte) {
		if name == field {
			list = value
		} else if name == "nextCursor" && value[0] == '"' {
			cursor = value
		}
	})
	if err == nil {
		page, err = elements(list)
	}
	return page, cursor, err
}
