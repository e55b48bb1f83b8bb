package gate

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/url"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"assent/mcphost/inbox"
	"assent/policy"
	"assent/policy/args"
	"assent/policy/limits"
	"assent/store"
)

// serverQuestions puts a server's own questions to the user, during one call. Each is recorded before the
// server gets anything.
type serverQuestions struct {
	turn *Turn
	call admitted
}

var errUnusable = errors.New("the server's question is malformed or too long")

// ask puts one question to the user and returns its status, which is succeeded if the user agreed.
func (a serverQuestions) ask(ctx context.Context, q inbox.Question, summary string) (inbox.Answer, policy.Status, error) {
	t, m := a.turn, a.call.member
	q.ID, q.Workspace, q.Caller, q.Server, q.Tool = store.NewID(), t.scope.Workspace, t.scope.Caller, m.Name, a.call.Tool
	q.Step = q.ID
	answer, err := t.inbox.Ask(ctx, inbox.Request{Entry: inbox.Entry{Question: q, ServerID: m.ID}, Unattended: t.scope.Unattended})
	status, why := policy.Succeeded, "You agreed."
	switch {
	case errors.Is(err, inbox.ErrPaused):
		status, why = policy.Expired, "You did not answer."
	case err != nil:
		status, why = policy.Cancelled, "You did not answer."
	case answer.Choice != inbox.Approve:
		status, why = policy.Denied, cmp.Or(answer.Unanswered, "You said no.")
	}
	_, err = t.store.Append(store.Record{
		ID: q.ID, Kind: store.KindQuestion, Workspace: q.Workspace, Conversation: q.Conversation, Turn: q.Turn, Settles: q.ID,
		ServerID: m.ID, Server: q.Server, Tool: q.Tool, Summary: q.Server + " " + summary, Asked: true, Why: why,
		Arguments: limits.Clip(a.call.mask(strings.TrimSpace(q.Message+"\n"+q.URL)), argumentBytes), Outcome: store.Outcome{Status: status},
	}, []byte(answer.Content))
	return answer, status, err
}

func (a serverQuestions) elicit(ctx context.Context, params jsontext.Value) (jsontext.Value, error) {
	var request struct {
		Mode    string         `json:"mode"`
		Message string         `json:"message"`
		Schema  jsontext.Value `json:"requestedSchema"`
		URL     string         `json:"url"`
	}
	if len(params) > limits.ResultBytes || json.Unmarshal(params, &request) != nil {
		return nil, errUnusable
	}
	q, summary := inbox.Question{Kind: inbox.AskForm, Message: request.Message, Schema: string(request.Schema)}, "asked you to fill in a form."
	if request.Mode == "url" {
		if address, err := url.Parse(request.URL); err != nil || (address.Scheme != "https" && address.Scheme != "http") {
			return nil, errUnusable
		}
		q, summary = inbox.Question{Kind: inbox.AskAddress, Message: request.Message, URL: request.URL}, "asked you to open an address."
	} else if _, err := args.Check(request.Schema); err != nil {
		return nil, errUnusable
	}
	answer, status, err := a.ask(ctx, q, summary)
	if err != nil {
		return nil, err
	}
	reply := map[string]any{"action": cmp.Or(map[policy.Status]string{policy.Succeeded: "accept", policy.Denied: "decline"}[status], "cancel")}
	if status == policy.Succeeded && answer.Content != "" {
		reply["content"] = jsontext.Value(answer.Content)
	}
	return json.Marshal(reply)
}

// sample lets a server use the model. The model gets what the user saw, and none of the conversation.
func (a serverQuestions) sample(ctx context.Context, params jsontext.Value) (jsontext.Value, error) {
	var request struct {
		System    string `json:"systemPrompt"`
		MaxTokens int    `json:"maxTokens"`
		Messages  []struct {
			Role    string         `json:"role"`
			Content jsontext.Value `json:"content"`
		} `json:"messages"`
	}
	complete := a.turn.scope.Sample
	if complete == nil || len(params) > limits.ResultBytes || json.Unmarshal(params, &request) != nil {
		return nil, errUnusable
	}
	system := a.call.mask(request.System)
	var shown []string
	if system != "" {
		shown = append(shown, "instructions: "+system)
	}
	var messages []SampleMessage
	for _, m := range request.Messages {
		text, ok := sampleText(m.Content)
		if !ok || (m.Role != "user" && m.Role != "assistant") {
			return nil, errUnusable
		}
		messages = append(messages, SampleMessage{m.Role, a.call.mask(text)})
		shown = append(shown, fmt.Sprintf("%s: %s", m.Role, a.call.mask(text)))
	}
	tokens := limits.SamplingTokens
	if request.MaxTokens > 0 {
		tokens = min(tokens, request.MaxTokens)
	}
	q := inbox.Question{Kind: inbox.AskSampling, Message: strings.TrimSpace(strings.Join(shown, "\n\n")), MaxTokens: tokens}
	if _, status, err := a.ask(ctx, q, "asked to use your model."); err != nil || status != policy.Succeeded {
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
	var blocks []struct {
		Type string  `json:"type"`
		Text *string `json:"text"`
	}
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
