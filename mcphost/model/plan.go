package model

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"

	"assent/mcphost/model/chatgpt"
	"assent/policy/problem"
	"assent/store"
)

// A ChatGPT plan pays for Responses requests that carry a sign-in's token in place of a key. They may
// not cap their reply, and their tools must be in a namespace.

// ChatGPT is the provider of a model that a ChatGPT plan pays for.
const ChatGPT = "chatgpt"

const (
	namespaceMember = `"namespace":"assent"`
	namespaceStart  = `{"type":"namespace","name":"assent","description":"The tools that the user has connected.","tools":[`

	planLimit = "subscription_sharing_usage_limit_exceeded"
)

// SignIns gives the tokens of the models that use a sign-in.
type SignIns interface {
	// Token returns one that is fresh, and is not the one that was rejected. Its errors are problems.
	Token(ctx context.Context, m store.Model, rejected string) (string, error)
}

// Option adds to a client what a model's settings do not hold.
type Option func(*Client)

// WithSignIns lets a client use a ChatGPT plan.
func WithSignIns(s SignIns) Option { return func(c *Client) { c.signIns = s } }

// sendSignedIn renews a rejected token once. Only the renewal can tell whether the sign-in has ended.
func (c *Client) sendSignedIn(ctx context.Context, method, path string, body net.Buffers) (*http.Response, error) {
	if c.signIns == nil {
		return nil, problem.New("Choose another model.", "A ChatGPT plan cannot be used here.")
	}
	for rejected := ""; ; {
		token, err := c.signIns.Token(ctx, c.model, rejected)
		if _, offline := errors.AsType[*net.OpError](err); offline {
			return nil, problem.New("Check your connection, then try again. You are still signed in.",
				"%w OpenAI to renew the ChatGPT sign-in.", ErrUnreachable)
		} else if err != nil {
			return nil, problem.Of(err)
		}
		c.learned.token.Store(&token)
		res, err := c.sendWith(ctx, token, method, path, body)
		if r, ok := errors.AsType[*refusal](err); !ok || r.status != http.StatusUnauthorized || rejected != "" {
			return res, err
		}
		rejected = token
	}
}

// explainPlan words the refusals that are particular to a plan. It returns nil for any other.
func (c *Client) explainPlan(r *refusal, said string) *problem.Problem {
	if id := cmp.Or(r.header.Get("X-Request-Id"), r.header.Get("X-Oai-Request-Id")); id != "" {
		said += fmt.Sprintf(" (Status %d, request %s.)", r.status, c.displayable(id))
	}
	switch {
	case r.mentions(planLimit):
		limit := problem.New("Review your plan's limit, and the one for Assent, at "+chatgpt.UsageURL+".", "ChatGPT usage limit reached.")
		limit.Kind = problem.UsageLimit
		return limit
	case r.mentions("subscription_sharing_user_not_eligible"):
		return problem.New("It needs a Plus or Pro plan whose workspace allows that. Otherwise use a model with an API key.",
			"This ChatGPT account cannot use its plan in other apps.%s", said)
	case r.status == http.StatusUnauthorized:
		return problem.New("Check which account the model uses in Settings. If this goes on, sign out and in again.",
			"OpenAI did not accept the ChatGPT sign-in.%s", said)
	case r.status == http.StatusForbidden:
		return problem.New("It may not be offered in your region or workspace. A model with an API key may work.",
			"OpenAI does not allow this use of the ChatGPT plan.%s", said)
	case r.busy():
		return problem.New("Wait a little and try again. You are still signed in.", "ChatGPT plans cannot be used just now.%s", said)
	}
	return nil
}

// listPlan returns the models that the account's plan offers, in OpenAI's order.
func (c *Client) listPlan(ctx context.Context) ([]Listed, error) {
	var page struct {
		Models []struct {
			Slug       string `json:"slug"`
			Name       string `json:"display_name"`
			Visibility string `json:"visibility"`
			Context    any    `json:"context_window"`
		} `json:"models"`
	}
	if err := c.fetch(ctx, http.MethodGet, "models", nil, &page); err != nil {
		return nil, err
	} else if page.Models == nil {
		return nil, errNotModel
	}
	models := []Listed{}
	for _, m := range page.Models {
		if m.Visibility == "list" && m.Slug != "" {
			models = append(models, Listed{ID: m.Slug, Name: m.Name, Context: contextSize(m.Context)})
		}
	}
	return models, nil
}
