package chat

import (
	"cmp"
	"slices"

	"assent/policy/problem"
	"assent/store"
)

// To edit a message, or to have it answered afresh, starts a new version of the conversation from that message on.
// The earlier versions are kept, and the model sees only the one on show. What the calls of any version may have
// done is real in all of them, so it is carried over with each switch.

var errMessageGone = problem.New("Open the conversation again.", "That message is no longer there.")

// version names the version that a user's message begins.
func (e *entry) version() store.Version {
	return store.Version{Original: cmp.Or(e.Original, e.turn+key(e.seq)), Number: e.Version}
}

// entriesFrom returns a user's message and all that followed it. It reads the store, since the log lets go of some of them.
func (l *log) entriesFrom(seq int64) ([]*entry, error) {
	messages, err := l.store.Messages(l.conversation, 0, int(max(l.next()-seq, 1)))
	if err != nil {
		return nil, err
	}
	i := slices.IndexFunc(messages, func(m store.Message) bool { return m.Seq == seq && kind(m.Role) == kindUser })
	if i < 0 {
		return nil, errMessageGone
	}
	return decodeEntries(messages[i:])
}

// replace stores a user's message as a new version of the one at its Seq, and sets aside all that followed that one.
func (t *turn) replace(message entry, seq int64) error {
	replaced, err := t.log.entriesFrom(seq)
	if err != nil {
		return err
	}
	counts, err := t.store.VersionCounts(t.conversation.ID)
	if err != nil {
		return err
	}
	earlier := replaced[0].version()
	message.Steers = replaced[0].Steers // So that no summary takes the place of the request that it added to.
	message.seq, message.turn, message.kind = seq, t.id, kindUser
	message.Original, message.Version, message.Effects = earlier.Original, max(counts[earlier.Original], 1), t.effects(replaced)
	t.log.entries, t.log.earliest, t.log.whole = nil, seq, false // A summary or a clearing may go with them.
	if err := t.log.readBack(t.log.holdsContext); err != nil {
		return err
	}
	message.News = t.log.reviewNotes()
	change := store.VersionSwitch{From: seq, SetAside: &earlier, Put: []store.Message{message.stored()}}
	if err := t.store.SwitchVersion(t.conversation.ID, change); err != nil {
		return err
	}
	t.log.entries, t.replaced = append(t.log.entries, &message), replaced[0]
	t.feed.send(Update{Kind: UpdateTruncate, Seq: seq})
	t.feed.stored(&message)
	return nil
}

// restoreEarlier goes back to the version that this turn replaced, if the model failed before it said or did anything.
// An edited or queued message is kept as a version, since the user typed it. It reports whether it went back.
func (t *turn) restoreEarlier(end End) bool {
	if t.replaced == nil || end.Reason != Failed {
		return false
	}
	failed, err := t.log.entriesFrom(t.replaced.seq)
	if err != nil || slices.ContainsFunc(failed, func(e *entry) bool { return e.kind == kindAssistant || e.kind == kindReview }) {
		return false
	}
	back := store.VersionSwitch{From: t.replaced.seq, Show: new(t.replaced.version())}
	if !t.regenerating || slices.ContainsFunc(failed, func(e *entry) bool { return e.Steers }) {
		back.SetAside = new(failed[0].version())
	}
	return t.store.SwitchVersion(t.conversation.ID, back) == nil // Otherwise the earlier answer is still one step away.
}

// ShowVersion goes on with another version, counted from 1, of the user's message at a Seq.
func (c *Chat) ShowVersion(conversation string, seq int64, number int) error {
	unlock, err := c.store.LockConversation(conversation)
	if err != nil {
		return err
	}
	defer unlock()
	t := &turn{Chat: c}
	if t.conversation, err = c.store.Conversation(conversation); err != nil {
		return err
	}
	if t.log, err = c.load(conversation); err != nil {
		return err
	}
	if err := t.settleLastCalls(); err != nil {
		return err
	}
	left, err := t.log.entriesFrom(seq)
	if err != nil || left[0].Version == number-1 {
		return err
	}
	change := store.VersionSwitch{From: seq, SetAside: new(left[0].version())}
	change.Show = &store.Version{Original: change.SetAside.Original, Number: number - 1}
	messages, err := c.store.VersionMessages(conversation, *change.Show)
	if err != nil {
		return err
	}
	shown, err := decodeEntries(messages)
	if err != nil {
		return err
	}
	if len(shown) == 0 {
		return problem.New("Open the conversation again.", "That message has no version %d.", number)
	}
	if unknown := without(t.effects(left), t.effects(shown)); len(unknown) > 0 {
		latest := (&log{entries: shown}).last(kindUser)
		latest.Effects = append(latest.Effects, unknown...)
		change.Put = []store.Message{latest.stored()}
	}
	// A question belongs to a call of the version that is left, and an answer could not be used in another.
	if err := c.inbox.WithdrawAll(conversation, "The conversation went on with another version."); err != nil {
		return err
	}
	return c.store.SwitchVersion(conversation, change)
}

// settleLastCalls gives results to the calls that a crash left without, since those say what the version has done.
func (t *turn) settleLastCalls() error {
	calls := t.log.unanswered()
	if calls == nil {
		return nil
	}
	tasks, err := t.store.LeftTasks()
	if err != nil {
		return err
	}
	if slices.ContainsFunc(tasks, func(r store.Record) bool { return slices.Contains(calls.IDs, r.ID) }) {
		return problem.New("Continue the conversation first.", "A call of this version is still running at its server.")
	}
	t.log.add(calls.turn, kindResults, t.recall(calls))
	return nil
}

// repeatsEffects reports whether another version of the latest turn has had effects.
func repeatsEffects(entries []*entry) bool {
	for _, e := range slices.Backward(entries) {
		if len(e.Effects) > 0 || e.opensTurn() {
			return len(e.Effects) > 0
		}
	}
	return false
}

// without removes one occurrence from all for each element of some, so that what was done twice still counts twice.
func without(all, some []string) []string {
	for _, text := range some {
		if i := slices.Index(all, text); i >= 0 {
			all = slices.Delete(all, i, i+1)
		}
	}
	return all
}
