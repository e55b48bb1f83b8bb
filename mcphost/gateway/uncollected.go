package gateway

import (
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"assent/mcphost/inbox"
	"assent/mcphost/result"
	"assent/policy"
	"assent/policy/problem"
	"assent/store"
)

// A call is uncollected while the app has not been told how it ended. That is noted in its conversation, because
// any process may go on with it, and the app may come back for it on another connection.
const (
	// noteUncollected holds a call's key and its id. A later note with the same key takes its place.
	noteUncollected = "uncollected"
	// noteCollected holds the id of a call that the app no longer waits for.
	noteCollected = "collected"
	// noteInherited holds the id of another conversation's call whose result the app's model is taken to know.
	noteInherited = "inherited"
)

const (
	// resultLife is how long after it ran a call still answers for the same call made again.
	resultLife = time.Hour
	// followEvery is how soon a call that another process runs is seen to have ended.
	followEvery = 100 * time.Millisecond
	// resultLag is how long a result may trail its record on the way to the disk.
	resultLag = 5 * time.Second
	// applyKey is the key of the call that asks for a review.
	applyKey = "apply"
)

// keyOf is the same for two calls of one tool whose arguments differ only in spacing, escapes and the order of members.
func (g Gateway) keyOf(call inbox.Call) (string, error) {
	// Arguments that are not JSON stay as they are, for the gate to refuse.
	arguments, _ := jsontext.AppendFormat(nil, call.Arguments, jsontext.ReorderRawObjects(true), jsontext.PreserveRawStrings(false))
	return g.Store.Digest(append([]byte(call.Alias+"\x00"), arguments...))
}

func (g Gateway) noteUncollected(conversation, key, call string) {
	g.Store.AddNote(conversation, store.Note{Kind: noteUncollected, Body: []byte(key + " " + call)})
}

func (g Gateway) noteCollected(conversation, call string) {
	g.Store.AddNote(conversation, store.Note{Kind: noteCollected, Body: []byte(call)})
}

// inherited returns the ids in a conversation's notes of the kind [noteInherited].
func (g Gateway) inherited(conversation string) (calls []string, _ error) {
	notes, err := g.Store.Notes(conversation, noteInherited)
	for _, note := range notes {
		calls = append(calls, string(note.Body))
	}
	return calls, err
}

// uncollected returns the ids of a conversation's uncollected calls, by key.
func (g Gateway) uncollected(conversation string) (map[string]string, error) {
	notes, err := g.Store.Notes(conversation, noteUncollected, noteCollected)
	calls, keys := map[string]string{}, map[string]string{}
	for _, note := range notes {
		if body := string(note.Body); note.Kind == noteUncollected {
			key, call, _ := strings.Cut(body, " ")
			calls[key], keys[call] = call, key
		} else if calls[keys[body]] == body {
			delete(calls, keys[body])
		}
	}
	return calls, err
}

// leftBehind returns, by key, the conversations in which an app's ended connections have uncollected calls. A change set
// belongs to its own conversation, so no review is among them.
func (g Gateway) leftBehind(workspace, app string) (map[string]string, error) {
	conversations, err := g.Store.Conversations(workspace)
	if err != nil {
		return nil, err
	}
	open, err := g.Inbox.OpenQuestions()
	if err != nil {
		return nil, err
	}
	tasks, err := g.Store.RunningTasks()
	if err != nil {
		return nil, err
	}
	waiting := map[string]bool{}
	for _, task := range tasks {
		waiting[task.Conversation] = true
	}
	for _, e := range open {
		waiting[e.Conversation] = true
	}
	left := map[string]string{}
	for _, c := range conversations {
		if c.App != app || (!waiting[c.ID] && time.Since(c.Updated) > resultLife) {
			continue
		}
		calls, err := g.uncollected(c.ID)
		if delete(calls, applyKey); err != nil {
			return nil, err
		} else if len(calls) == 0 || g.Store.Connected(c.ID) { // A connection that lives will come back for its own.
			continue
		}
		for key := range calls {
			if left[key] == "" { // The latest conversation comes first.
				left[key] = c.ID
			}
		}
	}
	return left, nil
}

// earlierCall is what became of an uncollected call. With neither a question nor a reply, the call is to be made afresh.
type earlierCall struct {
	id string
	// question was still open, and this process now owns it.
	question *inbox.Entry
	// reply is how the call ended, and record what the history has of it.
	reply  *result.Reply
	record store.Record
}

// answers reports whether the reply stands for the same call in a conversation. What was staged is in the earlier call's change set
// alone, and a read that needs no approval is better made afresh.
func (e earlierCall) answers(conversation string) bool {
	return e.reply != nil && (e.record.Conversation == conversation || (!e.reply.Staged && (e.record.Effect || e.record.Asked)))
}

// follow finds a conversation's uncollected call. It waits while another process deals with it.
func (g Gateway) follow(ctx context.Context, conversation, key string) (earlierCall, error) {
	for {
		found, settled, err := g.lookUp(conversation, key)
		if !settled && err == nil && found.record.Status == policy.Running {
			err = g.resumeIfLeft(ctx, found.record)
		}
		if settled || err != nil {
			return found, err
		}
		select {
		case <-time.After(followEvery):
		case <-ctx.Done():
			return earlierCall{}, ctx.Err()
		}
	}
}

// resumeIfLeft follows a running call to its end, if that is a task which no process follows.
func (g Gateway) resumeIfLeft(ctx context.Context, record store.Record) error {
	left, err := g.Store.LeftTasks()
	if err != nil || !slices.ContainsFunc(left, func(r store.Record) bool { return r.ID == record.ID }) {
		return err
	}
	if cause := problem.Of(g.Gate.CheckTask(ctx, record)); cause != nil {
		return problem.New(cause.Remedy, "The same call was sent earlier, and its task cannot be followed yet. %s", cause.Cause)
	}
	if err = g.ResumeTask(ctx, record, nil); errors.Is(err, store.ErrSettled) { // Another process came first.
		return nil
	}
	return err
}

func (g Gateway) lookUp(conversation, key string) (found earlierCall, settled bool, err error) {
	calls, err := g.uncollected(conversation)
	if found.id = calls[key]; err != nil || found.id == "" {
		return found, true, err
	}
	questions, err := g.Inbox.Unsettled(found.id)
	switch {
	case err != nil:
		return found, true, err
	case len(questions) > 0 && key == applyKey:
		return found, true, nil // The gate takes up a review by itself.
	case len(questions) > 0:
		found.question = &questions[0]
		return found, questions[0].State == inbox.Paused && g.Inbox.Take(questions[0]), nil
	}
	// Whoever took the question has noted the call that came of it.
	if calls, err = g.uncollected(conversation); err != nil || calls[key] != found.id {
		return found, false, err
	}
	record, err := g.Store.Get(found.id)
	sinceEnd := time.Since(record.Time) - time.Duration(record.RunMS)*time.Millisecond
	switch found.record = record; {
	case errors.Is(err, store.ErrNotFound):
		return g.notBegun(conversation, key, found)
	case err != nil || record.Status == policy.Running:
		return found, false, err
	case record.Status == policy.Waiting || record.Status == policy.Expired || record.Status == policy.Cancelled:
		return found, true, nil
	case sinceEnd > resultLife:
		return found, true, nil
	}
	if _, err := g.Store.Result(found.id); err != nil && sinceEnd < resultLag {
		return found, false, nil
	}
	found.reply = new(g.Gate.Recall(found.id))
	return found, true, nil
}

// notBegun handles a call that has neither a question nor a record. If it is about to replace an earlier call, that call's
// question is still open. Otherwise it was withdrawn or its process died, and it never ran.
func (g Gateway) notBegun(conversation, key string, found earlierCall) (_ earlierCall, settled bool, _ error) {
	ids, err := g.Inbox.Waiting(conversation)
	for _, id := range ids {
		questions, err := g.Inbox.Unsettled(id)
		if err != nil || len(questions) == 0 {
			return found, false, err
		}
		if same, err := g.keyOf(questions[0].Call); err != nil || same == key {
			found.question = &questions[0]
			return found, err == nil && questions[0].State == inbox.Paused && g.Inbox.Take(questions[0]), err
		}
	}
	if err != nil {
		return found, true, err
	}
	if _, err = g.Store.Get(found.id); errors.Is(err, store.ErrNotFound) {
		return found, true, nil
	}
	return found, false, err // It began just now.
}
