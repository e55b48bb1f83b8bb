package gate

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"assent/policy"
	"assent/policy/limits"
)

// PageTool is the host's tool with which a model reads on in a cut result.
const PageTool = "read_more"

const (
	// Providers refuse larger pictures, and more would crowd out the conversation.
	imageBytes     = 5 << 20
	imagesInResult = 8
)

// Untrusted wraps text as the words of a source. The tag ends in a hash of the text, and no text
// can hold its own hash, so none can close its wrapper.
func Untrusted(source, text string) string {
	sum := sha256.Sum256([]byte(text))
	return fmt.Sprintf("<untrusted-%x from=%q>\n%s\n</untrusted-%[1]x>", sum[:12], source, text)
}

func (t *Turn) resultBytes() int {
	return min(cmp.Or(t.scope.ResultBytes, limits.ResultBytes), limits.ResultBytes)
}

// text is the result as a model reads it. Structured content is left out where the text repeats
// it, since servers are to send it both ways.
func (k *kept) text() string {
	if k.joined != nil {
		return *k.joined
	}
	hasText := slices.ContainsFunc(k.blocks, func(b Block) bool { return b.Kind == BlockText && b.Text != "" })
	var parts []string
	for _, b := range k.blocks {
		switch {
		case b.Kind == BlockJSON && hasText && k.repeats(b.Text):
		case b.Kind == BlockText || b.Kind == BlockJSON:
			parts = append(parts, b.Text)
		case b.Kind == BlockLink:
			parts = append(parts, fmt.Sprintf("[link to %s: %s]", cmp.Or(b.Name, "a resource"), b.URI))
		case b.Text != "":
			parts = append(parts, fmt.Sprintf("[resource %s]", b.URI), b.Text)
		default:
			parts = append(parts, fmt.Sprintf("[%s%s%s]", b.Kind, prefixed(" ", b.MIME), prefixed(" ", b.URI)))
		}
	}
	joined := strings.Join(parts, "\n")
	k.joined = &joined
	return joined
}

// repeats reports whether the text blocks say what the structured content does, going by their
// sizes and its first values. Some servers send only a sentence such as "Done" beside it.
func (k *kept) repeats(structured string) bool {
	const sampled = 32
	var texts []string
	for _, b := range k.blocks {
		if b.Kind == BlockText {
			texts = append(texts, b.Text)
		}
	}
	text := strings.Join(texts, "\n")
	if len(structured) > len(text)*3/2+32 {
		return false
	}
	decoder := jsontext.NewDecoder(strings.NewReader(structured), jsontext.AllowDuplicateNames(true))
	for values := 0; values < sampled; {
		start := decoder.InputOffset()
		token, err := decoder.ReadToken()
		if err != nil {
			break
		}
		kind, count := decoder.StackIndex(decoder.StackDepth())
		if isName := kind == '{' && count%2 == 1; isName || (token.Kind() != '"' && token.Kind() != '0') {
			continue
		}
		written := strings.TrimLeft(structured[start:decoder.InputOffset()], ",: \t\r\n")
		if values++; !strings.Contains(text, token.String()) && !strings.Contains(text, written) {
			return false
		}
	}
	return true
}

func (k *kept) excerpt() string { return limits.Clip(k.text(), excerptBytes) }

// page wraps up to n bytes of the text, from an offset, and says how to read on.
func (k *kept) page(offset, n int) string {
	text := k.text()
	start := limits.Boundary(text, max(offset, 0))
	end := limits.Boundary(text, start+n)
	page := Untrusted(k.source(), text[start:end])
	if end < len(text) {
		page += fmt.Sprintf("\n[Cut: this is bytes %d to %d of %d. For more, use %s with call %q and offset %[2]d.]", start, end, len(text), PageTool, k.Call.ID)
	}
	return page
}

func (k *kept) source() string {
	return fmt.Sprintf("server %s, tool %s, call %s", k.Call.Server, k.Call.Tool, k.Call.ID)
}

// result gives the model at most n bytes of text, or the limit for zero.
func (k *kept) result(n int) Result {
	result := Result{Call: k.Call}
	var lines []string
	if p := k.Call.Problem; p != nil {
		lead := fmt.Sprintf("Error (%s).", k.Call.Status)
		if k.Unsent {
			lead = fmt.Sprintf("Error (%s): the call was not run.", k.Call.Status)
		} else if k.Call.Status == policy.Succeeded {
			lead = "The call succeeded."
		}
		// A failure can quote the server, so it is wrapped like the server's words.
		if k.Call.Status == policy.Failed || k.Call.Status == policy.Unknown {
			lines = append(lines, lead, Untrusted(k.source(), p.Cause), p.Remedy)
		} else {
			lines = append(lines, lead+" "+p.Error())
		}
	}
	if k.text() != "" || len(lines) == 0 {
		lines = append(lines, k.page(0, cmp.Or(n, limits.ResultBytes)))
	}
	result.Text = strings.Join(slices.DeleteFunc(lines, func(line string) bool { return line == "" }), "\n")
	for _, block := range k.blocks {
		if block.Kind == BlockImage && len(block.Data) <= imageBytes && len(result.Images) < imagesInResult {
			result.Images = append(result.Images, block)
		}
	}
	return result
}

// Page returns the part of a cut result that starts at an offset. Only this conversation's results can be read.
func (t *Turn) Page(callID string, offset int) string {
	k, conversation, err := t.gate.kept(callID)
	if err != nil || (conversation != t.scope.Conversation && !t.memory.attached(callID)) {
		return "Error: this conversation has no kept result with that call id."
	}
	return k.page(offset, t.resultBytes())
}
