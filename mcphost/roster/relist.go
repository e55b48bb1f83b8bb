package roster

import (
	"bytes"
	"context"
	"fmt"
	"sync/atomic"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"assent/mcphost/catalog"
	"assent/mcphost/server"
	"assent/store"
)

// settleWait bounds how long a model request waits for an announced change to be listed.
const settleWait = 2 * time.Second

// Moment orders listings against the events that call for a fresh one. The zero moment is before all.
type Moment uint64

var clock atomic.Uint64

// Now returns a moment later than every listing that has begun.
func Now() Moment { return Moment(clock.Add(1)) }

// listed is the last listing of a link.
type listed struct {
	epoch uint64
	began Moment
	pin   *catalog.Listing
}

// Open connects to a member and makes sure that it has been listed in this session, since its
// last notice, and since the given moment. What changed is stored, so the caller must then
// take a new setup to see what is withheld.
func (r *Roster) Open(ctx context.Context, m *Member, since Moment) (CheckedConn, error) {
	l, err := r.ensureLink(m)
	if err != nil {
		return CheckedConn{}, err
	}
	epoch, err := l.conn.Connect(ctx)
	if err == nil && !m.BuiltIn {
		epoch, err = r.relist(ctx, l, epoch, since)
	}
	if err != nil && ctx.Err() == nil && l.cut.Load() == nil {
		r.NoteHealth(m, err)
	}
	return CheckedConn{l, epoch}, err
}

func (r *Roster) relist(ctx context.Context, l *link, epoch uint64, since Moment) (uint64, error) {
	select {
	case l.listing <- struct{}{}:
		defer func() { <-l.listing }()
	case <-ctx.Done():
		return 0, ctx.Err()
	}
	m := l.member.Load()
	l.queued.Store(false)
	if !l.noticed.Swap(false) && l.last.epoch == epoch && l.last.began >= since && l.last.pin == m.Listing {
		return epoch, nil
	}
	first := l.last.epoch != epoch
	l.last = listed{}
	began := Now()
	inventory, err := l.conn.List(ctx)
	if err != nil {
		return 0, err
	}
	if err := r.noteDrift(m, offerOf(inventory)); err != nil {
		return 0, err
	}
	if first {
		r.NoteHealth(m, nil)
	}
	l.last = listed{inventory.Epoch, began, m.Listing}
	return inventory.Epoch, nil
}

// noteDrift stores how a server's listing differs from the pin, so that every process withholds the same items.
func (r *Roster) noteDrift(m *Member, advertised *catalog.Advertised) error {
	drift := m.Listing.DriftFrom(advertised).WithViewsOf(m.Drift)
	if drift.Equal(m.Drift) {
		return nil
	}
	var sentence string
	err := r.store.UpdatePin(m.Workspace, m.ID, func(stored store.Pinned) (store.Pinned, store.Record, error) {
		pin := m.Listing.Pin
		if !bytes.Equal(stored.Pin, m.document) {
			var err error
			if pin, err = catalog.Decode(stored.Pin); err != nil {
				return stored, store.Record{}, err
			}
		}
		drift = pin.DriftFrom(advertised).WithViewsOf(catalog.DecodeDrift(stored.Drift))
		sentence = m.Name + " again offers just what you reviewed."
		if drift.Count() > 0 {
			sentence = fmt.Sprintf("%s has changed since you reviewed it. What is new or different is withheld until you review it.", m.Name)
		}
		var err error
		stored.Drift, err = catalog.Encode(drift)
		return stored, store.Record{Kind: store.KindReview, Workspace: m.Workspace, ServerID: m.ID, Server: m.Name, Summary: sentence}, err
	})
	if err != nil {
		return err
	}
	r.options.OnNotice(sentence)
	r.options.OnChange()
	_, err = r.Sync(m.Workspace)
	return err
}

// Warm starts and lists a member in the background. A failure shows in its state.
func (r *Roster) Warm(m *Member) {
	r.background(func() { _, _ = r.Open(r.life, m, 0) })
}

// Settle waits a short while for the changes that a workspace's servers have announced to be
// listed, so that the next model request does not offer what is gone.
func (r *Roster) Settle(workspace string) {
	var unsettled []*link
	r.mu.Lock()
	for key, l := range r.links {
		if key.workspace == workspace && l.announced.Load() {
			unsettled = append(unsettled, l)
		}
	}
	r.mu.Unlock()
	if len(unsettled) == 0 {
		return
	}
	ctx, cancel := context.WithTimeout(r.life, settleWait)
	defer cancel()
	for _, l := range unsettled {
		l.announced.Store(false)
		_, _ = r.Open(ctx, l.member.Load(), 0) // The gate lists again before any call.
	}
}

// Inspect starts a member with a reach that the user has agreed to, reviews what it offers, and stops it.
func (r *Roster) Inspect(ctx context.Context, config server.Config, m *Member, subject catalog.Subject) (*catalog.Draft, error) {
	var attempts trial
	config.InReview, config.NeverReviewed, config.Sites.OnContact = true, subject.Pin == nil, attempts.note
	conn := server.New(config)
	defer conn.Close()
	inventory, err := conn.List(ctx)
	if ctx.Err() == nil {
		if err != nil {
			err = attempts.explain(err, config.Redact)
		}
		r.NoteHealth(m, err)
	}
	if err != nil {
		return nil, err
	}
	// Comparing first uses the time that a late request for roots is given.
	subject.Tried = attempts.sites()
	draft := catalog.Compare(subject, offerOf(inventory))
	if subject.RootsUndecided() && conn.AsksRootsLate(ctx, inventory) {
		inventory.AsksRoots, subject.Tried = true, attempts.sites()
		draft = catalog.Compare(subject, offerOf(inventory))
	}
	return draft, nil
}

func offerOf(o server.Inventory) *catalog.Advertised {
	var info struct {
		Version string `json:"version"`
	}
	_ = json.Unmarshal(o.Info, &info) // The version is only shown.
	return &catalog.Advertised{
		Protocol: o.Protocol, Transport: o.Transport, Version: info.Version, Capabilities: o.Capabilities,
		Instructions: o.Instructions, AsksRoots: o.AsksRoots, Views: o.Views,
		Lists: map[catalog.Kind][]jsontext.Value{
			catalog.KindTool: o.Tools, catalog.KindPrompt: o.Prompts, catalog.KindTemplate: o.Templates,
		},
	}
}
