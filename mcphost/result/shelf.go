package result

import (
	"bytes"
	"cmp"
	"encoding/base64"
	"errors"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"assent/policy"
	"assent/policy/limits"
	"assent/policy/problem"
	"assent/policy/redact"
	"assent/store"
)

// Shelf keeps a profile's results.
type Shelf struct{ Store *store.Store }

// Save stores a result, soon. Secrets that cannot be sealed are left out, and then only cannot be revealed.
func (s Shelf) Save(conversation string, r Result) {
	h := head{Result: r}
	if len(r.Secrets) > 0 {
		h.Sealed = s.seal(r.Secrets)
	}
	var originals []byte
	if len(r.Originals) > 0 {
		originals = s.seal(r.Originals)
	}
	s.Store.PutResult(r.Card.ID, conversation, h.encode(originals)...)
}

func (s Shelf) seal(value any) []byte {
	plain, _ := json.Marshal(value, jsontext.AllowInvalidUTF8(true))
	sealed, _ := s.Store.Seal(plain)
	return sealed
}

func (s Shelf) open(sealed []byte, into any) error {
	if len(sealed) == 0 {
		return nil
	}
	plain, err := s.Store.Open(sealed)
	if err != nil {
		return err
	}
	return json.Unmarshal(plain, into)
}

// Get returns a call's whole result, and the conversation that it belongs to.
func (s Shelf) Get(id string) (r Result, conversation string, err error) {
	stored, err := s.Store.Result(id)
	if err != nil {
		return r, "", err
	}
	h, rest, err := decodeHead(stored.Body)
	if err != nil {
		return r, "", err
	}
	r = h.Result
	blocks, originals, whole := h.blocks(string(rest))
	if r.Blocks = blocks; !whole {
		return r, "", errDamaged
	}
	return r, stored.Conversation, errors.Join(s.open(h.Sealed, &r.Secrets), s.open([]byte(originals), &r.Originals))
}

// Start returns a result with its secrets, and with at least as much of its text as wanted asks for. It reads no more than that.
func (s Shelf) Start(id string, wanted func(Result) int) (Result, error) {
	var h head
	var damaged error
	end := -1
	body, err := s.Store.ResultStart(id, func(start []byte) bool {
		if line := bytes.IndexByte(start, '\n'); end < 0 && line >= 0 {
			h, _, damaged = decodeHead(start)
			end = line + 1 + h.extent(wanted(h.Result))
		}
		return end >= 0 && len(start) >= end
	})
	if err = cmp.Or(err, damaged); err != nil || end < 0 || end > len(body) {
		return Result{}, cmp.Or[error](err, errDamaged)
	}
	r := h.Result
	r.Blocks, _, _ = h.blocks(string(body[bytes.IndexByte(body, '\n')+1 : end]))
	return r, s.open(h.Sealed, &r.Secrets)
}

// Recall returns the reply to a call that has ended, also after a crash. No record, no call:
// a proposal that left none never ran.
func (s Shelf) Recall(id string) Reply {
	r, _, err := s.Get(id)
	if err != nil {
		r = s.reconstruct(id)
	}
	return r.Reply(r.Render(), cmp.Or(r.Shown, limits.ResultBytes))
}

// reconstruct says what the records know of a call whose result is not kept.
func (s Shelf) reconstruct(id string) Result {
	record, err := s.Store.Get(id)
	r := Result{Card: CardOf(record)}
	r.Card.ID = id // There may be no record.
	switch card := &r.Card; {
	case errors.Is(err, store.ErrNotFound):
		card.Status, card.Problem, r.Unsent = policy.Cancelled, problem.New("", "Assent closed before it was sent."), true
	case err != nil || record.Status == policy.Running || record.Status == policy.Unknown:
		card.Status = policy.Unknown
		card.Problem = problem.New("Check whether it happened before doing it again.", "Completion unknown: Assent closed before an answer came.")
	default:
		card.Problem = problem.New("", "Its result is no longer kept.")
	}
	return r
}

// Detail is all that is kept of a call.
type Detail struct {
	Record store.Record `json:"record"`
	Blocks []Block      `json:"blocks"`
	// Cut says that Blocks hold only the start of a long result.
	Cut bool `json:"cut,omitempty"`
	// Masks are the masks in the result, as they stand in its text.
	Masks []string `json:"masks,omitempty"`
}

// Detail returns all that is kept of a call.
func (s Shelf) Detail(id string) (Detail, error) {
	record, err := s.Store.Get(id)
	if err != nil {
		return Detail{}, err
	}
	detail := Detail{Record: record}
	r, _, err := s.Get(id)
	if errors.Is(err, store.ErrNotFound) {
		return detail, nil
	} else if err != nil {
		return detail, err
	}
	detail.Blocks = r.Blocks
	for _, secret := range r.Secrets {
		if mask := secret.Mask(); !slices.Contains(detail.Masks, mask) {
			detail.Masks = append(detail.Masks, mask)
		}
	}
	return detail, nil
}

// detailBytes bounds the text of one block that a page is given to draw.
const detailBytes = 1 << 20

// Abridge cuts long texts, and leaves out the bytes of files, for a page that must stay quick.
func (d *Detail) Abridge() {
	for i := range d.Blocks {
		block := &d.Blocks[i]
		d.Cut = d.Cut || len(block.Text) > detailBytes
		if block.Text = limits.Clip(block.Text, detailBytes); block.Kind == BlockResource {
			block.Data = ""
		}
	}
}

// Bytes returns one block of a result, counting from zero, as the server sent it: with no masks.
func (s Shelf) Bytes(id string, index int) ([]byte, error) {
	r, _, err := s.Get(id)
	if err != nil {
		return nil, err
	}
	if index < 0 || index >= len(r.Blocks) || r.Blocks[index].Kind == BlockLink {
		return nil, problem.New("Choose a part that holds a file or text.", "That result has nothing to save as its part %d.", index+1)
	}
	block := r.Blocks[index]
	if data := cmp.Or(r.Originals[index], block.Data); data != "" {
		return base64.StdEncoding.DecodeString(data)
	}
	var pairs []string
	for _, secret := range r.Secrets {
		value := secret.Value
		if block.Kind == BlockJSON {
			quoted, _ := jsontext.AppendQuote(nil, value)
			value = string(quoted[1 : len(quoted)-1])
		}
		pairs = append(pairs, secret.Mask(), value)
	}
	return []byte(strings.NewReplacer(pairs...).Replace(block.Text)), nil
}

// Secret returns what one mask in a call's result stands for, and the conversation that the result belongs to.
func (s Shelf) Secret(id, mask string) (secret redact.Secret, conversation string, err error) {
	r, conversation, err := s.Get(id)
	if err != nil {
		return secret, "", err
	}
	i := slices.IndexFunc(r.Secrets, func(s redact.Secret) bool { return s.Mask() == mask })
	if i < 0 {
		return secret, "", problem.New("Choose one of the masks in its result.", "That call holds no such masked value.")
	}
	return r.Secrets[i], conversation, nil
}
