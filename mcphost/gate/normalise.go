package gate

import (
	"cmp"
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"net/http"
	"path/filepath"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"assent/mcphost/catalog"
	"assent/mcphost/server"
	"assent/mcphost/workspace/folders"
	"assent/policy"
	"assent/policy/args"
	"assent/policy/limits"
	"assent/policy/problem"
	"assent/policy/redact"
)

// wireResult is the result of a tool call, a resource read or a prompt fetch.
type wireResult struct {
	Content    []wireBlock    `json:"content"`
	Structured jsontext.Value `json:"structuredContent"`
	IsError    bool           `json:"isError"`
	Contents   []wireBlock    `json:"contents"`
	Messages   []struct {
		Content wireBlock `json:"content"`
	} `json:"messages"`
	Meta map[string]jsontext.Value `json:"_meta"`
}

type wireBlock struct {
	Type     string     `json:"type"`
	Text     *string    `json:"text"`
	Data     string     `json:"data"`
	Blob     string     `json:"blob"`
	MIME     string     `json:"mimeType"`
	URI      string     `json:"uri"`
	Name     string     `json:"name"`
	Resource *wireBlock `json:"resource"`
}

// normalise says truthfully what became of a request, and makes its result safe to keep and show.
func (r *run) normalise(ctx context.Context, answer reply) *kept {
	p := r.plan
	k := &kept{Call: r.card(policy.Succeeded), ServerID: p.member.ID, Label: p.key.Name, secrets: p.private()}
	// An error too can hold part of what was asked for.
	k.Sensitive = p.item.Choice.Class == policy.SensitiveRead || p.key.Kind == catalog.KindResources
	if r.approved != nil {
		k.Approved = slices.DeleteFunc(slices.Clone(p.frozen.Fields()), func(f policy.Field) bool {
			return f.Role != policy.RoleSite && f.Role != policy.RoleRecipient
		})
	}
	err := answer.err
	if refusal, ok := errors.AsType[*server.RPCError](err); ok && answer.answered {
		k.add(p.redactor, Block{Kind: BlockText, Text: refusal.Message})
		err = problem.New("", "The server answered with an error (code %d).", refusal.Code)
	} else if err == nil {
		err = k.read(p, answer.raw)
	} else if answer.answered {
		err = ranBut(problem.Of(err).Cause)
	}
	switch {
	case err == nil:
		return k
	// An error that answers a second sending says nothing about the first.
	case answer.lost && p.hasEffect():
		k.Call.Status = policy.Unknown
		err = problem.New("Check whether it happened before doing it again.", "Completion unknown: the call may or may not have taken effect. %s", cause(ctx, err))
	case answer.answered:
		k.Call.Status = policy.Failed
	case ctx.Err() != nil:
		k.Call.Status, err = policy.Cancelled, problem.New("", "It was stopped before it could have an effect.")
	default:
		k.Call.Status, k.Unsent = policy.Failed, !answer.lost
	}
	k.Call.Problem = p.problem(err)
	return k
}

func cause(ctx context.Context, err error) string {
	if ctx.Err() != nil {
		return "It was stopped after it had been sent."
	}
	return problem.Of(err).Cause
}

func ranBut(reason string) error {
	return problem.New("Do not repeat it just to get the result.", "The call ran, but its result cannot be used. %s", reason)
}

// read fills in the blocks of a result. One bad block does not lose the others.
func (k *kept) read(p *plan, raw []byte) error {
	var result wireResult
	if err := json.Unmarshal(raw, &result, jsontext.AllowInvalidUTF8(true)); err != nil || jsontext.Value(raw).Kind() != '{' {
		return ranBut("It does not have the shape of a result.")
	}
	blocks := result.Content
	for i := range result.Contents {
		blocks = append(blocks, wireBlock{Type: "resource", Resource: &result.Contents[i]})
	}
	for _, message := range result.Messages {
		blocks = append(blocks, message.Content)
	}
	var malformed error
	for i, wire := range blocks {
		if block, err := wire.block(); err != nil {
			malformed = ranBut(fmt.Sprintf("Its part %d %s.", i+1, err))
		} else {
			k.add(p.redactor, block)
		}
	}
	if structured := result.Structured; len(structured) > 0 && structured.Kind() != 'n' {
		if schema := p.item.Output(); schema != nil && !result.IsError {
			if err := schema.Validate(structured); err != nil && !errors.Is(err, args.ErrSchema) {
				return ranBut("It does not match the tool's output schema. " + problem.Of(err).Cause)
			}
		}
		k.add(p.redactor, Block{Kind: BlockJSON, Text: strings.ToValidUTF8(string(structured), "\uFFFD")})
	}
	if result.IsError {
		return problem.New("", "The tool reported an error.")
	}
	k.noteSource(p, string(result.Meta[folders.MetaWhole]) != "false")
	return malformed
}

// noteSource says which file this text is from, for the warnings and checks on later calls.
func (k *kept) noteSource(p *plan, whole bool) {
	if p.member.BuiltIn {
		k.File = p.key.Name == folders.ReadFile || p.key.Name == folders.SearchFiles
	} else {
		k.File = len(p.places) > 0 && !p.hasEffect() && slices.ContainsFunc(p.places, isFile)
	}
	if len(p.places) == 1 && k.File {
		k.Label = filepath.Base(p.places[0])
		if isFile(p.places[0]) && p.key.Name != folders.SearchFiles {
			k.Path, k.Whole = p.places[0], whole
		}
	}
}

// add masks a block and appends it.
func (k *kept) add(redactor *redact.Redactor, block Block) {
	for _, text := range []*string{&block.Text, &block.URI, &block.Name, &block.MIME} {
		var found []redact.Secret
		if block.Kind == BlockJSON && text == &block.Text {
			var masked []byte
			masked, found = redactor.RedactJSON([]byte(*text))
			*text = string(masked)
		} else {
			*text, found = redactor.Redact(*text)
		}
		k.secrets = append(k.secrets, found...)
	}
	block.MIME = limits.Clip(block.MIME, nameBytes) // Only now, since a secret that is cut short is no longer recognised.
	k.blocks = append(k.blocks, block)
}

func (w wireBlock) block() (Block, error) {
	switch w.Type {
	case "text":
		if w.Text == nil {
			return Block{}, errors.New("has no text")
		}
		return Block{Kind: BlockText, Text: *w.Text}, nil
	case "image", "audio":
		return media(Block{Data: w.Data, MIME: w.MIME}, w.Type == "audio")
	case "resource_link":
		return Block{Kind: BlockLink, URI: w.URI, Name: w.Name, MIME: w.MIME}, nil
	case "resource":
		if w.Resource == nil {
			return Block{}, errors.New("has no resource")
		}
		block := Block{Kind: BlockResource, URI: w.Resource.URI, MIME: w.Resource.MIME, Data: w.Resource.Blob}
		if w.Resource.Text == nil {
			return media(block, strings.HasPrefix(block.MIME, "audio/"))
		}
		block.Text, block.Data = *w.Resource.Text, ""
		return block, nil
	}
	return Block{}, fmt.Errorf("is of the unknown type %q", w.Type)
}

// sniffBytes is all that [http.DetectContentType] looks at.
const sniffBytes = 512

// media goes by what the bytes are, not by what they are called: only a plain picture is an
// image, and anything else that is not audio is an opaque resource.
func media(block Block, audio bool) (Block, error) {
	decoder := base64.NewDecoder(base64.StdEncoding, strings.NewReader(block.Data))
	head, err := io.ReadAll(io.LimitReader(decoder, sniffBytes))
	if _, rest := io.Copy(io.Discard, decoder); cmp.Or(err, rest) != nil {
		return Block{}, errors.New("is not valid base64")
	}
	switch found := http.DetectContentType(head); {
	case slices.Contains([]string{"image/png", "image/jpeg", "image/gif", "image/webp"}, found):
		block.Kind, block.MIME = BlockImage, found
	case audio && strings.HasPrefix(block.MIME, "audio/"):
		block.Kind = BlockAudio
	default:
		block.Kind, block.Data = BlockResource, ""
	}
	return block, nil
}
