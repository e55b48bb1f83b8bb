package roster

import (
	"assent/mcphost/skills"
	"assent/store"
)

// Skills returns the profile's library of skills.
func (r *Roster) Skills() *skills.Library { return r.builtIn.Skills }

// CheckSkills withholds those of a workspace's skills and AGENTS.md files that have changed on this computer,
// and returns the setup that follows.
func (r *Roster) CheckSkills(workspace string) (*Setup, error) {
	setup, err := r.Sync(workspace)
	if err != nil {
		return nil, err
	}
	if err := r.Skills().Check(setup.Config); err != nil {
		return nil, err
	}
	return r.Sync(workspace)
}

// WhyNotUsed says why the model does not get a pinned skill or AGENTS.md, or is empty if it does.
func (s *Setup) WhyNotUsed(skill store.Skill) string {
	if m := s.ByID(skill.ServerID); skill.ServerID != "" && (m == nil || !m.Active()) {
		return "Its server is switched off, or must be reviewed."
	}
	return skill.Withheld
}
