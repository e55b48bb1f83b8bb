package store

import (
	"slices"
	"time"

	"assent/policy/limits"
	"assent/policy/problem"
)

// Skill is the pin of a skill, or of a root's AGENTS.md. Its JSON is its stored form.
type Skill struct {
	ID        string `json:"id"`
	Workspace string `json:"workspace"`
	// Name is unique in its workspace. That of an AGENTS.md is its path.
	Name        string `json:"name"`
	Description string `json:"description,omitempty"`
	// Source is a folder, the path of an AGENTS.md, or with ServerID the URI of a SKILL.md.
	Source   string `json:"source"`
	ServerID string `json:"serverId,omitempty"`
	// Root and Text are set only for an AGENTS.md: the root that holds it, and what it says.
	Root string `json:"root,omitempty"`
	Text string `json:"text,omitempty"`
	// Fingerprint stands for the pinned files. It is empty for an AGENTS.md that was only offered.
	Fingerprint string `json:"fingerprint,omitempty"`
	// Stamp stands for the source's sizes and times when it was pinned, so that an untouched one need not be read.
	Stamp    string    `json:"stamp,omitempty"`
	Reviewed time.Time `json:"reviewed,omitzero"`
	// Withheld, unless it is empty, says why the model does not get it.
	Withheld string `json:"withheld,omitempty"`
	// Declined says that the user does not want this AGENTS.md, and is not asked again.
	Declined bool `json:"declined,omitzero"`
}

// SkillFile is one pinned file.
type SkillFile struct {
	// Path is relative to the skill's folder, with slashes.
	Path       string
	Executable bool
	Content    []byte
}

func (t *tx) skills(workspace string) []Skill {
	return collect(t.query(`SELECT document FROM skills WHERE workspace = ? ORDER BY document ->> 'name'`, workspace), asDocument[Skill])
}

// PinSkill stores a skill with its files, in place of any that has its id.
func (s *Store) PinSkill(skill Skill, files []SkillFile, r Record) error {
	return s.configure(skill.Workspace, r, func(t *tx) {
		t.workspace(skill.Workspace)
		t.exec(`DELETE FROM skills WHERE id = ?`, skill.ID)
		others := slices.DeleteFunc(t.skills(skill.Workspace), func(other Skill) bool { return other.Root != "" })
		if i := slices.IndexFunc(others, func(other Skill) bool { return other.Name == skill.Name }); i >= 0 {
			t.fail(refusal(ErrExists, "Remove that one first.",
				"There is already a skill named %q, from %s.", skill.Name, others[i].Source))
		} else if skill.Root == "" && len(others) >= limits.Skills {
			t.fail(problem.New("Remove one, or use another workspace.", "A workspace can have at most %d skills.", limits.Skills))
		}
		t.exec(`INSERT INTO skills VALUES (?, ?, nullif(?, ''), ?)`, skill.ID, skill.Workspace, skill.ServerID, t.encode(skill))
		for _, f := range files {
			t.exec(`INSERT INTO skill_files VALUES (?, ?, ?, coalesce(?, x''))`, skill.ID, f.Path, f.Executable, f.Content)
		}
	})
}

// OfferSkill stores an AGENTS.md that is not pinned. It reports whether this call was the first to, in any process.
func (s *Store) OfferSkill(skill Skill) (first bool, err error) {
	err = s.write(func(t *tx) {
		if first = t.exec(`INSERT OR IGNORE INTO skills VALUES (?, ?, NULL, ?)`, skill.ID, skill.Workspace, t.encode(skill)) > 0; first {
			t.bump()
		}
	})
	return first && err == nil, err
}

// WithholdSkill sets why a skill is withheld, or with "" that it is not. It does nothing, and reports that,
// if that is so already or the skill has been pinned anew or removed.
func (s *Store) WithholdSkill(skill Skill, why string, r Record) (changed bool, err error) {
	err = s.writeHistory(func(t *tx, k *keys) {
		var stored Skill
		found := t.query(`SELECT document FROM skills WHERE id = ?`, skill.ID).one(document{&stored})
		if changed = found && stored.Fingerprint == skill.Fingerprint && stored.Withheld != why; changed {
			stored.Withheld = why
			t.exec(`UPDATE skills SET document = ? WHERE id = ?`, t.encode(stored), skill.ID)
			t.configured(k, skill.Workspace, r)
		}
	})
	return changed && err == nil, err
}

// RemoveSkill removes a skill and its files.
func (s *Store) RemoveSkill(skill Skill, r Record) error {
	return s.configure(skill.Workspace, r, func(t *tx) {
		if t.exec(`DELETE FROM skills WHERE id = ?`, skill.ID) == 0 {
			t.fail(notFound("skill", skill.Name))
		}
	})
}

// SkillFiles returns the files of that very pin, by path. It fails with [ErrNotFound] once the pin has been replaced.
func (s *Store) SkillFiles(skill Skill) ([]SkillFile, error) {
	return peeked(s, func(t *tx) []SkillFile {
		files := collect(t.query(`SELECT path, executable, content FROM skill_files JOIN skills ON id = skill
			WHERE id = ? AND document ->> 'fingerprint' = ? ORDER BY path`, skill.ID, skill.Fingerprint),
			func(f *SkillFile) []any { return []any{&f.Path, &f.Executable, &f.Content} })
		if len(files) == 0 {
			t.fail(notFound("skill", skill.Name))
		}
		return files
	})
}
