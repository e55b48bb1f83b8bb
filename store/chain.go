package store

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/binary"
	"hash"
	"math"
	"slices"

	"assent/policy/problem"
)

// The history is a chain of links. Each is a MAC over the link before it, its own
// number, and one part of one record. A record's free text enters only as a keyed
// digest, so erasing can put the digest in the text's place and keep the chain.
//
// These encodings are frozen: a change makes every existing history read as altered.

// part is what a link vouches for. A record has each at most once, in this order.
type part int64

const (
	opening part = iota + 1
	ending
	resolving
)

// row is a record as it is stored.
type row struct {
	Record
	warnings string
	proposal []byte
	// erasure replaces erased text: its two digests, and a MAC that says who erased it.
	erasure []byte
}

// fields is an encoding in which no two lists of values look alike.
type fields []byte

func (f fields) number(n int64) fields { return binary.BigEndian.AppendUint64(f, uint64(n)) }

func (f fields) real(x float64) fields {
	if x == 0 {
		x = 0 // SQLite does not keep the sign of zero.
	}
	return binary.BigEndian.AppendUint64(f, math.Float64bits(x))
}

func (f fields) bytes(b []byte) fields { return append(binary.AppendUvarint(f, uint64(len(b))), b...) }

func (f fields) text(values ...string) fields {
	for _, v := range values {
		f = append(binary.AppendUvarint(f, uint64(len(v))), v...)
	}
	return f
}

// signer computes the chain's MACs. It is not safe for concurrent use.
type signer struct {
	mac     hash.Hash
	scratch fields
}

func newSigner(k *keys) *signer { return &signer{mac: hmac.New(sha256.New, k.chain)} }

func (s *signer) begin(purpose string) fields { return s.scratch[:0].text(purpose) }

func (s *signer) sum(f fields) []byte {
	s.scratch = f
	s.mac.Reset()
	s.mac.Write(f)
	return s.mac.Sum(nil)
}

// contents returns the digests of what erasing removes, from the opening and the ending.
func (s *signer) contents(r *row) (asked, answered []byte) {
	if len(r.erasure) == 3*sha256.Size {
		return r.erasure[:sha256.Size], r.erasure[sha256.Size : 2*sha256.Size]
	}
	return s.sum(s.begin("asked").number(r.Seq).text(r.Summary, r.Arguments, r.Why, r.warnings).bytes(r.proposal)), s.answered(r)
}

func (s *signer) answered(r *row) []byte {
	return s.sum(s.begin("answered").number(r.Seq).text(r.Result))
}

// erasure returns what stands in for a record's text once it is erased.
func (s *signer) erasure(r *row) []byte {
	asked, answered := s.contents(r)
	return slices.Concat(asked, answered, s.sum(s.begin("erased").number(r.Seq).bytes(asked).bytes(answered)))
}

func (r *row) opening(asked []byte) fields {
	dialog := int64(0)
	if r.Asked {
		dialog = 1
	}
	f := make(fields, 0, 384).number(r.Time.UnixMicro()).number(dialog).real(r.WaitMS).bytes(asked).
		text(r.ID, string(r.Kind), r.Workspace, r.Conversation, r.Turn,
			r.ServerID, r.Server, r.Tool, string(r.Class), r.Digest, r.Identity, r.Rule)
	if r.Effect && r.Class.IsRead() { // Format 1 has no such record, so its encoding is unchanged.
		f = f.text("effect")
	}
	return f
}

func (r *row) ending(answered []byte) fields {
	return make(fields, 0, 64).text(string(r.Status)).real(r.RunMS).bytes(answered)
}

func (r *row) resolving() fields { return fields(nil).text(string(r.Resolution)) }

// link returns the chain's head after one more link.
func (s *signer) link(head anchor, record int64, p part, body fields) anchor {
	n := head.Links + 1
	return anchor{n, s.sum(s.begin("link").bytes(head.MAC).number(n).number(record).number(int64(p)).bytes(body))}
}

// chain is the history's end, as one transaction extends it.
type chain struct {
	*signer
	head anchor
}

func (t *tx) head() (a anchor) {
	t.query(`SELECT n, mac FROM links ORDER BY n DESC LIMIT 1`).one(&a.Links, &a.MAC)
	return a
}

// durableHead returns a head that is on the disk once the transaction commits:
// the counter makes it a real write, which takes earlier lazy commits with it.
func (t *tx) durableHead() anchor {
	t.exec(`UPDATE profile SET syncs = syncs + 1`)
	return t.head()
}

func (t *tx) openChain(k *keys) *chain {
	if t.chain == nil {
		t.chain = &chain{newSigner(k), t.head()}
		var id string
		if t.query(`SELECT key_id FROM profile`).one(&id); id != k.id {
			t.fail(problem.New("Close Assent and start it again.", "The profile was replaced while Assent was using it."))
		}
	}
	return t.chain
}

func (t *tx) extend(record int64, p part, body fields) {
	c := t.chain
	c.head = c.link(c.head, record, p, body)
	t.exec(`INSERT INTO links VALUES (?, ?, ?, ?)`, c.head.Links, record, int64(p), c.head.MAC)
}
