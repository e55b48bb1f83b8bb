package gate

import (
	"cmp"
	"context"
	stdjson "encoding/json"
	"errors"
	"fmt"
	"net/url"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"assent/policy"
	"assent/policy/args"
	"assent/policy/limits"
	"assent/policy/problem"
	"assent/store"
)

// asker puts a server's own questions to the user, during one call. Each is recorded before the
// server gets anything.
type asker struct {
	run  *run
	plan *plan
}

var errUnusable = errors.New("the server's question is malformed or too long")

// ask returns how the question ended: succeeded for a yes.
func (a *asker) ask(ctx context.Context, q Question, summary string, take func(*Answer) error) (Answer, policy.Status, error) {
	g, p, scope := a.run.turn.gate, a.plan, a.run.turn.scope
	q.ID, q.Conversation, q.Server, q.Tool = NewID(), scope.Conversation, p.member.Name, p.key.Name
	q.Step = q.ID
	answer, err := g.wait(ctx, &waiter{question: q, take: func(answer *Answer) error {
		if answer.Verdict != Approve {
			answer.Verdict = Deny
			return nil
		}
		return take(answer)
	}})
	status, why := policy.Succeeded, "You agreed."
	if ended, ok := errors.AsType[*refusal](err); ok {
		status, why = ended.status, "You did not answer."
	} else if answer.Verdict != Approve {
		status, why = policy.Denied, cmp.Or(answer.Unanswered, "You said no.")
	}
	_, err = g.store.Append(store.Record{
		ID: q.ID, Kind: store.KindQuestion, Workspace: scope.Workspace, Conversation: scope.Conversation, Turn: scope.Turn,
		ServerID: p.member.ID, Server: q.Server, Tool: q.Tool, Summary: q.Server + " " + summary, Asked: true, Why: why,
		Arguments: limits.Clip(p.mask(q.Message+prefixed("\n", q.URL)), argumentBytes), Outcome: store.Outcome{Status: status},
	}, []byte(answer.Content))
	return answer, status, err
}

func (a *asker) elicit(ctx context.Context, params stdjson.RawMessage) (stdjson.RawMessage, error) {
	var request struct {
		Mode    string         `json:"mode"`
		Message string         `json:"message"`
		Schema  jsontext.Value `json:"requestedSchema"`
		URL     string         `json:"url"`
	}
	if len(params) > limits.ResultBytes || json.Unmarshal(params, &request) != nil {
		return nil, errUnusable
	}
	q, summary := Question{Kind: AskForm, Message: request.Message, Schema: string(request.Schema)}, "asked you to fill in a form."
	take := func(answer *Answer) error { return fillIn(request.Schema, answer) }
	if request.Mode == "url" {
		if address, err := url.Parse(request.URL); err != nil || (address.Scheme != "https" && address.Scheme != "http") {
			return nil, errUnusable
		}
		q, summary = Question{Kind: AskAddress, Message: request.Message, URL: request.URL}, "asked you to open an address."
		take = func(answer *Answer) error {
			answer.Content = ""
			return a.run.turn.gate.options.OpenURL(request.URL)
		}
	} else if _, err := args.Check(request.Schema); err != nil {
		return nil, errUnusable
	}
	answer, status, err := a.ask(ctx, q, summary, take)
	if err != nil {
		return nil, err
	}
	reply := map[string]any{"action": cmp.Or(map[policy.Status]string{policy.Succeeded: "accept", policy.Denied: "decline"}[status], "cancel")}
	if status == policy.Succeeded && answer.Content != "" {
		reply["content"] = jsontext.Value(answer.Content)
	}
	return json.Marshal(reply)
}

// fillIn gives the fields that were left out their defaults, and checks the form.
func fillIn(schema []byte, answer *Answer) error {
	var form struct {
		Properties map[string]struct {
			Default jsontext.Value `json:"default"`
		} `json:"properties"`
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
	filled, err := json.Marshal(values, json.Deterministic(true))
	if err != nil {
		return err
	}
	frozen, err := args.NewSchema(schema).Freeze(filled, args.Host{})
	if err != nil {
		cause := problem.Of(err).Cause // It is worded for a model, up to the list of faults.
		_, faults, _ := strings.Cut(cause, ": ")
		return problem.New("Correct it and send it again.", "Your answer does not fit the form: %s", cmp.Or(faults, cause))
	}
	answer.Content = string(frozen.Bytes())
	return nil
}

// sample lets a server use the model. The model gets what the user saw, and none of the conversation.
func (a *asker) sample(ctx context.Context, params stdjson.RawMessage) (stdjson.RawMessage, error) {
	var request struct {
		System    string `json:"systemPrompt"`
		MaxTokens int    `json:"maxTokens"`
		Messages  []struct {
			Role    string         `json:"role"`
			Content jsontext.Value `json:"content"`
		} `json:"messages"`
	}
	complete := a.run.turn.scope.Sample
	if complete == nil || len(params) > limits.ResultBytes || json.Unmarshal(params, &request) != nil {
		return nil, errUnusable
	}
	system := a.plan.mask(request.System)
	shown := []string{prefixed("instructions: ", system)}
	var messages []SampleMessage
	for _, m := range request.Messages {
		text, ok := sampleText(m.Content)
		if !ok || (m.Role != "user" && m.Role != "assistant") {
			return nil, errUnusable
		}
		messages = append(messages, SampleMessage{m.Role, a.plan.mask(text)})
		shown = append(shown, fmt.Sprintf("%s: %s", m.Role, a.plan.mask(text)))
	}
	tokens := limits.SamplingTokens
	if request.MaxTokens > 0 {
		tokens = min(tokens, request.MaxTokens)
	}
	q := Question{Kind: AskSampling, Message: strings.TrimSpace(strings.Join(shown, "\n\n")), MaxTokens: tokens}
	if _, status, err := a.ask(ctx, q, "asked to use your model.", func(*Answer) error { return nil }); err != nil || status != policy.Succeeded {
		return nil, cmp.Or(err, errors.New("the user did not agree"))
	}
	text, model, err := complete(ctx, system, messages, tokens)
	if err != nil {
		return nil, err
	}
	return json.Marshal(map[string]any{
		"role": "assistant", "model": model, "stopReason": "endTurn", "content": map[string]string{"type": "text", "text": text},
	}, jsontext.AllowInvalidUTF8(true))
}

// sampleText reads one block or a list of them. Only text can be shown whole, so only text is taken.
func sampleText(content jsontext.Value) (string, bool) {
	if content.Kind() != '[' {
		content = []byte("[" + string(content) + "]")
	}
	var blocks []wireBlock
	if json.Unmarshal(content, &blocks) != nil {
		return "", false
	}
	var texts []string
	for _, block := range blocks {
		if block.Type != "text" || block.Text == nil {
			return "", false
		}
		texts = append(texts, *block.Text)
	}
	return strings.Join(texts, "\n"), true
}
