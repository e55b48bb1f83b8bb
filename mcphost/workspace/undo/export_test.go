package undo

// SetCap gives the storage a small cap, so that a test can fill it.
func (k *Keeper) SetCap(bytes int64) error {
	defer k.tidy()
	return k.update(func(l *ledger) { l.Cap, l.Due = bytes, bytes < l.Cap })
}
