package chat

import (
	"slices"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"assent/mcphost/chat/toolbox"
	"assent/mcphost/model"
	"assent/mcphost/result"
	"assent/policy/problem"
	"assent/policy/rawjson"
	"assent/store"
)

// kind is what a stored message is. It is kept as the message's role.
type kind string

const (
	kindUser      kind = "user"
	kindAssistant kind = "assistant"
	kindResults   kind = "results" // always straight after the assistant's message that it answers
	kindNudge     kind = "nudge"   // the host's request to go on, which the user does not see
	kindTools     kind = "tools"   // the tools on offer from here on, where the catalog is cut
	kindSummary   kind = "summary"
	kindCleared   kind = "cleared" // older results have left the context
	kindReview    kind = "review"  // what became of the change set
	kindNotice    kind = "notice"  // what the user should know about the model, which does not see it
	kindEnd       kind = "end"
)

// entry is one stored message.
type entry struct {
	seq  int64
	turn string
	kind kind
	// time is when it was first stored, or zero for now.
	time time.Time
	// cleared says that the entry's results are as clearing leaves them, and gone has the calls whose text that took.
	cleared bool
	gone    []string

	Message  model.Message `json:"message,omitzero"`
	Attached []attached    `json:"attached,omitempty"`
	Reveals  []Reveal      `json:"reveals,omitempty"`
	// News holds the notes on reviews that the model gets with this message.
	News []string `json:"news,omitempty"`
	// Effects lists what the answers that this message replaced may have done.
	Effects []string `json:"effects,omitempty"`
	// Steers marks a user's message that joined a turn under way.
	Steers bool `json:"steers,omitzero"`
	// Checklist is the list that one of these results set, or with which a summary ends.
	Checklist []ChecklistItem `json:"checklist,omitempty"`
	// Original and Version say which [store.Version] a user's message begins. Both are zero for its first.
	Original string `json:"original,omitempty"`
	Version  int    `json:"version,omitzero"`
	// Partial marks the start of a reply that is still streaming, or whose process was killed.
	Partial bool `json:"partial,omitzero"`
	// RefusedBy is the model whose refusal of pictures a notice reports.
	RefusedBy string `json:"refusedBy,omitempty"`
	// Final marks a reply with which the model ended its turn.
	Final bool `json:"final,omitzero"`
	// IDs has the gate's id for each of Message.Calls, and "" for one that does not reach the gate.
	IDs []string `json:"ids,omitempty"`
	// Retries has, for calls that are proposed again after a pause, the ids that they had before.
	Retries []string `json:"retries,omitempty"`
	// Cards has the card for each of Message.Results that came from the gate, and for each review before one.
	Cards []result.Card  `json:"cards,omitempty"`
	Tools []toolbox.Pick `json:"tools,omitempty"`
	// Keeps is the first message that a summary does not stand for, or that a clearing leaves whole.
	Keeps int64 `json:"keeps,omitzero"`
	End   *End  `json:"end,omitzero"`
	// Budget and MaxSteps are, with an end, the limits that the turn had of its own.
	Budget   store.Budget `json:"budget,omitzero"`
	MaxSteps int          `json:"maxSteps,omitzero"`
}

// isModelMessage reports whether the model sees the entry as a message.
func (e *entry) isModelMessage() bool {
	return e.kind == kindUser || e.kind == kindAssistant || e.kind == kindResults || e.kind == kindNudge
}

// opensTurn reports whether the entry is the user's message with which a turn began.
func (e *entry) opensTurn() bool { return e.kind == kindUser && !e.Steers }

// lenient keeps a provider's replay data byte for byte, and lets no text fail to be stored.
func lenient() json.Options {
	return json.JoinOptions(rawjson.Lenient(), jsontext.PreserveRawStrings(true))
}

func decodeEntries(messages []store.Message) ([]*entry, error) {
	entries := make([]*entry, len(messages))
	for i, m := range messages {
		entries[i] = &entry{seq: m.Seq, turn: m.Turn, kind: kind(m.Role), time: m.Time}
		if json.Unmarshal(m.Body, entries[i], lenient()) != nil {
			return nil, problem.New("Start a new conversation, or restore a backup.", "Message %d of this conversation is damaged.", m.Seq)
		}
	}
	return entries, nil
}

// log is a conversation's latest messages, in the hands of the holder of its lock. It
// reaches back as far as the model's context, so that a turn's cost does not grow with the past.
type log struct {
	store        *store.Store
	conversation string
	entries      []*entry
	// earliest is the first message that has been read, and whole says that none comes before it.
	earliest int64
	whole    bool
}

// load reads a conversation's latest messages.
func (c *Chat) load(conversation string) (*log, error) {
	l := &log{store: c.store, conversation: conversation}
	if err := l.readBack(l.holdsContext); err != nil {
		return nil, err
	}
	return l, nil
}

// readBack reads earlier messages until there are enough, or no more.
func (l *log) readBack(enough func() bool) error {
	for !l.whole && !enough() {
		limit := min(max(len(l.entries), 64), 256)
		messages, err := l.store.Messages(l.conversation, l.earliest, limit)
		if err != nil {
			return err
		}
		earlier, err := decodeEntries(messages)
		if err != nil {
			return err
		}
		l.entries, l.whole = append(earlier, l.entries...), len(earlier) < limit
		if len(messages) > 0 {
			l.earliest = messages[0].Seq
		}
		l.releaseUnused()
	}
	return nil
}

// holdsContext reports whether the log reaches the user's message with which the latest summary's context begins.
func (l *log) holdsContext() bool {
	summary := l.last(kindSummary)
	return summary != nil && slices.ContainsFunc(l.entries, func(e *entry) bool { return e.opensTurn() && e.seq <= summary.Keeps })
}

// requests returns all the user's messages, also those that a summary stands for.
func (l *log) requests() ([]*entry, error) {
	var all []*entry
	if !l.whole {
		var err error
		if all, err = userMessages(l.store, l.conversation, l.earliest); err != nil {
			return nil, err
		}
	}
	return slices.DeleteFunc(append(all, l.entries...), func(e *entry) bool { return e.kind != kindUser }), nil
}

// userMessages reads the user's messages that come before a Seq.
func userMessages(st *store.Store, conversation string, before int64) ([]*entry, error) {
	messages, err := st.MessagesOfRole(conversation, string(kindUser), before)
	if err != nil {
		return nil, err
	}
	return decodeEntries(messages)
}

// recall asks the gate what became of an assistant's calls.
func (c *Chat) recall(calls *entry) entry {
	var results entry
	for _, id := range calls.IDs {
		if id == "" {
			results.Message.Results = append(results.Message.Results,
				model.Result{Text: "This was interrupted. Ask again if you need it.", IsError: true})
		} else {
			results.addResult(c.gate.Recall(id))
		}
	}
	return results
}

func (l *log) next() int64 {
	if len(l.entries) == 0 {
		return 1
	}
	return l.entries[len(l.entries)-1].seq + 1
}

// add queues an entry for the store.
func (l *log) add(turn string, k kind, e entry) *entry {
	e.seq, e.turn, e.kind = l.next(), turn, k
	l.store.AppendMessage(l.conversation, e.stored())
	l.entries = append(l.entries, &e)
	return &e
}

// stored returns an entry as the store keeps it.
func (e *entry) stored() store.Message {
	body, err := json.Marshal(e, lenient())
	if err != nil {
		panic(err) // only a field that JSON cannot hold could cause it
	}
	m := store.Message{Seq: e.seq, Turn: e.turn, Role: string(e.kind), Time: e.time, Body: body}
	if e.kind == kindUser || e.kind == kindAssistant {
		m.Text = e.Message.Text
	}
	for _, a := range e.Attached {
		m.Text += "\n" + a.Name
	}
	return m
}

// last returns the latest entry of any of the kinds, or nil.
func (l *log) last(kinds ...kind) *entry {
	for _, e := range slices.Backward(l.entries) {
		if slices.Contains(kinds, e.kind) {
			return e
		}
	}
	return nil
}

// picks returns the tools that were last on offer, if the catalog was cut.
func (l *log) picks() []toolbox.Pick {
	if e := l.last(kindTools, kindSummary); e != nil {
		return e.Tools
	}
	return nil
}

// context returns the latest summary, and the messages that the model gets whole.
// They begin with a user's message: a summary never stands for the request at hand.
func (l *log) context() (summary string, messages []*entry) {
	var keeps int64
	if e := l.last(kindSummary); e != nil {
		summary, keeps = e.Message.Text, e.Keeps
	}
	for _, e := range l.entries {
		switch {
		case e.opensTurn() && e.seq <= keeps:
			messages = append(messages[:0], e)
		case e.isModelMessage() && e.seq >= keeps, e.Steers:
			messages = append(messages, e)
		}
	}
	return summary, messages
}
