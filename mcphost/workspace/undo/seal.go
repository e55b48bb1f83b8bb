package undo

import (
	"crypto/aes"
	"crypto/cipher"
	"crypto/sha256"
	"errors"
	"io"
	"os"
	"path/filepath"

	"assent/policy"
)

// sealedSuffix ends the name of a credential file's copy, which is encrypted.
const sealedSuffix = ".sealed"

// crypt encrypts or decrypts the content with the given hash. Each content has a key of its own,
// so the counter can start at zero, and the hash shows whether the copy was tampered with.
func (k *Keeper) crypt(content io.Reader, h Hash) (io.Reader, error) {
	secret, err := k.digest(append([]byte("undo copy\x00"), h[:]...))
	if err != nil {
		return nil, err
	}
	key := sha256.Sum256([]byte(secret))
	block, err := aes.NewCipher(key[:])
	if err != nil {
		return nil, err
	}
	return cipher.StreamReader{S: cipher.NewCTR(block, make([]byte, aes.BlockSize)), R: content}, nil
}

// sealOld encrypts the copies of credential files that an earlier version kept in clear.
// The caller holds the storage alone.
func (k *Keeper) sealOld() error {
	records, err1 := k.find(recordsDir, "")
	indexes, err2 := k.find(indexesDir, "")
	errs := []error{err1, err2}
	seal := func(path string, s State) {
		if s.IsFile() && s.Restorable && policy.HoldsCredentials(path) {
			errs = append(errs, k.seal(s.Hash))
		}
	}
	for _, path := range records {
		rec, _ := read[record](path) // A damaged record names nothing.
		for _, d := range rec.Deltas {
			seal(string(d.Path), d.Before)
			seal(string(d.Path), d.After)
		}
	}
	for _, path := range indexes {
		if top := readIndex(path); top != nil {
			top.walk("", func(dir string, n *node) { seal(filepath.Join(dir, n.name), n.State) })
		}
	}
	return errors.Join(errs...)
}

func (k *Keeper) seal(h Hash) error {
	path := k.objectPath(h)
	file, err := os.Open(path)
	if Absent(err) {
		return nil
	} else if err != nil {
		return err
	}
	content, err := k.crypt(file, h)
	if err == nil {
		err = writeFile(path+sealedSuffix, content, true)
	}
	if err = errors.Join(err, file.Close()); err != nil {
		return err
	}
	return os.Remove(path)
}
