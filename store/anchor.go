package store

import (
	"bytes"
	"errors"
	"io/fs"

	"github.com/go-json-experiment/json"
)

// anchor is the chain's head at some time. Kept outside the database, it shows a
// cut tail or an old copy. The chain may be ahead of it, and never behind.
type anchor struct {
	Links int64  `json:"links"`
	MAC   []byte `json:"mac"`
}

// readAnchor reads the stored anchor. It returns [fs.ErrNotExist] for one that is missing or damaged.
func (s *Store) readAnchor(k *keys) (anchor, error) {
	return anchorIn(s.vault(k.storage, k.id))
}

func anchorIn(v vault) (a anchor, err error) {
	text, err := v.get(anchorItem)
	if err == nil && json.Unmarshal([]byte(text), &a) != nil {
		return anchor{}, fs.ErrNotExist
	}
	return a, err
}

func (s *Store) writeAnchor(k *keys, a anchor) error {
	text, err := json.Marshal(a)
	if err != nil {
		return err
	}
	return s.vault(k.storage, k.id).set(anchorItem, string(text))
}

// holds reports whether the chain passes through a.
func (t *tx) holds(a anchor) bool {
	var mac []byte
	return a.Links == 0 || t.query(`SELECT mac FROM links WHERE n = ?`, a.Links).one(&mac) && bytes.Equal(mac, a.MAC)
}

// advanceAnchor moves the anchor to head, which must be durable. An anchor that
// the chain does not pass through is evidence, and stays as it is.
func (s *Store) advanceAnchor(head anchor) error {
	k, err := s.loadKeys()
	if err != nil {
		return err
	}
	unlock, err := s.lockBriefly("anchor")
	if err != nil {
		return err
	}
	defer unlock()
	old, err := s.readAnchor(k)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		err = s.write(func(t *tx) {
			t.note(k, Record{Summary: "The history's anchor was missing and was set again. Records may have been cut off before this one."})
			head = t.head()
		})
	case err == nil:
		var holds bool
		if holds, err = peeked(s, func(t *tx) bool { return t.holds(old) }); !holds || old.Links >= head.Links {
			return err
		}
	}
	if err == nil {
		err = s.writeAnchor(k, head)
	}
	return s.explain(err)
}
