package gate

import (
	"bytes"
	"errors"
	"runtime/debug"
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"assent/policy"
	"assent/policy/limits"
	"assent/policy/problem"
	"assent/policy/redact"
	"assent/store"
)

// kept is all that is stored of a proposal's end, beside its record. It is stored as a line of
// JSON followed by the blocks' texts as they are, so that a large one is never escaped or parsed.
type kept struct {
	Call Call `json:"call"`
	// Unsent says that the call provably never ran.
	Unsent   bool   `json:"unsent,omitempty"`
	ServerID string `json:"serverId,omitempty"`
	// Label, File and Sensitive are for origins.
	Label     string `json:"label,omitempty"`
	File      bool   `json:"file,omitempty"`
	Sensitive bool   `json:"sensitive,omitempty"`
	// Path is the file that was read, and Whole says that the model got all of it, as it is.
	Path  string `json:"path,omitempty"`
	Whole bool   `json:"whole,omitempty"`
	// Approved are the destinations that the user said yes to.
	Approved []policy.Field `json:"approved,omitempty"`
	Parts    []part         `json:"parts,omitempty"`
	// Sealed is secrets, encrypted.
	Sealed []byte `json:"sealed,omitempty"`

	blocks  []Block
	secrets []redact.Secret
	joined  *string
}

// part is a block with the lengths of its text and its data in their place.
type part struct {
	Block Block `json:"block"`
	Text  int   `json:"text,omitempty"`
	Data  int   `json:"data,omitempty"`
}

func (g *Gate) keep(conversation string, k *kept) {
	g.store.PutResult(store.Result{CallID: k.Call.ID, Conversation: conversation, Body: g.encode(k)})
}

// encode leaves out secrets that cannot be sealed, which then only cannot be revealed.
func (g *Gate) encode(k *kept) []byte {
	size := 0
	for _, block := range k.blocks {
		p := part{block, len(block.Text), len(block.Data)}
		p.Block.Text, p.Block.Data = "", ""
		k.Parts, size = append(k.Parts, p), size+p.Text+p.Data
	}
	if len(k.secrets) > 0 {
		plain, _ := json.Marshal(k.secrets, jsontext.AllowInvalidUTF8(true))
		k.Sealed, _ = g.store.Seal(plain)
	}
	head, _ := json.Marshal(k, jsontext.AllowInvalidUTF8(true))
	if size > limits.LargeBytes {
		debug.FreeOSMemory() // Decoding has left copies behind.
	}
	body := append(slices.Grow(head, size+1), '\n')
	for _, block := range k.blocks {
		body = append(append(body, block.Text...), block.Data...)
	}
	return body
}

var errDamaged = problem.New("Run the doctor to check the history.", "A kept result is damaged.")

func (g *Gate) decode(body []byte) (*kept, error) {
	head, tail, _ := bytes.Cut(body, []byte{'\n'})
	k, rest := new(kept), string(tail)
	if json.Unmarshal(head, k) != nil {
		return nil, errDamaged
	}
	for _, p := range k.Parts {
		if p.Text < 0 || p.Data < 0 || p.Text+p.Data > len(rest) {
			return nil, errDamaged
		}
		p.Block.Text, p.Block.Data, rest = rest[:p.Text], rest[p.Text:p.Text+p.Data], rest[p.Text+p.Data:]
		k.blocks = append(k.blocks, p.Block)
	}
	if len(k.Sealed) == 0 {
		return k, nil
	}
	plain, err := g.store.Open(k.Sealed)
	if err != nil {
		return nil, err
	}
	return k, json.Unmarshal(plain, &k.secrets)
}

// kept returns a call's kept result, and the conversation that it belongs to.
func (g *Gate) kept(id string) (*kept, string, error) {
	stored, err := g.store.Result(id)
	if err != nil {
		return nil, "", err
	}
	k, err := g.decode(stored.Body)
	return k, stored.Conversation, err
}

// Recall returns the result of a call that has ended, also after a crash. No record, no call:
// a proposal that left none never ran.
func (g *Gate) Recall(id string) Result {
	if k, _, err := g.kept(id); err == nil {
		return k.result(0)
	}
	record, err := g.store.Get(id)
	k := &kept{Call: Call{
		ID: id, Server: record.Server, Tool: record.Tool, Class: record.Class, Status: record.Status, Summary: record.Summary, Why: record.Why,
	}}
	switch {
	case errors.Is(err, store.ErrNotFound):
		k.Call.Status, k.Call.Problem, k.Unsent = policy.Cancelled, problem.New("", "Assent closed before it was sent."), true
	case err != nil || record.Status == policy.Running || record.Status == policy.Unknown:
		k.Call.Status = policy.Unknown
		k.Call.Problem = problem.New("Check whether it happened before doing it again.", "Completion unknown: Assent closed before an answer came.")
	default:
		k.Call.Problem = problem.New("", "Its result is no longer kept.")
	}
	return k.result(0)
}

// detailBytes bounds the text of one block that a page is given to draw.
const detailBytes = 1 << 20

// Detail returns all that is kept of a call.
func (g *Gate) Detail(id string) (Detail, error) {
	record, err := g.store.Get(id)
	if err != nil {
		return Detail{}, err
	}
	detail := Detail{Record: record}
	k, _, err := g.kept(id)
	if errors.Is(err, store.ErrNotFound) {
		return detail, nil
	} else if err != nil {
		return detail, err
	}
	detail.Blocks = k.blocks
	for _, secret := range k.secrets {
		if mask := secret.Mask(); !slices.Contains(detail.Masks, mask) {
			detail.Masks = append(detail.Masks, mask)
		}
	}
	return detail, nil
}

// Abridge cuts long texts, for a page that must stay quick.
func (d *Detail) Abridge() {
	for i, block := range d.Blocks {
		d.Cut = d.Cut || len(block.Text) > detailBytes
		d.Blocks[i].Text = limits.Clip(block.Text, detailBytes)
	}
}

// Reveal records that the user discloses one masked value of a call's result, and returns
// the message that does so.
func (g *Gate) Reveal(id, mask string) (string, error) {
	k, conversation, err := g.kept(id)
	if err != nil {
		return "", err
	}
	i := slices.IndexFunc(k.secrets, func(s redact.Secret) bool { return s.Mask() == mask })
	if i < 0 {
		return "", problem.New("Choose one of the masks in its result.", "That call holds no such masked value.")
	}
	call, err := g.store.Get(id)
	if err != nil {
		return "", err
	}
	_, err = g.store.Append(store.Record{
		Kind: store.KindReveal, Workspace: call.Workspace, Conversation: conversation, ServerID: call.ServerID,
		Server: call.Server, Tool: call.Tool, Summary: "You revealed " + mask + " to the model.",
	}, nil)
	if err != nil {
		return "", err
	}
	return k.secrets[i].Revelation(), nil
}
