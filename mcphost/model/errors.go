package model

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"

	"github.com/go-json-experiment/json/jsontext"

	"assent/policy/limits"
	"assent/policy/problem"
	"assent/policy/rawjson"
)

// The failures that a caller can do something about. They are found with [errors.Is].
var (
	// ErrOverflow means that the conversation must be shortened.
	ErrOverflow = errors.New("longer than the model can read")
	// ErrFiles means that the thread must be made again with [ThreadOptions.TextOnly].
	ErrFiles = errors.New("could not take an image or a PDF")
	// ErrReplay means that the thread must be made again without the messages' replay data,
	// as happens when the key has changed to another account's.
	ErrReplay = errors.New("no longer accepts the model's earlier reasoning")
	// ErrTools means that the thread must be made again without tools.
	ErrTools = errors.New("cannot use tools")
	// ErrUnreachable means that no connection could be made.
	ErrUnreachable = errors.New("Could not reach")
	// ErrLength means that the reply's text is good as far as it goes.
	ErrLength = errors.New("reached its length limit")
)

var (
	errCut       = errors.New("stream ended early")
	errTruncated = errors.New("prompt truncated")
	errHuge      = errors.New("stream too large")
	errStalled   = errors.New("stream stalled")
	errDeclined  = errors.New("model declined")
	errEmpty     = errors.New("empty reply")
	errBroken    = errors.New("unreadable reply")
	errBadCall   = errors.New("unreadable call")
	errNotModel  = errors.New("not a model's reply")
)

// refusal is an error that a provider sent, as a status or within a stream.
type refusal struct {
	status  int
	header  http.Header
	message string
	// lower is the whole body in lower case, codes and types included.
	lower string
}

func newRefusal(status int, header http.Header, body []byte) *refusal {
	return &refusal{status: status, header: header, message: messageIn(body, 5), lower: strings.ToLower(string(body))}
}

// streamRefusal reads an error event, giving it the status that it would have had before the stream began.
func streamRefusal(body []byte) *refusal {
	r := newRefusal(http.StatusBadRequest, nil, body)
	switch {
	case r.mentions("rate_limit", "rate limit", `"code":429`, planLimit):
		r.status = http.StatusTooManyRequests
	case r.mentions("overloaded", "server_error", "api_error", `"code":50`, "usage_unavailable", "user_unavailable"):
		r.status = http.StatusServiceUnavailable
	}
	return r
}

// messageIn finds the sentence in an error body. Providers nest it under "error", and Gemini in a list.
func messageIn(body jsontext.Value, depth int) string {
	var list []jsontext.Value
	var fields struct {
		Error   jsontext.Value `json:"error"`
		Message jsontext.Value `json:"message"`
		Detail  jsontext.Value `json:"detail"`
		// OpenRouter's own message says only that the provider behind it refused.
		Metadata struct {
			Raw string `json:"raw"`
		} `json:"metadata"`
	}
	switch {
	case depth > 0 && decode(body, &list) == nil && len(list) > 0:
		return messageIn(list[0], depth-1)
	case depth > 0 && decode(body, &fields) == nil:
		upstream := cmp.Or(messageIn(jsontext.Value(fields.Metadata.Raw), depth-1), fields.Metadata.Raw)
		return cmp.Or(messageIn(fields.Error, depth-1), upstream, rawjson.Text(fields.Message), rawjson.Text(fields.Detail))
	}
	return rawjson.Text(body)
}

func (r *refusal) Error() string { return "status " + strconv.Itoa(r.status) }

func (r *refusal) mentions(words ...string) bool {
	return slices.ContainsFunc(words, func(word string) bool { return strings.Contains(r.lower, word) })
}

func (r *refusal) unpaid() bool {
	return r.status == http.StatusPaymentRequired || r.mentions("insufficient_quota", "credit balance")
}

// affordable returns how many tokens OpenRouter says that the balance pays for. Without a cap it reserves the longest reply.
func (r *refusal) affordable() (tokens int) {
	if _, rest, ok := strings.Cut(r.lower, "can only afford "); ok && r.status == http.StatusPaymentRequired {
		_, _ = fmt.Sscanf(rest, "%d", &tokens) // Without a number, nothing is affordable.
	}
	return tokens
}

// exhausted reports whether a limit was reached that no short wait will lift.
func (r *refusal) exhausted() bool {
	return r.status == http.StatusTooManyRequests && r.mentions("limit: 0", "perday", "enforced_spend_limit_reached", planLimit)
}

func (r *refusal) busy() bool {
	return r.status == http.StatusRequestTimeout ||
		r.status >= http.StatusInternalServerError && r.status != http.StatusNotImplemented && !r.mentions("requires more system memory")
}

// groqBadCall is the code of Groq's refusal when its model wrote a call that it could not read.
const groqBadCall = "tool_use_failed"

// retryDelay says whether a failure may pass by itself, and how long to wait for that.
func retryDelay(err error, retries int) (time.Duration, bool) {
	if retries >= limits.ModelRetries {
		return 0, false
	}
	r, ok := errors.AsType[*refusal](err)
	if !ok || r.mentions(groqBadCall) {
		return 0, retries == 0 && (ok || dropped(err) || errors.Is(err, errBadCall))
	}
	if r.unpaid() || r.exhausted() || r.header.Get("X-Should-Retry") == "false" || r.status != http.StatusTooManyRequests && !r.busy() {
		return 0, false
	}
	wait, asked := time.Second<<retries, r.header.Get("Retry-After")
	if _, detail, ok := strings.Cut(r.lower, `"retrydelay"`); ok && asked == "" { // Gemini says it in the body
		asked, _, _ = strings.Cut(strings.TrimLeft(detail, `:" `), `s"`)
	}
	if seconds, err := time.ParseDuration(asked + "s"); err == nil {
		wait = seconds
	} else if at, err := http.ParseTime(asked); err == nil {
		wait = time.Until(at)
	}
	return max(wait, 0), wait <= limits.ModelWait
}

// dropped reports whether a connection was lost before any answer, as one that sat idle can be.
func dropped(err error) bool {
	op, ok := errors.AsType[*net.OpError](err)
	return ok && (op.Op == "read" || op.Op == "write") || errors.Is(err, io.EOF)
}

const (
	tryAgain     = "Try again, or choose another model."
	checkAddress = "Check the model's address and its kind of API in Settings."
)

// explain turns a failed request into words for a person.
func (c *Client) explain(err error, hasFiles bool) *problem.Problem {
	if r, ok := errors.AsType[*refusal](err); ok {
		return c.explainRefusal(r, hasFiles)
	}
	if known, ok := errors.AsType[*problem.Problem](err); ok {
		return known
	}
	if _, ok := errors.AsType[*tls.CertificateVerificationError](err); ok {
		return problem.New("Check the address, and this computer's date and trusted certificates.",
			"The certificate of %s is not trusted.", c.host)
	}
	switch {
	case errors.Is(err, ErrOverflow):
		return overflow("")
	case errors.Is(err, errTruncated):
		return problem.New("Raise the context size in the model's server. If you cannot, enter its size under the model's options in Settings.",
			"The conversation is %w, and %s dropped a part of it, so the answer cannot be relied on.", ErrOverflow, c.host)
	case errors.Is(err, ErrLength):
		return problem.New("Continue, or ask for less at a time.", "The answer %w before it was finished.", ErrLength)
	case errors.Is(err, errCut):
		return problem.New(tryAgain, "The answer from %s was cut off before it was finished.", c.host)
	case errors.Is(err, errHuge):
		return problem.New("Ask for less at a time, or choose another model.",
			"The answer from %s is larger than %d MiB.", c.host, limits.ModelStreamBytes>>20)
	case errors.Is(err, errStalled), errors.Is(err, context.DeadlineExceeded):
		return problem.New("Check that the model is running and the address is right, then try again.", "%s did not answer in time.", c.host)
	case errors.Is(err, errDeclined):
		return problem.New("Reword the message, or choose another model.", "The model declined to answer.")
	case errors.Is(err, errEmpty):
		return problem.New(tryAgain, "The model gave an empty answer.")
	case errors.Is(err, errBadCall):
		return problem.New(tryAgain, "The model wrote a call to a tool that cannot be read.")
	case errors.Is(err, errBroken):
		return problem.New(tryAgain, "The answer from %s was malformed.", c.host)
	case errors.Is(err, errNotModel):
		return problem.New(checkAddress, "%s answered, but not as a model does.", c.host)
	}
	return problem.New("Check the model's address in Settings, your connection, and that a local model's server is running.",
		"%w %s (%s).", ErrUnreachable, c.host, c.displayable(err.Error()))
}

func (c *Client) explainRefusal(r *refusal, hasFiles bool) *problem.Problem {
	said := ""
	if r.message != "" {
		said = fmt.Sprintf(" It said: “%s”", c.displayable(r.message))
	}
	if c.profile.plan {
		if known := c.explainPlan(r, said); known != nil {
			return known
		}
	}
	switch {
	case r.status < http.StatusBadRequest:
		return problem.New("If you trust the new address, enter it in Settings.",
			"%s redirects to “%s”, and Assent does not follow redirects.", c.host, c.displayable(r.header.Get("Location")))
	case r.unpaid():
		return problem.New("Add credit with the provider, or choose another model.", "The account at %s has no credit left.%s", c.host, said)
	case r.exhausted():
		return problem.New("Choose another model, raise the limit with the provider, or wait until it is renewed.",
			"The account at %s has no quota left for this model, or its plan does not include it.%s", c.host, said)
	case r.mentions("anthropic-workspace-id"):
		return problem.New(
			`Add the extra header "anthropic-workspace-id: ID" under the model's options, with the workspace's ID from the Claude Console. `+
				"Or use a key that was made inside one workspace.", "%s needs to know which workspace this key is used in.%s", c.host, said)
	case r.mentions(groqBadCall):
		return c.explain(errBadCall, hasFiles)
	case r.status == http.StatusTooManyRequests:
		return problem.New("Wait a little and try again, or choose another model.", "%s is limiting requests.%s", c.host, said)
	case r.status == http.StatusUnauthorized && c.key == "":
		return problem.New("Add the key to this model in Settings.", "%s needs a key, and none is set.", c.host)
	case r.status == http.StatusUnauthorized, r.status == http.StatusForbidden, r.mentions("api key"):
		return problem.New("Check the model's key in Settings, and that it may use this model.", "%s did not accept the key.%s", c.host, said)
	case r.status == http.StatusRequestEntityTooLarge, r.mentions("context_length", "context length", "context size",
		"context window", "context limit", "prompt is too long", "maximum number of tokens", "payload size exceeds",
		"maximum prompt length", "input is too long", "exceeded model token limit", "reduce the length of the messages", "context overflows"):
		return overflow(said)
	case r.mentions("does not support tools", "support tool use",
		"enable-auto-tool-choice", "requires --jinja", "`tool calling` is not supported"):
		return problem.New("It can still chat. For work with files and servers, choose a model that can.", "The model %w.%s", ErrTools, said)
	case r.mentions("requires more system memory"):
		return problem.New("Choose a smaller model, or enter a smaller context size under the model's options in Settings.",
			"The model does not fit in the computer's memory.%s", said)
	case r.mentions("invalid_encrypted_content", "thought signature", "thought_signature", "`signature`", "`thinking`"):
		return problem.New("Start a new conversation, or choose another model.", "%s %w.%s", c.host, ErrReplay, said)
	case hasFiles && r.mentions("image", "pdf", "multimodal", "vision"):
		return problem.New("Choose a model that can read them.", "The model %w.%s", ErrFiles, said)
	case r.mentions("model_not_found", "not a valid model", "invalid model"),
		r.status == http.StatusNotFound && c.model.ID != "" && strings.Contains(r.message, c.model.ID):
		return problem.New("Pick one of the provider's models in Settings.", "%s has no model called %q.%s", c.host, c.model.ID, said)
	case r.status == http.StatusNotFound, r.status == http.StatusMethodNotAllowed, r.status == http.StatusNotImplemented:
		return problem.New(checkAddress+" "+c.addressHint(), "%s has no model API at that address.%s", c.host, said)
	case r.busy():
		return problem.New("Wait a little and try again, or choose another model.",
			"%s is overloaded or failing (status %d).%s", c.host, r.status, said)
	}
	return problem.New(tryAgain, "%s refused the request (status %d).%s", c.host, r.status, said)
}

func overflow(said string) *problem.Problem {
	return problem.New("Start a new conversation, attach less, or choose a model with a larger context.",
		"The conversation is %w.%s", ErrOverflow, said)
}

func (c *Client) addressHint() string {
	if c.model.API == Anthropic {
		return "For this API the address ends before /v1."
	}
	return "For this API the address usually ends in /v1."
}

// displayable makes a provider's words fit to show: short, on one line, and without the key.
func (c *Client) displayable(text string) string {
	if len(c.key) >= 8 { // anything shorter is a placeholder, and may be a common word
		text = strings.ReplaceAll(text, c.key, "[key]")
	}
	if token := c.learned.token.Load(); token != nil {
		text = strings.ReplaceAll(text, *token, "[token]")
	}
	for _, values := range c.headers {
		for _, word := range strings.Fields(strings.Join(values, " ")) {
			if len(word) >= 8 {
				text = strings.ReplaceAll(text, word, "[header]")
			}
		}
	}
	words := strings.FieldsFunc(text, func(r rune) bool { return r == ' ' || !unicode.IsPrint(r) })
	return limits.Clip(strings.Join(words, " "), 400)
}
