package server

import (
	"context"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"assent/mcphost/server/internal/wire"
	"assent/policy/problem"
	"assent/policy/rawjson"
)

func (s *session) servesSkills() bool {
	return member(member(s.about.Capabilities, "extensions"), "io.modelcontextprotocol/skills") != nil
}

// Skills lists the server's skills. One that does not declare the extension is not asked, and has none.
func (c *Conn) Skills(ctx context.Context) (entries []jsontext.Value, err error) {
	err = c.listing(ctx, func(ctx context.Context, s *session) (err error) {
		if s.servesSkills() {
			entries, err = s.pages(ctx, "skills/list", "skills")
		}
		return err
	})
	return entries, err
}

// Skill returns the entry of the skill whose SKILL.md has that URI.
func (c *Conn) Skill(ctx context.Context, uri string) (entry jsontext.Value, err error) {
	quoted, err := json.Marshal(uri)
	if err != nil {
		return nil, err
	}
	err = c.listing(ctx, func(ctx context.Context, s *session) error {
		if !s.servesSkills() {
			return problem.New("", "%s offers no skills.", c.config.Name)
		}
		result, _, err := s.peer.Call(ctx, wire.Request{Method: "skills/get", Params: s.params(rawjson.Object{}.With("uri", quoted))})
		entry = member(result, "skill")
		return err
	})
	return entry, err
}
