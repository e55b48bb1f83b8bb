package app

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/go-json-experiment/json"

	"assent/mcphost/gate"
	"assent/mcphost/hosttool"
	"assent/mcphost/inbox"
	"assent/mcphost/roster"
	"assent/mcphost/skills"
	"assent/policy"
	"assent/policy/limits"
	"assent/policy/problem"
	"assent/store"
)

// skillServerWait bounds how long reading a skill waits to hear from its server whether it has changed.
const skillServerWait = 10 * time.Second

type skillReading struct {
	Name string `json:"name"`
	File string `json:"file"`
}

func (s *Service) readSkillTool() hosttool.Tool {
	return hosttool.Tool{
		Name: skills.ReadTool, Class: policy.ReadOnly, ForUse: true, Description: "Read a skill's instructions, or one of its other files.",
		Schema: `{"type":"object","properties":{"name":{"type":"string"},"file":{"type":"string"}},` +
			`"required":["name"],"additionalProperties":false}`,
		Enabled: func(config store.Config) bool {
			return slices.ContainsFunc(config.Skills, func(skill store.Skill) bool { return skill.Root == "" })
		},
		Describe: func(call hosttool.Call) (hosttool.Shown, error) {
			var args skillReading
			err := json.Unmarshal(call.Arguments, &args)
			mask := func(text string) string { return limits.Clip(s.roster.Mask(call.Workspace, text), 200) }
			if args.File != "" {
				return hosttool.Shown{Sentence: fmt.Sprintf("Read %q of the skill %q.", mask(args.File), mask(args.Name))}, err
			}
			return hosttool.Shown{Sentence: fmt.Sprintf("Read the skill %q.", mask(args.Name))}, err
		},
		Run: func(ctx context.Context, call hosttool.Call) (string, error) {
			var args skillReading
			if err := json.Unmarshal(call.Arguments, &args); err != nil {
				return "", err
			}
			in := scope{s, call.Workspace}
			text, err := in.readSkill(ctx, call.Conversation, args)
			if err != nil {
				return "", problem.Masked(err, in.mask)
			}
			return text, nil
		},
	}
}

// readSkill reads a skill for the model. It checks the skill's source first, so that one that changed in the middle of a turn
// is withheld too.
func (s scope) readSkill(ctx context.Context, conversation string, args skillReading) (string, error) {
	setup, skill, err := s.skillNamed(args.Name)
	if err != nil {
		return "", err
	}
	config, err := s.gate.Begin(gate.Scope{Workspace: s.workspace, Caller: inbox.Caller{Conversation: conversation}}).SyncConfig()
	if err != nil {
		return "", err
	} else if why := config.WhyUnavailable(skill); why != "" {
		return "", problem.New("Do without it.", "%s", why)
	}
	if err := s.checkSkill(ctx, setup, skill); err != nil {
		return "", err
	}
	if setup, skill, err = s.skillNamed(args.Name); err != nil {
		return "", err
	} else if why := setup.WhyNotUsed(skill); why != "" {
		return "", problem.New("Tell the user, who can review it under Skills.", "The skill %s is withheld.", skill.Name)
	}
	return s.roster.Skills().Read(ctx, skill, args.File, len(setup.Roots) > 0)
}

func (s scope) skillNamed(name string) (*roster.Setup, store.Skill, error) {
	setup, err := s.syncSetup()
	if err != nil {
		return nil, store.Skill{}, err
	}
	for _, skill := range setup.Skills {
		if skill.Name == name && skill.Root == "" {
			return setup, skill, nil
		}
	}
	return nil, store.Skill{}, problem.New("Use a name from the list of skills.", "There is no skill %.200q.", name)
}

func (s scope) checkSkill(ctx context.Context, setup *roster.Setup, skill store.Skill) error {
	m := setup.ByID(skill.ServerID)
	if m == nil {
		return s.roster.Skills().CheckOne(setup.Config, skill)
	}
	server, err := s.gate.Skills(setup, m)
	if err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, skillServerWait)
	defer cancel()
	return s.roster.Skills().CheckOn(ctx, server, skill)
}
