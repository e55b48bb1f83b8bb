package chat

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"assent/mcphost/chat/toolbox"
	"assent/mcphost/gate"
	"assent/mcphost/inbox"
	"assent/mcphost/memory"
	"assent/mcphost/model"
	"assent/mcphost/result"
	"assent/policy"
	"assent/policy/problem"
	"assent/store"
)

// turn is one run of the loop.
type turn struct {
	*Chat
	id           string
	conversation store.Conversation
	log          *log
	feed         *feed
	options      Options
	memory       *memory.Memory
	toolTracker  toolTracker

	model *client
	calls *gate.Turn
	tools *toolbox.Box
	// thread is the context as the model gets it, or nil when that must be made again.
	thread *model.Thread
	// window is the model's context in tokens, lowered when the model proves it smaller.
	window   int
	textOnly bool
	// noTools says that the model has refused a request for offering tools.
	noTools bool
	// staleBefore is the first message whose replay data the provider may still accept.
	staleBefore int64
	// resuming says that the turn is an earlier one, opened again. expired says that a question went unanswered for too long.
	resuming, expired bool
	// again holds the calls that the turn proposes before it asks the model, retries the ids of their
	// earlier proposals, and resumed their questions.
	again   []gate.Proposal
	retries []string
	resumed []inbox.Entry
	// answeredReview says that the user has answered the paused review of the change set, and reviewAgain that it is to be asked again.
	answeredReview, reviewAgain bool
	// settled, unless it is nil, is how the turn ends once its questions are dealt with. The model is then not asked.
	settled *End
	// replaced is the message of which the turn began a new version, if any. regenerating says that the user did not edit it.
	replaced     *entry
	regenerating bool

	meter   meter
	repeats repeats
}

// begin stores a user's message, as a new version of the one at replaces if that is not zero.
func (t *turn) begin(message entry, replaces int64) error {
	if t.conversation.Title == "" {
		title := Title(message.Message.Text)
		if title == "" && len(message.Attached) > 0 {
			title = Title(message.Attached[0].Name)
		}
		t.store.TitleConversation(t.conversation.ID, title)
	}
	// The model is about to hear that those calls were not run, and that must stay true.
	if err := t.inbox.WithdrawAll(t.conversation.ID, "The conversation went on without an answer."); err != nil {
		return err
	}
	t.rememberAttached(message.Attached)
	if t.id = store.NewID(); replaces != 0 {
		return t.replace(message, replaces)
	}
	message.News = t.log.reviewNotes()
	t.record(kindUser, message)
	return nil
}

func (t *turn) rememberAttached(all []attached) {
	for _, a := range all {
		if a.Call != "" {
			_ = t.memory.Attach(a.Call) // Retention may have erased it.
		}
	}
}

// effects lists what the calls among some entries may have changed. Staged calls changed nothing if all of their set was discarded.
func (t *turn) effects(entries []*entry) []string {
	var all []string
	applied := func(card result.Card) bool {
		return card.Tool == policy.ApplyChanges && (card.Changed > 0 || card.Status == policy.Unknown)
	}
	discarded := !t.roster.BuiltIn().Stages.Set(t.conversation.ID).Pending() &&
		!slices.ContainsFunc(entries, func(e *entry) bool { return slices.ContainsFunc(e.Cards, applied) })
	for _, e := range entries {
		all = append(all, e.Effects...)
		for _, card := range e.Cards {
			if card.Staged && discarded || (card.Status != policy.Succeeded && card.Status != policy.Failed && card.Status != policy.Unknown) {
				continue
			}
			if record, err := t.store.Get(card.ID); err != nil || record.Effect {
				all = append(all, card.Summary+" ("+string(card.Status)+")")
			}
		}
	}
	return all
}

// record stores an entry, and passes it on to the model and the user.
func (t *turn) record(k kind, e entry) *entry {
	added := t.log.add(t.id, k, e)
	if t.thread != nil && added.isModelMessage() {
		t.thread.Add(t.modelMessage(added))
	}
	t.feed.stored(added)
	return added
}

// loop runs the turn to its end, and says why it ended.
func (t *turn) loop(ctx context.Context) End {
	noModel := t.open(ctx)
	defer t.toolTracker.stopWarming()
	// What the user has answered is done even if the model cannot be reached afterwards.
	if end, over := t.beginResumed(ctx); over {
		return end
	}
	if noModel != nil {
		return ending(ctx, noModel)
	}
	ctx, cancel := t.limitTime(ctx)
	defer cancel()
	end := t.steps(ctx)
	if end.Reason == Stopped && errors.Is(context.Cause(ctx), errOverTime) {
		return End{Reason: OverBudget, Problem: t.meter.exhausted()}
	}
	return end
}

// steps asks the model and runs its calls, until one of them ends the turn.
func (t *turn) steps(ctx context.Context) End {
	if calls := t.log.unfinished(); t.resuming && len(calls) > 0 {
		if err := t.refresh(); err != nil {
			return ending(ctx, err)
		} else if end, over := t.step(ctx, model.Message{Calls: calls}, nil); over {
			return end
		}
	}
	for steps := 0; ; steps++ {
		if end, over := t.overBudget(steps); over {
			return end
		} else if steps > 0 {
			t.showSpending()
		}
		t.takeQueued(ctx)
		reply, err := t.ask(ctx)
		if err != nil || len(reply.Calls) == 0 {
			if reply.Text != "" || reply.Reasoning != "" {
				t.record(kindAssistant, entry{Message: reply, Final: err == nil})
			}
			if err == nil && t.meter.exhausted() == nil && t.takeQueued(ctx) {
				continue // The changes so far wait for one review, after this answer too.
			}
			return ending(ctx, err)
		}
		if end, over := t.step(ctx, reply, propose(reply)); over {
			return end
		}
	}
}

func ending(ctx context.Context, err error) End {
	switch {
	case err == nil:
		return End{Reason: Finished}
	case ctx.Err() != nil:
		return End{Reason: Stopped}
	case errors.Is(err, model.ErrLength):
		return End{Reason: Length, Problem: problem.Of(err)}
	}
	return End{Reason: Failed, Problem: problem.Of(err)}
}

// open begins the gate's turn, and finds the model. Its error is the model's alone.
func (t *turn) open(ctx context.Context) (err error) {
	latest := t.log.last(kindUser)
	if t.model, err = t.client(t.conversation.Model); err == nil {
		t.model = t.model.withContextSize(ctx)
		t.window = t.model.Context()
		t.tools = toolbox.New(t.model.Client, &t.indexes, latest.Message.Text, t.log.picks())
		err = t.startMeter()
	}
	scope := gate.Scope{
		Workspace: t.conversation.Workspace, Caller: inbox.Caller{Conversation: t.conversation.ID, Turn: t.id}, Memory: t.memory,
		Redo: repeatsEffects(t.log.entries), Unattended: t.options.Unattended, OnCard: t.feed.card,
	}
	if err == nil {
		scope.Sample = t.sample
	}
	t.calls = t.gate.Begin(scope)
	return err
}

// contextFraction returns the bytes that fill one part in n of the model's context.
func (t *turn) contextFraction(n int) int { return t.window * model.BytesPerToken / n }

func (t *turn) sample(
	ctx context.Context, system string, messages []gate.SampleMessage, maxTokens int,
) (text, modelName string, err error) {
	reply, err := t.model.sample(ctx, system, messages, maxTokens, model.Watcher{Retry: t.feed.retry})
	size := len(system)
	for _, m := range messages {
		size += len(m.Text)
	}
	t.count(reply, size/model.BytesPerToken)
	return reply.Message.Text, t.model.settings.ID, err
}

// count adds a reply to the turn's spending. Sent is the request's size in tokens, as far as it is known here.
func (t *turn) count(reply model.Reply, sent int) {
	m := reply.Message
	written := len(m.Text) + len(m.Reasoning)
	for _, call := range m.Calls {
		written += len(call.Name) + len(call.Arguments)
	}
	if written == 0 { // A request that was refused costs nothing.
		sent = 0
	}
	t.meter.add(reply.Usage, store.Usage{Input: sent, Output: written / model.BytesPerToken})
}

// shrinks is how often one step may find the model's context smaller than was thought.
const shrinks = 3

// ask gets the model's next message. With an error, the message holds what text had come.
func (t *turn) ask(ctx context.Context) (model.Message, error) {
	for overflows := 0; ; {
		if err := t.prepare(ctx); err != nil {
			return model.Message{}, err
		}
		reply, err := t.reply(ctx)
		t.count(reply, t.thread.Tokens())
		switch silent := reply.Message.Text == "" && reply.Message.Reasoning == ""; {
		case errors.Is(err, model.ErrFiles) && !t.textOnly:
			t.noticeRefusedFiles()
			t.textOnly, t.thread = true, nil
		case errors.Is(err, model.ErrTools) && !t.noTools:
			t.noticeRefusedTools()
			t.noTools, t.thread = true, nil
		case errors.Is(err, model.ErrReplay) && t.staleBefore == 0:
			t.staleBefore, t.thread = t.log.next(), nil
		case errors.Is(err, model.ErrOverflow) && silent && overflows < shrinks:
			overflows++
			t.window = min(t.window, t.model.Context(), t.thread.Tokens()) * 3 / 4
			// Where only the last step is left, its results go too. The model can read them again, fewer at a time.
			if done, failure := t.compact(ctx); !done && (failure != nil || !t.clear(0, 0)) {
				return reply.Message, cmp.Or(failure, err)
			}
		default:
			return reply.Message, err
		}
	}
}

func (t *turn) watcher() model.Watcher {
	item := Item{Key: key(t.log.next()), Seq: t.log.next(), Turn: t.id, Kind: ItemAssistant}
	return model.Watcher{
		Sent:      t.store.FlushSoon,
		Text:      func(piece string) { t.feed.piece(item, UpdateText, piece) },
		Reasoning: func(piece string) { t.feed.piece(item, UpdateReasoning, piece) },
		Retry:     t.feed.retry,
	}
}

// prepare brings the thread up to date, clears old results, and compacts a context that is still nearly full.
func (t *turn) prepare(ctx context.Context) error {
	if err := t.refresh(); err != nil {
		return err
	}
	if t.clearOld() {
		if err := t.refresh(); err != nil {
			return err
		}
	}
	if !t.tools.Crowded() && t.thread.Tokens() <= t.window*4/5 {
		return nil
	}
	if _, err := t.compact(ctx); err != nil {
		return err
	}
	if t.tools.Crowded() { // there was nothing to summarise
		t.tools.Reset(nil)
	}
	return t.refresh()
}

// refresh makes the thread again if what the model is offered has changed.
func (t *turn) refresh() error {
	available, err := t.toolTracker.current(t.conversation.Workspace, t.calls)
	if err != nil {
		return err
	}
	if t.tools.Update(available, t.contextFraction(4), t.toolTracker.warm) {
		t.thread = nil
		if picks := t.tools.Picks(); len(picks) > 0 && !slices.Equal(picks, t.log.picks()) {
			t.record(kindTools, entry{Tools: picks})
		}
	}
	if t.thread != nil {
		return nil
	}
	setup := model.ThreadOptions{System: systemPrompt(available, time.Now()), Tools: t.tools.Definitions(), TextOnly: t.textOnly}
	if t.noTools {
		setup.System, setup.Tools = setup.System+withoutTools, nil
	}
	t.thread = t.model.Thread(setup)
	summary, messages := t.log.context()
	for i, e := range messages {
		m := t.modelMessage(e)
		if e.seq < t.staleBefore {
			m = m.WithoutReplay()
		}
		if i == 0 {
			m.Text = preface(t.tools, t.contextFraction(8), summary) + m.Text
		}
		t.thread.Add(m)
	}
	return nil
}

// finish stores a turn's end, and makes all of the turn durable.
func (t *turn) finish(end End) *entry {
	if end.Usage, end.Spending = t.meter.read(); end.Usage != (store.Usage{}) {
		t.store.AddUsage(t.conversation.ID, t.id, end.Usage)
	}
	last := &entry{seq: t.log.next(), turn: t.id, kind: kindEnd, End: &end, Budget: t.options.Budget, MaxSteps: t.options.MaxSteps}
	if t.log.unanswered() == nil { // Otherwise a task runs on, and its result must come next.
		last = t.log.add(t.id, kindEnd, *last)
	}
	if err := errors.Join(t.store.Flush(), t.inbox.Release(inbox.IDs(t.resumed)...)); err != nil {
		end.Reason, end.Problem = Failed, problem.Of(err)
	}
	return last
}
