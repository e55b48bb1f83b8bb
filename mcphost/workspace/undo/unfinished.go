package undo

import (
	"bytes"
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/go-json-experiment/json"

	"assent/mcphost/workspace"
	"assent/policy"
	"assent/store"
)

const (
	// heartbeat is how often a running call notes that it is alive.
	heartbeat = time.Second
	// afterKill and afterStop are how long a server is taken to have gone on writing once Assent was
	// killed, or had stopped waiting. What was written later is the user's.
	afterKill = 3 * heartbeat
	afterStop = time.Minute
	// busyWait is how long to try for a root before taking it that a living call holds it.
	busyWait = 4 * lockRetry
)

// openCall is a call that may still be changing a root. Its file is a record that leads from the
// root's index to where the call's own records end, and its time is the last at which a write is
// the call's. Whoever comes next compares that with the root, so a kill or a stop loses no change.
type openCall struct {
	path  string
	rec   record
	index *node
	// stopHeartbeat ends the heartbeat, and waits for that.
	stopHeartbeat func()
}

func (k *Keeper) openCall(scope Scope, snap *snapshot, index *node) (*openCall, error) {
	rec := record{Call: scope.Call, Turn: scope.Turn, Conversation: scope.Conversation, Roots: []Text{Text(snap.root)}}
	o := &openCall{path: filepath.Join(k.dir, openDir, rec.name()+"-"+tag(snap.root)), rec: rec, index: index}
	if err := o.write(snap, time.Now().Add(afterKill)); err != nil {
		return nil, err
	}
	stop := make(chan struct{})
	o.stopHeartbeat = func() { stop <- struct{}{} }
	go func() {
		for ticks := time.Tick(heartbeat); ; {
			select {
			case <-stop:
				return
			case now := <-ticks:
				_ = os.Chtimes(o.path, time.Time{}, now.Add(afterKill))
			}
		}
	}()
	return o, nil
}

func (o *openCall) write(snap *snapshot, until time.Time) error {
	o.rec.Deltas = compare(nil, filepath.Dir(snap.path), o.index, &snap.top)
	data, err := json.Marshal(o.rec)
	if err == nil {
		err = writeFile(o.path, bytes.NewReader(data), false)
	}
	if err != nil {
		return err
	}
	return os.Chtimes(o.path, time.Time{}, until)
}

// close ends a call that has finished. It does nothing for nil.
func (o *openCall) close() error {
	if o == nil {
		return nil
	}
	o.stopHeartbeat()
	return os.RemoveAll(o.path)
}

// leave keeps a call open beyond the snapshot with which its record ends.
func (o *openCall) leave(snap *snapshot) error {
	o.stopHeartbeat()
	return o.write(snap, time.Now().Add(afterStop))
}

// openCalls lists the calls that are running or were left open, with only the names that hold part.
func (k *Keeper) openCalls(part string) ([]*openCall, error) {
	paths, err := k.find(openDir, part)
	var calls []*openCall
	for _, path := range paths {
		// One that cannot be read has just been closed, or was lost with the power.
		if rec, err := read[record](path); err == nil && len(rec.Roots) == 1 {
			calls = append(calls, &openCall{path: path, rec: rec})
		}
	}
	return calls, err
}

func overlap(these, those []string) bool {
	return slices.ContainsFunc(these, func(a string) bool {
		return slices.ContainsFunc(those, func(b string) bool { return policy.Within(a, b) || policy.Within(b, a) })
	})
}

func allPresent(roots []string) bool {
	return !slices.ContainsFunc(roots, func(root string) bool { return workspace.Present(store.Root{Path: root}) != nil })
}

// closeCallsIn records the remaining changes of the calls left open in some roots. The caller holds their locks.
func (k *Keeper) closeCallsIn(ctx context.Context, roots []string) error {
	calls, err := k.openCalls("")
	for _, o := range calls {
		if overlap(o.rec.roots(), roots) {
			err = errors.Join(err, k.recordRest(ctx, o, true))
		}
	}
	return err
}

// catchUp records what the calls left open have changed so far. It waits for no running call.
func (k *Keeper) catchUp(ctx context.Context, part string) error {
	calls, err := k.openCalls(part)
	for _, o := range calls {
		brief, cancel := context.WithTimeout(ctx, busyWait)
		if release, busy := k.lockRoots(brief, o.rec.roots()); busy == nil {
			err = errors.Join(err, k.recordRest(ctx, o, false))
			release()
		}
		cancel()
	}
	return err
}

// recordRest adds to an open call's records. Unless this is the last time, the call stays open while its time lasts.
func (k *Keeper) recordRest(ctx context.Context, o *openCall, last bool) error {
	info, gone := os.Stat(o.path)
	rec, unreadable := read[record](o.path) // It may have moved on before the turn was had.
	if gone != nil || unreadable != nil || !allPresent(rec.roots()) {
		return nil //nolint:nilerr // Another process has closed it, or it waits for its drive.
	}
	root := string(rec.Roots[0])
	o.index = readIndex(k.indexPath(root))
	now, err := k.scan(ctx, watchedPath{root, root}, o.index)
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	if err != nil || o.index == nil {
		return os.Remove(o.path) // There is nothing to compare.
	}
	if err := k.storeFiles(ctx, filesToStore(&snapshot{watchedPath: now.watchedPath, top: *o.index}, now), fullShare, nil); err != nil {
		return storageProblem(err)
	}
	rest := k.newRecord(Scope{Call: rec.Call, Turn: rec.Turn, Conversation: rec.Conversation})
	// A deletion leaves no time to go by, and taking one back can lose nothing.
	rest.Deltas = slices.DeleteFunc(changesBetween(rec.Deltas, compare(nil, filepath.Dir(root), o.index, &now.top)), func(d Delta) bool {
		return d.After.Exists && d.After.Stamp.Changed > info.ModTime().UnixNano()
	})
	if rest.Deltas = withDatabases(rest.Deltas, now); len(rest.Deltas) > 0 {
		if err := k.saveRecord(rest); err != nil {
			return storageProblem(err)
		}
	}
	if !last && time.Now().Before(info.ModTime()) {
		return o.write(now, info.ModTime())
	}
	return os.Remove(o.path)
}

// changesBetween returns the changes that lead from one set of deltas to a later one. Both sets start from the same state.
func changesBetween(first, second []Delta) []Delta {
	byPath := map[Text]Delta{}
	for _, d := range first {
		byPath[d.Path] = Delta{Path: d.Path, Before: d.After, After: d.Before}
	}
	for _, d := range second {
		if back, ok := byPath[d.Path]; ok {
			d.Before = back.Before
		}
		byPath[d.Path] = d
	}
	var deltas []Delta
	for _, d := range byPath {
		if !d.Before.Same(d.After) {
			deltas = append(deltas, d)
		}
	}
	return deltas
}
