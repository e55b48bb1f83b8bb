package app

import (
	"context"
	"slices"
	"time"

	"assent/mcphost/roster"
	"assent/mcphost/skills"
	"assent/policy/problem"
	"assent/store"
)

// SkillsAPI manages a workspace's skills, and its roots' AGENTS.md files.
type SkillsAPI interface {
	// Skills lists them, after looking whether those on this computer have changed.
	Skills() ([]Skill, error)
	// FindSkills lists those in a folder, or given none, those that other apps keep.
	FindSkills(ctx context.Context, folder string) ([]skills.Found, error)
	// ServerSkills starts a server, and lists its skills.
	ServerSkills(ctx context.Context, server string) ([]skills.Found, error)
	// ReviewSkill shows what would be pinned. The source is a folder, a root's AGENTS.md, or with a server a URI.
	ReviewSkill(ctx context.Context, server string, source string) (skills.Review, error)
	// AcceptSkill pins what the review with that source and fingerprint showed.
	AcceptSkill(source string, fingerprint string) error
	// RemoveSkill removes a skill. Given the path of an AGENTS.md, it stops using that and offering it.
	RemoveSkill(name string) error
}

type skillService struct{ scope }

// SkillState says whether the model gets a skill or an AGENTS.md.
type SkillState string

// The states. Only an AGENTS.md can be offered or declined.
const (
	SkillReady    SkillState = "ready"
	SkillWithheld SkillState = "withheld"
	SkillOffered  SkillState = "offered"
	SkillDeclined SkillState = "declined"
)

// Skill is a skill or an AGENTS.md, as it is listed.
type Skill struct {
	// Name is, for an AGENTS.md, its path.
	Name        string `json:"name"`
	Description string `json:"description,omitempty"`
	Source      string `json:"source"`
	Server      string `json:"server,omitempty"`
	// Root is set for an AGENTS.md.
	Root  string     `json:"root,omitempty"`
	State SkillState `json:"state"`
	// Gone says that its folder has been deleted or moved.
	Gone bool `json:"gone,omitzero"`
	// Why explains the state, where there is something to say.
	Why         string    `json:"why,omitempty"`
	Fingerprint string    `json:"fingerprint,omitempty"`
	Reviewed    time.Time `json:"reviewed,omitzero"`
}

// SkillsOverview is what the sidebar and the notices show of skills.
type SkillsOverview struct {
	// Withheld counts those that were found changed.
	Withheld int `json:"withheld"`
	// Offered has the path of each AGENTS.md that the user has neither accepted nor declined.
	Offered []string `json:"offered"`
	// Servers names those that may have skills.
	Servers []string `json:"servers"`
}

func (s scope) skillsOverview(setup *roster.Setup) (o SkillsOverview) {
	for _, skill := range setup.Skills {
		if skill.Withheld != "" {
			o.Withheld++
		}
	}
	for _, agents := range s.roster.Skills().Unpinned(setup.Config) {
		if !agents.Declined {
			o.Offered = append(o.Offered, agents.Source)
		}
	}
	for _, m := range setup.Members {
		if m.Active() && slices.Contains(m.Listing.Capabilities, "extensions") && slices.Contains(m.Listing.Capabilities, "resources") {
			o.Servers = append(o.Servers, m.Name)
		}
	}
	return o
}

// Skills implements [SkillsAPI].
func (s skillService) Skills() ([]Skill, error) {
	setup, err := s.roster.CheckSkills(s.workspace)
	if err != nil {
		return nil, err
	}
	rows := []Skill{}
	for _, skill := range listedSkills(s.roster, setup) {
		row := Skill{
			Name: skill.Name, Description: skill.Description, Source: skill.Source, Root: skill.Root,
			State: SkillReady, Why: setup.WhyNotUsed(skill), Fingerprint: skill.Fingerprint, Reviewed: skill.Reviewed,
		}
		if m := setup.ByID(skill.ServerID); m != nil {
			row.Server = m.Name
		}
		switch {
		case skill.Declined:
			row.State = SkillDeclined
		case skill.Fingerprint == "":
			row.State = SkillOffered
		case row.Why != "":
			row.State = SkillWithheld
		case skills.Gone(skill):
			row.Gone, row.Why = true, skills.GoneSentence
		}
		rows = append(rows, row)
	}
	return rows, nil
}

// listedSkills returns all that is pinned, and then each AGENTS.md that could be.
func listedSkills(servers *roster.Roster, setup *roster.Setup) []store.Skill {
	pinned := slices.DeleteFunc(slices.Clone(setup.Skills), func(skill store.Skill) bool { return skill.Fingerprint == "" })
	return append(pinned, servers.Skills().Unpinned(setup.Config)...)
}

// FindSkills implements [SkillsAPI].
func (s skillService) FindSkills(ctx context.Context, folder string) ([]skills.Found, error) {
	setup, err := s.syncSetup()
	if err != nil {
		return nil, err
	} else if folder == "" {
		return s.roster.Skills().Find(ctx, setup.Config), nil
	}
	return s.roster.Skills().FindIn(ctx, setup.Config, folder)
}

func (s scope) skillServer(name string) (*roster.Setup, skills.Provider, error) {
	setup, m, err := s.member(name)
	if err != nil {
		return nil, skills.Provider{}, err
	}
	server, err := s.gate.Skills(setup, m)
	return setup, server, err
}

// ServerSkills implements [SkillsAPI].
func (s skillService) ServerSkills(ctx context.Context, name string) ([]skills.Found, error) {
	setup, server, err := s.skillServer(name)
	if err != nil {
		return nil, err
	}
	return s.roster.Skills().FindOn(ctx, setup.Config, server)
}

// ReviewSkill implements [SkillsAPI].
func (s skillService) ReviewSkill(ctx context.Context, name, source string) (skills.Review, error) {
	review, err := s.reviewSource(ctx, name, source)
	for i, f := range review.Files {
		if f.Change != skills.Removed && s.mask(f.Text) != f.Text {
			review.Files[i].Warnings = append(f.Warnings,
				"It seems to hold a password or a key. The model reads that masked, but Assent's copy and its backups keep it.")
		}
	}
	return review, err
}

func (s skillService) reviewSource(ctx context.Context, name, source string) (skills.Review, error) {
	if name == "" {
		setup, err := s.syncSetup()
		if err != nil {
			return skills.Review{}, err
		}
		return s.roster.Skills().Review(ctx, setup.Config, source)
	}
	setup, server, err := s.skillServer(name)
	if err != nil {
		return skills.Review{}, err
	}
	record := store.Record{
		Kind: store.KindReview, Workspace: s.workspace, ServerID: server.ID, Server: server.Name,
		Summary: s.mask("You asked " + server.Name + " for the skill " + source + ", to review it."),
	}
	if _, err := s.store.Append(record, nil); err != nil {
		return skills.Review{}, err
	}
	return s.roster.Skills().ReviewOn(ctx, setup.Config, server, source)
}

// AcceptSkill implements [SkillsAPI].
func (s skillService) AcceptSkill(source, fingerprint string) error {
	return s.applyConfig(s.roster.Skills().Accept(s.workspace, source, fingerprint))
}

// RemoveSkill implements [SkillsAPI].
func (s skillService) RemoveSkill(name string) error {
	setup, err := s.syncSetup()
	if err != nil {
		return err
	}
	for _, skill := range listedSkills(s.roster, setup) {
		if skill.Name == name {
			return s.applyConfig(s.roster.Skills().Remove(skill))
		}
	}
	return problem.New("Check the name in the list of skills.", "There is no skill %q.%.0w", name, store.ErrNotFound)
}
