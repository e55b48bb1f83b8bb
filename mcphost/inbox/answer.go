package inbox

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"assent/policy/args"
	"assent/policy/limits"
	"assent/policy/problem"
	"assent/store"
)

// handOver bounds the wait for another process to take an answer. One that is frozen takes it when it wakes.
const handOver = 10 * time.Second

// Answer settles open questions: all of them, or none. It returns those that were paused, which
// this process now owns. The caller must run their calls again, and then [Inbox.Release] them.
func (in *Inbox) Answer(ctx context.Context, answers ...Answer) ([]Entry, error) {
	var ids []string
	for _, answer := range answers {
		ids = append(ids, answer.ID)
	}
	entries, err := in.entries(ids...)
	if err != nil {
		return nil, err
	}
	encoded, makesRule := map[string][]byte{}, false
	var settling []string
	for _, answer := range answers {
		i := slices.IndexFunc(entries, func(e Entry) bool { return e.ID == answer.ID })
		if i < 0 || entries[i].Answer != nil || encoded[answer.ID] != nil || in.stopped(answer.ID) {
			return nil, errNotOpen
		}
		if answer.Version != entries[i].Version {
			return nil, problem.New("Look at it again.", "That question has changed since it was shown, so your answer was not used.")
		}
		if answer, err = in.accept(entries[i].Question, answer); err != nil {
			return nil, err
		}
		if answer.Choice == Later && entries[i].State == Paused {
			continue // It is already left for later.
		}
		// A review that is put off is paused by its asker, which must not be taken for that asker's death.
		if !entries[i].IsReview() || (answer.Choice != Later && answer.Unanswered == "") {
			settling = append(settling, answer.ID)
		}
		makesRule = makesRule || answer.Offer != ""
		if encoded[answer.ID], err = encode(answer); err != nil {
			return nil, err
		}
	}
	askers := in.waitersOf(ids...)
	adopted, err := in.deliver(ctx, encoded, settling)
	if err == nil && makesRule {
		in.dismissAnswered(ctx, askers)
	}
	return adopted, err
}

// deliver stores answers, and sees that each that settles its question reaches a live owner or is adopted here.
func (in *Inbox) deliver(ctx context.Context, answers map[string][]byte, settling []string) ([]Entry, error) {
	adopted, err := in.store.Answer(answers)
	if err != nil {
		return nil, err
	}
	in.Wake()
	in.options.OnChange()
	ctx, cancel := context.WithTimeout(ctx, handOver)
	defer cancel()
	for _, id := range settling {
		if in.orphaned(ctx, id) {
			more, _ := in.store.Answer(map[string][]byte{id: answers[id]}) // It fails where somebody else answered first.
			adopted = append(adopted, more...)
		}
	}
	if len(adopted) == 0 {
		return nil, nil
	}
	return in.entries(adopted...)
}

// orphaned waits for another process to take an answer, and reports whether it died first.
func (in *Inbox) orphaned(ctx context.Context, id string) bool {
	for {
		found, err := in.store.Questions(id)
		switch {
		case err != nil || len(found) == 0 || found[0].Taken || found[0].Holder == store.ThisProcess:
			return false
		case found[0].Holder == store.Nobody:
			return true
		}
		select {
		case <-time.After(pollEvery / 4):
		case <-ctx.Done():
			return false
		}
	}
}

// accept returns an answer as its asker will act on it: a yes or a no. Its error leaves the question open.
func (in *Inbox) accept(q Question, answer Answer) (Answer, error) {
	answer.At = time.Now()
	if q.Approval != nil {
		return q.Approval.accept(answer)
	}
	var err error
	switch {
	case answer.Choice != Approve:
		answer.Choice, answer.Content = Deny, ""
	case q.Kind == AskForm:
		err = fillIn([]byte(q.Schema), &answer)
	case q.Kind == AskAddress:
		answer.Content, err = "", in.options.OpenURL(q.URL)
	}
	return answer, err
}

// accept turns a grant into a yes with its rule, and refuses a rule that does not go with the answer.
func (a *Approval) accept(answer Answer) (_ Answer, err error) {
	switch {
	case answer.Choice == Grant && !a.Grantable:
		return Answer{
			ID: answer.ID, Version: answer.Version, Choice: Deny, Unanswered: "A call of this class cannot be granted, only approved.",
		}, nil
	case answer.Choice == Grant:
		answer.Choice = Approve
		if i := slices.IndexFunc(a.Offers, func(o OfferedRule) bool { return o.Grant }); i >= 0 {
			answer.Offer = a.Offers[i].ID
		}
	case answer.Choice == Later && len(a.Changes) > 0:
		return Answer{ID: answer.ID, Version: answer.Version, Choice: Later}, nil
	case answer.Choice != Approve:
		answer.Choice = Deny
	}
	if answer.Skip, err = a.choose(answer.Skip); err != nil {
		return answer, err
	}
	if answer.Include, err = a.choose(answer.Include); err != nil {
		return answer, err
	}
	fits := func(o OfferedRule) bool { return o.ID == answer.Offer && o.Block == (answer.Choice == Deny) }
	if answer.Offer != "" && !slices.ContainsFunc(a.Offers, fits) {
		return answer, problem.New("Choose one that the dialog offers.", "That rule does not go with this answer.")
	}
	return answer, nil
}

// fillIn gives the fields that were left out their defaults, and checks the form.
func fillIn(schema []byte, answer *Answer) error {
	var form struct {
		Properties map[string]struct {
			Title   string         `json:"title"`
			Default jsontext.Value `json:"default"`
		} `json:"properties"`
		Required []string `json:"required"`
	}
	_ = json.Unmarshal(schema, &form) // A form that cannot be read has no defaults.
	var values map[string]jsontext.Value
	if err := json.Unmarshal([]byte(cmp.Or(answer.Content, "{}")), &values); err != nil || values == nil {
		return problem.New("Give a JSON object.", "The form's values cannot be read.")
	}
	for name, property := range form.Properties {
		if _, given := values[name]; !given && len(property.Default) > 0 {
			values[name] = property.Default
		}
	}
	label := func(name string) string {
		return "“" + limits.Clip(cmp.Or(form.Properties[name].Title, name), 100) + "”"
	}
	for _, name := range form.Required {
		// JSON Schema accepts empty text for a required field, but a person who leaves a field empty has not answered it.
		var text string
		if value, given := values[name]; !given || value.Kind() == '"' && json.Unmarshal(value, &text) == nil && strings.TrimSpace(text) == "" {
			return problem.New("Fill it in and send it again.", "Your answer does not fit the form: %s is required.", label(name))
		}
	}
	filled, err := json.Marshal(values, json.Deterministic(true))
	if err != nil {
		return err
	}
	frozen, err := args.NewFormSchema(schema).Freeze(filled, args.Host{})
	if err != nil {
		cause := problem.Of(err).Cause // It is worded for a model, up to the list of faults.
		_, faults, _ := strings.Cut(cause, ": ")
		for name := range form.Properties {
			faults = strings.ReplaceAll(faults, "at /"+name+", ", "in "+label(name)+", ")
		}
		return problem.New("Correct it and send it again.", "Your answer does not fit the form: %s", cmp.Or(faults, cause))
	}
	answer.Content = string(frozen.Bytes())
	return nil
}
