// Package skills keeps a workspace's standing knowledge: Agent Skills, its roots' AGENTS.md files, and its notes.
//
// A skill is read whole, shown, and pinned. From then on the model and its commands get only the pinned
// copy, and the source is looked at only to see whether it has changed, which withholds the skill.
// An AGENTS.md is pinned as a skill of one file.
package skills

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"assent/policy"
	"assent/policy/problem"
	"assent/store"
)

// Library works on the skills of a profile. It is safe for concurrent use, and does nothing until it is used.
type Library struct {
	store  *store.Store
	notice func(sentence string)

	mu sync.Mutex
	// seen has, by folder or file, the fingerprint that went with its last stamp.
	seen map[string]stamped
	// shown is what the latest review showed, and so all that can be pinned.
	shown *draft
}

type stamped struct{ stamp, fingerprint string }

// New returns a library that tells the user, through notice, of what is offered or withheld.
func New(st *store.Store, notice func(sentence string)) *Library {
	return &Library{store: st, notice: notice, seen: map[string]stamped{}}
}

// idOf makes a source the same skill each time that it is added, and the same URI on two servers two skills.
func idOf(workspace, serverID, source string) string {
	sum := sha256.Sum256(fmt.Appendf(nil, "%q %q %q", workspace, serverID, source))
	return fmt.Sprintf("%.16x", sum)
}

// PinOf returns what a workspace has stored of a source, or the zero skill.
func PinOf(config store.Config, serverID, source string) store.Skill {
	if i := slices.IndexFunc(config.Skills, func(s store.Skill) bool { return s.ServerID == serverID && s.Source == source }); i >= 0 {
		return config.Skills[i]
	}
	return store.Skill{}
}

// AgentsOf returns a root's AGENTS.md, not pinned.
func AgentsOf(workspace, root string) store.Skill {
	path := filepath.Join(root, AgentsFile)
	return store.Skill{ID: idOf(workspace, "", path), Workspace: workspace, Name: path, Source: path, Root: root}
}

// Title names a skill or an AGENTS.md within a sentence.
func Title(skill store.Skill) string {
	if skill.Root != "" {
		return fmt.Sprintf("the %s of %s", AgentsFile, skill.Root)
	}
	return "the skill " + skill.Name
}

// closedFolders returns the folders from which nothing is taken.
func (l *Library) closedFolders(config store.Config) []string {
	return append(policy.NewRuleSet(config.Workspace.ID, config.Rules).Unreadable("", time.Now()), l.store.Dir())
}

func surveyOf(skill store.Skill, closed []string) (*survey, error) {
	if skill.Root != "" {
		return surveyAgents(skill.Root, closed)
	}
	return surveySkill(skill.Source, closed)
}

// Unpinned returns each AGENTS.md that is there and is not pinned, whether or not it was declined.
func (l *Library) Unpinned(config store.Config) (found []store.Skill) {
	for _, root := range config.Roots {
		agents := AgentsOf(config.Workspace.ID, root.Path)
		pin := PinOf(config, "", agents.Source)
		if pin.Fingerprint != "" {
			continue
		}
		// One that is too large is offered too, so that its review says why it cannot be used.
		s, _ := surveyAgents(root.Path, nil)
		if s.bytes > 0 && checkOpen(filepath.Join(root.Path, s.files[0].real), l.closedFolders(config)) == nil {
			agents.Declined = pin.Declined
			found = append(found, agents)
		}
	}
	return found
}

// Check looks at a workspace's sources on this computer. It withholds what has changed, releases what is
// as it was reviewed again, and offers an AGENTS.md that is new. The caller then needs the configuration anew.
func (l *Library) Check(config store.Config) (err error) {
	l.tidy(config)
	for _, skill := range config.Skills {
		err = errors.Join(err, l.CheckOne(config, skill))
	}
	for _, agents := range l.Unpinned(config) {
		if PinOf(config, "", agents.Source).ID != "" {
			continue
		}
		first, failure := l.store.OfferSkill(agents)
		if err = errors.Join(err, failure); first {
			l.notice(fmt.Sprintf("%s has an %s, with instructions for assistants. It is not used unless you accept it under Skills.",
				agents.Root, AgentsFile))
		}
	}
	return err
}

// CheckOne is [Library.Check] for one skill. It leaves a server's skill as it is.
func (l *Library) CheckOne(config store.Config, skill store.Skill) error {
	if skill.ServerID != "" || skill.Fingerprint == "" {
		return nil
	}
	now := skill.Fingerprint
	s, err := surveyOf(skill, l.closedFolders(config))
	if err == nil && s.stamp() != skill.Stamp {
		now, err = l.fingerprintAt(skill.Source, s)
	}
	// A skill whose folder has been tidied away lives on as its copy. An AGENTS.md that was deleted is no longer meant.
	if err != nil && Gone(skill) && checkOpen(skill.Source, l.closedFolders(config)) == nil {
		return l.withhold(skill, "")
	}
	return l.compare(skill, now, err)
}

// Gone reports whether a skill's own folder has been deleted or moved.
func Gone(skill store.Skill) bool {
	if skill.Root != "" || skill.ServerID != "" {
		return false
	}
	_, err := os.Stat(skill.Source)
	return errors.Is(err, fs.ErrNotExist)
}

// fingerprintAt reads a source, unless this process has done so since it last changed.
func (l *Library) fingerprintAt(source string, s *survey) (string, error) {
	l.mu.Lock()
	last := l.seen[source]
	l.mu.Unlock()
	if last.stamp == s.stamp() {
		return last.fingerprint, nil
	}
	files, err := s.read()
	if err != nil {
		return "", err
	}
	last = stamped{s.stamp(), fingerprintOf(files)}
	l.mu.Lock()
	defer l.mu.Unlock()
	l.seen[source] = last
	return last.fingerprint, nil
}

// compare withholds a skill unless its source, which could be read, has the pinned fingerprint.
func (l *Library) compare(skill store.Skill, now string, unreadable error) error {
	switch {
	case unreadable != nil:
		return l.withhold(skill, problem.Of(unreadable).Cause)
	case now != skill.Fingerprint:
		return l.withhold(skill, "It has changed since you reviewed it.")
	}
	return l.withhold(skill, "")
}

func (l *Library) withhold(skill store.Skill, why string) error {
	if why == skill.Withheld {
		return nil
	}
	sentence := fmt.Sprintf("Assent uses %s again: it is just what you reviewed.", Title(skill))
	if why != "" {
		sentence = fmt.Sprintf("Assent withholds %s. %s", Title(skill), why)
	}
	changed, err := l.store.WithholdSkill(skill, why, record(skill, sentence))
	if changed {
		l.notice(sentence)
	}
	return err
}

func record(skill store.Skill, sentence string) store.Record {
	return store.Record{Kind: store.KindReview, Workspace: skill.Workspace, Summary: sentence}
}

// Remove removes a skill with its pinned copy. An AGENTS.md is not offered again.
func (l *Library) Remove(skill store.Skill) error {
	if skill.Root != "" {
		declined := AgentsOf(skill.Workspace, skill.Root)
		declined.Declined = true
		return l.store.PinSkill(declined, nil, record(skill, "You chose not to use "+Title(skill)+"."))
	}
	if err := l.store.RemoveSkill(skill, record(skill, "You removed "+Title(skill)+".")); err != nil {
		return err
	}
	return l.Sweep(skill.Workspace)
}
