// Package inbox holds the questions that wait for the user.
//
// A question is stored, so any process can list it and settle it, once. The process that asked
// waits a while and acts on the answer. After that, or if it dies, the question is paused, and
// whoever answers it runs its call anew.
package inbox

import (
	"context"
	"errors"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"assent/mcphost/catalog"
	"assent/policy/problem"
	"assent/store"
)

// Options are an inbox's ties to its front door. All are required.
type Options struct {
	// OnQuestion and OnSettled say that a call in this process waits for an answer, and that it no longer does.
	OnQuestion func(Question)
	OnSettled  func(id string)
	// OnChange says that this process changed the list of open questions.
	OnChange func()
	OpenURL  func(url string) error
	// Patience is how long a question that is asked now is waited for.
	Patience func() time.Duration
}

// Inbox is safe for concurrent use.
type Inbox struct {
	store   *store.Store
	options Options
	// unattended says that nobody answers in this process.
	unattended atomic.Bool

	mu      sync.Mutex
	waiters map[string]*waiter
}

// New returns a profile's inbox.
func New(st *store.Store, options Options) *Inbox {
	return &Inbox{store: st, options: options, waiters: map[string]*waiter{}}
}

// Entry is a question with all that is needed to take it up again in another process.
type Entry struct {
	Question
	ServerID string `json:"serverId"`
	// Call is what an approval is about, and Digest stands for that call and the state of the files that it would change.
	Call   Call   `json:"call,omitzero"`
	Digest string `json:"digest,omitempty"`
	// Base is the digest of a change set, as it was shown.
	Base string `json:"base,omitempty"`
	// Answer is nil while the question is open.
	Answer *Answer `json:"-"`
}

// Covers reports whether a yes to one approval is a yes to another: it is the same call, and nothing about it is worse.
func (e Entry) Covers(other Entry) bool {
	a, b := e.Approval, other.Approval
	newWarning := func(warning string) bool { return !slices.Contains(a.Warnings, warning) }
	return e.Digest == other.Digest && !slices.ContainsFunc(b.Warnings, newWarning) && (b.Why == "" || b.Why == a.Why) &&
		a.UndoNote == b.UndoNote
}

// Call is a call as it was asked for.
type Call struct {
	// Alias is the model's name for a tool. A call by hand gives Server, Kind and Name instead.
	Alias  string       `json:"alias,omitempty"`
	Server string       `json:"server,omitempty"`
	Kind   catalog.Kind `json:"kind,omitempty"`
	Name   string       `json:"name,omitempty"`
	// Arguments is JSON text, unchecked.
	Arguments []byte `json:"arguments"`
	// IdempotencyKey is made by the gate, and is the same for every sending.
	IdempotencyKey string `json:"idempotencyKey,omitempty"`
}

var errNotOpen = problem.New("", "That question is no longer waiting for an answer.")

func encode(value any) ([]byte, error) { return json.Marshal(value, jsontext.AllowInvalidUTF8(true)) }

func decodeAnswer(data []byte) (answer *Answer, err error) {
	if data != nil {
		err = json.Unmarshal(data, &answer)
	}
	return answer, err
}

// entries returns the questions with those ids, or all, answered or not.
func (in *Inbox) entries(ids ...string) ([]Entry, error) {
	stored, err := in.store.Questions(ids...)
	entries := make([]Entry, len(stored))
	for i, q := range stored {
		e := &entries[i]
		err = errors.Join(err, json.Unmarshal(q.Document, e))
		e.State = map[store.Holder]State{store.Nobody: Paused, store.ThisProcess: Here, store.OtherProcess: Elsewhere}[q.Holder]
		e.Answer, _ = decodeAnswer(q.Answer) // Only this package seals one.
	}
	return entries, err
}

// entriesOf returns a conversation's questions, answered or not.
func (in *Inbox) entriesOf(conversation string) ([]Entry, error) {
	ids, err := in.store.QuestionIDs(conversation)
	if err != nil || len(ids) == 0 {
		return nil, err
	}
	return in.entries(ids...)
}

// callsOf returns a conversation's questions, but for the one about its change set.
func (in *Inbox) callsOf(conversation string) ([]Entry, error) {
	entries, err := in.entriesOf(conversation)
	return slices.DeleteFunc(entries, func(e Entry) bool { return e.IsReview() || e.endsWithAsker() }), err
}

// Take makes this process the owner of a question, unless another is. The caller holds its conversation's lock.
func (in *Inbox) Take(e Entry) bool {
	return e.State == Here || (e.State == Paused && in.store.Adopt(e.ID) == nil)
}

// OpenQuestions returns the open questions of every workspace, oldest first. With ids, it returns only those.
func (in *Inbox) OpenQuestions(ids ...string) ([]Entry, error) {
	entries, err := in.entries(ids...)
	return slices.DeleteFunc(entries, func(e Entry) bool { return e.Answer != nil }), err
}

// Unsettled returns the question with an id, answered or not, until its call has ended.
func (in *Inbox) Unsettled(id string) ([]Entry, error) { return in.entries(id) }

// Resume returns the questions whose calls the holder of a conversation's lock is to run again: those
// that were answered in this process, and with unanswered the paused ones too. It must then [Inbox.Release] them.
func (in *Inbox) Resume(conversation string, unanswered bool) ([]Entry, error) {
	entries, err := in.callsOf(conversation)
	return slices.DeleteFunc(entries, func(e Entry) bool { return (e.State == Paused && !unanswered) || !in.Take(e) }), err
}

// Waiting returns the ids of a conversation's calls that have a question, open or answered.
func (in *Inbox) Waiting(conversation string) ([]string, error) {
	entries, err := in.callsOf(conversation)
	return IDs(entries), err
}

// Release pauses those of some questions that this process still owns, since they did not lead to a call after all.
func (in *Inbox) Release(ids ...string) error {
	if len(ids) == 0 {
		return nil
	}
	defer in.options.OnChange()
	return in.store.Release(ids...)
}

// IDs returns the ids of some entries.
func IDs(entries []Entry) []string {
	ids := make([]string, len(entries))
	for i, e := range entries {
		ids[i] = e.ID
	}
	return ids
}

// Revise makes a paused question show what it would now, as its next version, which it returns.
func (in *Inbox) Revise(old, now Entry) (Entry, error) {
	now.ID, now.Step, now.Asked, now.Expires, now.State, now.Version = old.ID, old.Step, old.Asked, old.Expires, old.State, old.Version+1
	document, err := encode(now)
	if err != nil {
		return old, err
	}
	defer in.options.OnChange()
	return now, in.store.Revise(now.ID, document)
}

// Withdraw takes a question back, and records why.
func (in *Inbox) Withdraw(e Entry, why string) error {
	defer in.options.OnChange()
	return in.store.Withdraw(e.ID, store.Record{
		Kind: store.KindQuestion, Workspace: e.Workspace, Conversation: e.Conversation, Turn: e.Turn, ServerID: e.ServerID, Server: e.Server,
		Summary: "A question about " + e.Tool + " was withdrawn.", Why: why,
	})
}

// WithdrawAll takes back the questions about a conversation's calls. The caller holds its lock.
func (in *Inbox) WithdrawAll(conversation, why string) error {
	entries, err := in.callsOf(conversation)
	for _, e := range entries {
		err = errors.Join(err, in.Withdraw(e, why))
	}
	return err
}

// watchEvery is how soon a window shows what another process has asked or settled.
const watchEvery = time.Second

// Watch calls OnChange whenever any process changes the questions or a schedule's runs, until ctx ends.
func (in *Inbox) Watch(ctx context.Context) {
	ticker := time.NewTicker(watchEvery)
	defer ticker.Stop()
	for last := ""; ; {
		select {
		case <-ticker.C:
		case <-ctx.Done():
			return
		}
		runs, _ := in.store.RunsMark() // What fails here fails below.
		if mark, err := in.store.QuestionsMark(); err == nil && mark+runs != last {
			last = mark + runs
			in.options.OnChange()
		}
	}
}
