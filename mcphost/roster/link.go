package roster

import (
	"cmp"
	"crypto/ed25519"
	"errors"
	"fmt"
	"path/filepath"
	"reflect"
	"slices"
	"sync/atomic"

	"assent/mcphost/server"
	"assent/mcphost/sites"
	"assent/mcphost/workspace/folders"
	"assent/policy/problem"
	"assent/policy/receipt"
	"assent/policy/redact"
	"assent/store"
)

// link is a reviewed server's connection.
type link struct {
	conn *server.Conn
	// member is the server in the latest setup.
	member atomic.Pointer[Member]
	// blocks are those that bore on the server's sandbox when the link was made.
	blocks blocks
	// calls counts the requests in flight, and cut says why we last ended some.
	calls atomic.Int32
	cut   atomic.Pointer[string]
	// The server has announced a change: noticed until it is next listed, and announced
	// until a model request has waited for that listing.
	noticed, announced atomic.Bool
	// queued says that a listing in the background is about to begin.
	queued atomic.Bool
	// listing is a lock, which guards last, that a waiter can give up on.
	listing chan struct{}
	last    listed
	// private holds the private arguments of the latest calls, which the server may log.
	private atomic.Pointer[[]string]
	// page is the site that the server's browser is on, whichever conversation took it there.
	page atomic.Pointer[string]
}

var errInactive = problem.New("Check it under Servers.", "The server was changed, switched off or removed.")

// ensureLink returns the connection of a member, making it if need be.
func (r *Roster) ensureLink(m *Member) (*link, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	key := linkKey{m.Workspace, m.ID}
	if l := r.links[key]; l != nil {
		// A block that runs out makes no new generation, so it is noticed here.
		if l.calls.Load() > 0 || l.blocks.equal(l.member.Load().blocksInReach()) {
			return l, nil
		}
		r.drop(key, l, "a rule for one of its folders ended")
	}
	// The caller's setup may be older than the one that links are aligned with.
	if m = r.setups[m.Workspace].ByID(m.ID); m == nil || !m.Active() || r.life.Err() != nil {
		return nil, errInactive
	}
	l := &link{listing: make(chan struct{}, 1), blocks: m.blocksInReach()}
	l.member.Store(m)
	config := r.Config(m, m.Entry.Reach, m.gaps())
	config.Hint = server.LastNegotiated{Protocol: m.Listing.Protocol, Transport: m.Listing.Transport}
	config.Reviewed, config.Sites = m.Listing.Program, r.sitePolicy(l)
	config.Roots = func() []store.Root { return l.member.Load().Roots }
	config.Blocked = func() ([]string, []string) { return l.member.Load().blocked() }
	config.Redact = func(line string) string {
		return r.Mask(m.Workspace, line, *cmp.Or(l.private.Load(), new([]string))...)
	}
	config.OnState = func(server.State) { r.options.OnChange() }
	config.OnListChanged = func() {
		l.noticed.Store(true)
		l.announced.Store(true)
		// Once a change awaits review, further ones are listed only when the server is used.
		// Otherwise a restless server could fill the history on its own.
		if m := l.member.Load(); m.Drift.Count() == 0 && !l.queued.Swap(true) {
			go r.Warm(m)
		}
	}
	if m.Host != nil {
		config.Local = m.Host.MCP()
	} else if m.BuiltIn {
		key, err := r.ReceiptKey(m)
		if err != nil {
			return nil, err
		}
		config.Local = folders.New(&r.builtIn.Calls, receipt.NewVerifier(key.Public().(ed25519.PublicKey), m.Name))
	}
	l.conn = server.New(config)
	r.links[key] = l
	return l, nil
}

// Config describes a member's connection, were it to have that reach. It gives no roots.
func (r *Roster) Config(m *Member, reach store.Reach, gaps []string) server.Config {
	entry := m.Entry
	entry.Reach = reach
	return server.Config{
		Name: m.Name, Entry: entry, Accepted: gaps, Secrets: Secrets(r.store, m.Server), OpenURL: r.options.OpenURL,
		Home: filepath.Join(r.Folder(m.ID), HomeName), LogPath: r.logPath(m), Hidden: r.store.Dir(), Blocked: m.blocked,
		Redact: func(line string) string { return r.Mask(m.Workspace, line) },
		Sites:  &sites.Policy{Rules: func() sites.Rules { return m.SiteRules(reach) }, Registries: reach.OpenInternet()},
	}
}

// Mask masks the secrets in text, and any private values. Without the means to, it gives none of the text.
func (r *Roster) Mask(workspace, text string, private ...string) string {
	setup, err := r.Setup(workspace)
	if err != nil {
		return "[not shown: " + problem.Of(err).Cause + "]"
	}
	redactor, err := setup.Redactor()
	if err != nil {
		return "[not shown: " + problem.Of(err).Cause + "]"
	}
	masked, _ := redactor.With(redact.Private, private...).Redact(text)
	return masked
}

// Folder is where a server's log and private home are kept.
func (r *Roster) Folder(serverID string) string {
	return filepath.Join(r.store.Dir(), "servers", serverID)
}

// HomeName is the private home's name in a server's folder.
const HomeName = "home"

func (r *Roster) logPath(m *Member) string { return filepath.Join(r.Folder(m.ID), "log") }

// Log returns the end of a server's log, whichever process wrote it.
func (r *Roster) Log(m *Member) string { return server.ReadLog(r.logPath(m)) }

// align ends a link whose server is no longer the one that was started, and reports whether
// it goes on with other roots. The caller holds r.mu.
func (r *Roster) align(key linkKey, l *link, now *Member) (moved bool) {
	was := l.member.Load()
	if now == nil || !now.Active() || !reflect.DeepEqual(was.Entry, now.Entry) ||
		!slices.Equal(was.Listing.Gaps, now.Listing.Gaps) || !slices.Equal(was.Listing.Program, now.Listing.Program) {
		r.drop(key, l, "it was changed or switched off")
		return false
	}
	if !l.blocks.equal(now.blocksInReach()) {
		r.drop(key, l, "a rule for one of its folders was made or revoked")
		return false
	}
	if lostSite(was, now) {
		r.drop(key, l, "a site was taken from it")
		return false
	}
	l.member.Store(now)
	if now.BuiltIn || slices.Equal(was.Roots, now.Roots) {
		return false
	}
	lost := slices.ContainsFunc(was.Roots, func(root store.Root) bool { return !slices.Contains(now.Roots, root) })
	if lost && now.Local() && !now.Unconfined() {
		r.drop(key, l, "one of its folders was removed or changed")
		return false
	}
	return true
}

// drop ends a link, and tells the user if that cuts off a call. The caller holds r.mu.
func (r *Roster) drop(key linkKey, l *link, because string) {
	delete(r.links, key)
	sentence := fmt.Sprintf("Assent stopped %s during a call, because %s.", l.member.Load().Name, because)
	l.cut.Store(&sentence)
	busy := l.calls.Load() > 0
	r.work.Go(func() {
		l.conn.Close()
		if busy {
			r.options.OnNotice(sentence)
		}
	})
}

// Stop returns once a server's processes have ended. Its next use starts it again.
func (r *Roster) Stop(m *Member) {
	r.mu.Lock()
	key := linkKey{m.Workspace, m.ID}
	l := r.links[key]
	if l != nil {
		r.drop(key, l, "you restarted, changed or removed it")
	}
	r.mu.Unlock()
	if l != nil {
		l.conn.Close()
	}
}

// CheckedConn is a connection whose server has been listed, and compared with its pin.
type CheckedConn struct {
	link  *link
	epoch uint64
}

// Hide keeps values that the server is about to get out of its log.
func (s CheckedConn) Hide(values []string) {
	const remembered = 64
	for len(values) > 0 {
		before := s.link.private.Load()
		all := slices.Concat(values, *cmp.Or(before, new([]string)))
		all = all[:min(len(all), max(len(values), remembered))]
		if s.link.private.CompareAndSwap(before, &all) {
			return
		}
	}
}

// SetBrowserSite notes the site that the server's browser is on, or with "" that this is not known.
func (s CheckedConn) SetBrowserSite(site string) { s.link.page.Store(&site) }

// BrowserSite returns the site that a running server's browser is on, or "" if that is not known.
func (r *Roster) BrowserSite(m *Member) string {
	r.mu.Lock()
	defer r.mu.Unlock()
	if l := r.links[linkKey{m.Workspace, m.ID}]; l != nil {
		return *cmp.Or(l.page.Load(), new(string))
	}
	return ""
}

// Use passes the connection and its checked epoch to a request, and explains the request's
// error where Assent itself cut it off.
func (s CheckedConn) Use(request func(conn *server.Conn, epoch uint64) error) error {
	s.link.calls.Add(1)
	defer s.link.calls.Add(-1)
	err := request(s.link.conn, s.epoch)
	if cut := s.link.cut.Load(); err != nil && cut != nil {
		return errors.New(*cut)
	}
	return err
}

// RunSignIn runs a sign-in or a sign-out. It works before review too, since a server may list nothing without one.
func (r *Roster) RunSignIn(m *Member, act func(*server.Conn) error) error {
	if m.Local() {
		return problem.New("Give it its key as a variable instead.", "%s runs on this computer, and has no sign-in.", m.Name)
	}
	var conn *server.Conn
	if l, err := r.ensureLink(m); err == nil {
		conn = l.conn
	} else {
		conn = server.New(r.Config(m, m.Entry.Reach, nil))
		defer conn.Close()
	}
	return act(conn)
}
