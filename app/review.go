package app

import (
	"context"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"assent/mcphost/catalog"
	"assent/mcphost/importer"
	"assent/mcphost/roster"
	"assent/policy/problem"
	"assent/store"
)

// ReviewsAPI shows what a server reaches and offers, and pins what the user accepts.
type ReviewsAPI interface {
	// ReviewLaunch starts nothing. A nil reach asks for the suggested one.
	ReviewLaunch(name string, reach *store.Reach) (Launch, error)
	// ReviewTools is the user's consent to start the server with that reach.
	ReviewTools(ctx context.Context, name string, reach store.Reach) (catalog.Review, error)
	// StopReview ends a server that ReviewTools is still waiting for.
	StopReview(name string)
	// SecondOpinion sends the tool definitions of the review with that fingerprint to the default model, and returns
	// the review with its opinions. They can raise a class, and only propose to lower one.
	SecondOpinion(ctx context.Context, name string, fingerprint string) (catalog.Review, error)
	// StopSecondOpinion sends no more definitions, and leaves the review as it was.
	StopSecondOpinion(name string) error
	// AcceptReview pins what the review with that fingerprint showed. Picks override its choices.
	AcceptReview(name string, fingerprint string, picks []catalog.Pick) error
	// FixVersion makes a command that fetches the newest package fetch this version.
	FixVersion(name string, version string) error
}

type reviewService struct{ scope }

// pendingReview is the last review of a server that this process showed.
type pendingReview struct {
	draft *catalog.Draft
	// member is the server as it was stored then, and launch what the user was shown of it.
	member *roster.Member
	launch Launch
	// stopOpinion is set while the model is asked. Like draft, it is guarded by the service's lock.
	stopOpinion context.CancelFunc
}

// stopAsking ends the second opinion that is on its way, if there is a review and it has one.
func (p *pendingReview) stopAsking() {
	if p != nil && p.stopOpinion != nil {
		p.stopOpinion()
	}
}

// pendingByFingerprint returns the review with that fingerprint, unless the server was edited or accepted since.
func (s reviewService) pendingByFingerprint(name, fingerprint string) (*pendingReview, *roster.Member, error) {
	_, m, err := s.userServer(name)
	if err != nil {
		return nil, nil, err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	p := s.reviews[m.ID]
	if p == nil || p.draft.Review.Fingerprint != fingerprint ||
		p.member.Listing != m.Listing || !reflect.DeepEqual(p.member.Entry, m.Entry) {
		return nil, nil, problem.New("Review it again.", "%s is no longer as that review showed it.", name)
	}
	return p, m, nil
}

// ReviewTools implements [ReviewsAPI].
func (s reviewService) ReviewTools(ctx context.Context, name string, reach store.Reach) (catalog.Review, error) {
	ctx, done, err := s.begin(ctx, s.reviewing(name))
	if err != nil {
		return catalog.Review{}, err
	}
	defer done()
	setup, m, err := s.userServer(name)
	if err != nil {
		return catalog.Review{}, err
	}
	launch, config, err := s.plan(setup, m, reach)
	if err != nil {
		return catalog.Review{}, err
	}
	if !launch.Agreed && launch.Problem == nil {
		record := s.serverRecord(m.Server, "You agreed to start %s, to review it: %s", name, s.mask(launch.Command))
		record.Kind, record.Why, record.Warnings = store.KindReview, strings.Join(launch.Summary, " "), launch.Warnings
		if _, err := s.store.Append(record, nil); err != nil {
			return catalog.Review{}, err
		}
	}
	subject := catalog.Subject{Entry: config.Entry, Gaps: config.Accepted, Program: config.Reviewed, Neighbours: neighbours(setup, m)}
	subject.HeldToSites, subject.Contacts = launch.HeldToSites, m.ContactsUnder(launch.Reach)
	if m.Listing != nil {
		subject.Pin = m.Listing.Pin
	}
	draft, err := s.roster.Inspect(ctx, config, m, subject)
	if err != nil {
		return catalog.Review{}, err
	}
	draft.Review.Installed = installedVersion(config, launch.Floating)
	s.mu.Lock()
	defer s.mu.Unlock()
	s.reviews[m.ID].stopAsking()
	s.reviews[m.ID] = &pendingReview{draft: draft, member: m, launch: launch}
	return draft.Review, nil
}

// StopReview implements [ReviewsAPI].
func (s reviewService) StopReview(name string) { s.stop(s.reviewing(name)) }

func (s reviewService) reviewing(name string) taskName {
	return taskName{otherWork, "review/" + s.workspace + "/" + name}
}

func neighbours(setup *roster.Setup, m *roster.Member) map[string]string {
	names := map[string]string{}
	for _, other := range setup.Members {
		if other.ID == m.ID || other.BuiltIn {
			continue
		}
		for _, u := range other.UsableItems() {
			if u.Kind == catalog.KindTool {
				names[u.Name] = other.Name
			}
		}
	}
	return names
}

// AcceptReview implements [ReviewsAPI].
func (s reviewService) AcceptReview(name, fingerprint string, picks []catalog.Pick) error {
	pending, m, err := s.pendingByFingerprint(name, fingerprint)
	if err != nil {
		return err
	}
	s.mu.Lock()
	pending.stopAsking()
	draft := pending.draft
	s.mu.Unlock()
	pin, choices, err := draft.Accept(picks)
	if err != nil {
		return err
	}
	document, err := catalog.Encode(pin)
	if err != nil {
		return err
	}
	// Between the two writes the entry and the pin disagree, which only suspends the server.
	if changed := m.Server; !catalog.LaunchOf(m.Entry).Equal(pin.Launch) {
		changed.Entry.Reach = pin.Launch.Reach
		words := reachWords(changed.Entry, pending.launch.HeldToSites)
		if err := s.store.UpdateServer(changed, s.serverRecord(changed, "You set what %s can reach: %s.", name, words)); err != nil {
			return err
		}
		m = &roster.Member{Server: changed}
	}
	record := s.serverRecord(m.Server, "You accepted %s, with %s. %s", name, tally(draft.Review), strings.Join(choices, " "))
	record.Kind, record.Digest, record.Summary = store.KindReview, fingerprint, strings.TrimSpace(record.Summary)
	record.Why, record.Warnings = "It can reach: "+reachWords(m.Entry, pending.launch.HeldToSites)+".", pending.launch.Warnings
	err = s.store.UpdatePin(m.Workspace, m.ID, func(store.Pinned) (store.Pinned, store.Record, error) {
		return store.Pinned{Pin: document}, record, nil
	})
	if err == nil {
		s.mu.Lock()
		delete(s.reviews, m.ID)
		s.mu.Unlock()
		s.prepareUndo()
	}
	return s.applyConfig(err)
}

func reachWords(e store.Entry, heldToSites bool) string {
	if e.URL == "" && e.Reach.NoSandbox {
		return "anything, since it runs unconfined"
	}
	places := slices.Clone(e.Reach.Roots)
	if e.Reach.AllRoots {
		places = []string{"all the workspace's folders"}
	}
	for _, extra := range e.Reach.Extra {
		places = append(places, extra.Path)
	}
	if len(places) == 0 {
		places = []string{"no folder"}
	}
	return strings.Join(places, ", ") + ", and " + networkWords(e.Reach, heldToSites)
}

func tally(review catalog.Review) string {
	counts := map[catalog.Status]int{}
	for _, line := range review.Tools {
		counts[line.Status]++
	}
	return fmt.Sprintf("%d new, %d changed, %d removed and %d unchanged tools",
		counts[catalog.New], counts[catalog.Changed], counts[catalog.Removed], counts[catalog.Accepted])
}

// FixVersion implements [ReviewsAPI].
func (s reviewService) FixVersion(name, version string) error {
	_, m, err := s.userServer(name)
	if err != nil {
		return err
	}
	entry, err := importer.FixVersion(m.Entry, version)
	if err != nil {
		return err
	}
	return s.otherSubjects().UpdateServer(name, entry)
}
