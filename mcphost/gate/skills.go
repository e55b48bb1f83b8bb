package gate

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/modelcontextprotocol/go-sdk/jsonrpc"

	"assent/mcphost/catalog"
	"assent/mcphost/roster"
	"assent/mcphost/server"
	"assent/mcphost/skills"
	"assent/policy"
	"assent/policy/problem"
	"assent/store"
)

// Skills returns the way to a server's skills. They are resources, so they can be had only where those may be read.
// Only the user and the pins choose what is asked for, and no model sees an answer before it has been reviewed.
func (g *Gate) Skills(setup *roster.Setup, m *roster.Member) (skills.Provider, error) {
	item, err := (&Config{Setup: setup}).usable(m, catalog.Key{Kind: catalog.KindResources, Name: catalog.ResourcesName})
	if errors.Is(err, errNoSuchItem) {
		return skills.Provider{}, problem.New("", "%s offers no skills.", m.Name)
	} else if err != nil {
		return skills.Provider{}, err
	}
	request := m.Request(item)
	request.Now = time.Now()
	if decision := policy.Decide(request, setup.RuleSet); decision.Verdict == policy.Block {
		return skills.Provider{}, problem.New("", "%s", decision.Reason)
	}
	use := func(ctx context.Context, ask func(conn *server.Conn, epoch uint64) error) error {
		checked, err := g.roster.Open(ctx, m, 0)
		if err == nil {
			err = checked.Use(ask)
		}
		if refusal, ok := errors.AsType[*server.RPCError](err); ok && refusal.Code == jsonrpc.CodeInvalidParams {
			return problem.New("", "%s %w.", m.Name, skills.ErrNotServed)
		} else if err != nil && ctx.Err() == nil {
			return problem.New(problem.Of(err).Remedy, "%s", g.roster.Mask(m.Workspace, problem.Of(err).Cause))
		}
		return err
	}
	return skills.Provider{
		ID: m.ID, Name: m.Name,
		List: func(ctx context.Context) (entries []jsontext.Value, err error) {
			err = use(ctx, func(conn *server.Conn, _ uint64) error {
				entries, err = conn.Skills(ctx)
				return err
			})
			return entries, err
		},
		Get: func(ctx context.Context, uri string) (entry []byte, err error) {
			err = use(ctx, func(conn *server.Conn, _ uint64) (err error) {
				entry, err = conn.Skill(ctx, uri)
				return err
			})
			return entry, err
		},
		Read: func(ctx context.Context, uri string) (result []byte, err error) {
			err = use(ctx, func(conn *server.Conn, epoch uint64) (err error) {
				result, _, err = conn.ReadResource(ctx, server.Request{Name: uri, Epoch: epoch})
				return err
			})
			return result, err
		},
	}, nil
}

// UsableSkills returns the skills and AGENTS.md files that the conversation's model and commands get.
func (c *Config) UsableSkills() []store.Skill {
	return slices.DeleteFunc(slices.Clone(c.Skills), func(skill store.Skill) bool {
		return skill.Fingerprint == "" || c.WhyNotUsed(skill) != "" || c.WhyUnavailable(skill) != ""
	})
}

// WhyUnavailable says why this conversation does not get a skill that others may, or is empty.
func (c *Config) WhyUnavailable(skill store.Skill) string {
	if skill.ServerID != "" {
		if slices.Contains(c.off, skill.ServerID) {
			return "The server of that skill is switched off in this conversation."
		}
		return ""
	}
	for _, folder := range c.ownUnreadable {
		if policy.Covers(folder, skill.Source) || policy.Covers(skill.Source, folder) {
			return "A rule blocks reading the folder of that skill in this run."
		}
	}
	return ""
}
