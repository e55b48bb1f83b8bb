package store

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"time"

	"github.com/go-json-experiment/json"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"assent/policy"
	"assent/policy/problem"
)

// checkpoint is an anchor that the user keeps somewhere else.
type checkpoint struct {
	Profile string    `json:"profile"`
	Time    time.Time `json:"time"`
	Head    anchor    `json:"head"`
}

// Checkpoint returns a short text that holds no secret and vouches for the history
// so far. Kept off this computer, it shows changes made even with the key.
func (s *Store) Checkpoint() ([]byte, error) {
	c := checkpoint{Time: time.Now().Truncate(time.Second)}
	if err := s.writeHistory(func(t *tx, k *keys) { c.Profile, c.Head = k.id, t.durableHead() }); err != nil {
		return nil, err
	}
	text, err := json.Marshal(c)
	return append(text, '\n'), err
}

func parseCheckpoint(text []byte) (c checkpoint, err error) {
	text, _, err = transform.Bytes(unicode.BOMOverride(unicode.UTF8.NewDecoder()), text)
	if err != nil || json.Unmarshal(text, &c) != nil || c.Profile == "" {
		return c, problem.New(`Choose a file that "assent audit checkpoint" or History wrote.`, "That is not a checkpoint.")
	}
	return c, nil
}

// Verify checks every record against the chain, and the chain against its anchor
// and against a [Store.Checkpoint], unless that is empty. What it finds is in the
// verdict; an error means that the checkpoint or the database could not be read.
func (s *Store) Verify(checkpointText []byte) (Verification, error) {
	var c checkpoint
	if len(checkpointText) > 0 {
		var err error
		if c, err = parseCheckpoint(checkpointText); err != nil {
			return Verification{}, err
		}
	}
	k, err := s.loadKeys()
	if errors.Is(err, ErrNoKey) {
		return Verification{Integrity: Unverifiable, Message: err.Error()}, nil
	} else if err != nil {
		return Verification{}, err
	}
	// The anchor is read first: another process may move it past an earlier snapshot.
	anchored, anchorErr := s.strongestAnchor(k)
	var v Verification
	err = s.longRead(func(t *tx) {
		switch v = t.verifyChain(k); {
		case v.Integrity == Altered:
		case !t.holds(anchored):
			v.Integrity, v.Message = Altered, "The history's latest records are gone: its end was cut off, or another copy was put in its place."
		case c.Profile != "" && c.Profile != k.id:
			v.Integrity, v.Message = Altered,
				"This is not the history that the checkpoint was made from: it was replaced, or the checkpoint is another profile's."
		case !t.holds(c.Head):
			v.Integrity, v.Message = Altered,
				fmt.Sprintf("The history is no longer what it was at the checkpoint of %s.", c.Time.Format(time.DateTime))
		case errors.Is(anchorErr, fs.ErrNotExist):
			v.Integrity, v.Message = Unverifiable,
				"The records are consistent, but the anchor is missing, so a cut end would not show. The next record sets a new one."
		case anchorErr != nil:
			v.Integrity, v.Message = Unverifiable, anchorErr.Error()
		}
	})
	return v, err
}

// strongestAnchor returns the keychain's anchor if there is one, whatever the database says: someone without the keychain could
// swap in a whole profile that keeps its key in a file.
func (s *Store) strongestAnchor(k *keys) (anchor, error) {
	if k.storage == InFile {
		if a, err := anchorIn(s.vault(InKeychain, k.id)); err == nil {
			return a, nil
		}
	}
	return s.readAnchor(k)
}

// verifier walks the links and the records side by side: openings come in the records' order.
type verifier struct {
	*signer
	records cursor
	row     row
	columns []any
	// awaited holds the later parts of the records read so far, until their links come.
	awaited map[partOf]awaitedPart
}

type partOf struct {
	record int64
	part   part
}

type awaitedPart struct {
	id   string
	body fields
}

func (t *tx) verifyChain(k *keys) Verification {
	v := &verifier{signer: newSigner(k), awaited: map[partOf]awaitedPart{}}
	v.columns = append(v.row.columns(), &v.row.proposal)
	v.records = t.query(`SELECT ` + recordColumns + `, proposal FROM records ORDER BY seq`)
	defer v.records.close()
	links := t.query(`SELECT n, record, part, mac FROM links ORDER BY n`)
	defer links.close()

	var head, stored anchor
	altered := func(id string) Verification {
		if id == "" {
			return Verification{Altered, head.Links, "", "Records have been removed from the history."}
		}
		return Verification{Altered, head.Links, id, fmt.Sprintf(
			"The history was altered. The first record that fails is %s: it was changed, added or moved, or something before it was removed.", id)}
	}
	for of := (partOf{}); links.next(&stored.Links, &of.record, (*int64)(&of.part), &stored.MAC); {
		p, ok := v.take(of)
		if !ok {
			t.query(`SELECT id FROM records WHERE seq >= ? ORDER BY seq LIMIT 1`, min(of.record, v.row.Seq)).one(&p.id)
			return altered(p.id)
		}
		next := v.link(head, of.record, of.part, p.body)
		if next.Links != stored.Links || !bytes.Equal(next.MAC, stored.MAC) {
			return altered(p.id)
		}
		head = next
	}
	if id, found := v.firstUnlinked(); found {
		return altered(id)
	}
	return Verification{Integrity: Intact, Links: head.Links, Message: "The history is intact."}
}

// take returns the part that a link claims to vouch for.
func (v *verifier) take(of partOf) (awaitedPart, bool) {
	if of.part != opening {
		p, ok := v.awaited[of]
		delete(v.awaited, of)
		if !ok {
			v.row.Seq = of.record
		}
		return p, ok
	}
	r := &v.row
	if !v.records.next(v.columns...) {
		r.Seq = of.record
		return awaitedPart{}, false
	}
	if r.Seq != of.record || !v.wellFormed(r) {
		return awaitedPart{}, false
	}
	asked, answered := v.contents(r)
	if r.Status != policy.Running {
		v.awaited[partOf{r.Seq, ending}] = awaitedPart{r.ID, r.ending(answered)}
	}
	if r.Resolution != "" {
		v.awaited[partOf{r.Seq, resolving}] = awaitedPart{r.ID, r.resolving()}
	}
	return awaitedPart{r.ID, r.opening(asked)}, true
}

// wellFormed checks the columns that no link covers while a record is running or erased.
func (v *verifier) wellFormed(r *row) bool {
	if r.Status == policy.Running && (r.Result != "" || r.RunMS != 0) {
		return false
	}
	return len(r.erasure) == 0 ||
		r.Summary+r.Arguments+r.Why+r.warnings+r.Result == "" && len(r.proposal) == 0 && bytes.Equal(r.erasure, v.erasure(r))
}

// firstUnlinked returns the first record that has a part with no link in the chain. It is called after the last link.
func (v *verifier) firstUnlinked() (id string, found bool) {
	var first int64
	for of, p := range v.awaited {
		if !found || of.record < first {
			first, id, found = of.record, p.id, true
		}
	}
	if !found && v.records.next(v.columns...) {
		return v.row.ID, true
	}
	return id, found
}
