package undo

import (
	"bufio"
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/go-json-experiment/json"

	"assent/mcphost/workspace"
	"assent/mcphost/workspace/internal/disk"
	"assent/store"
)

// An index is a root's last saved snapshot: a summary as one line of JSON, then
// the tree. It only spares reading files again, so an old one is as right as a new one.
type summary struct {
	// Complete says that the first snapshot went through every file.
	Complete bool `json:"complete"`
	Entries  int  `json:"entries"`
	// Gap says what the snapshot could not keep.
	Gap string `json:"gap,omitempty"`
}

func (k *Keeper) indexPath(root string) string { return filepath.Join(k.dir, indexesDir, tag(root)) }

// summary reads an index's first line. A missing or damaged index is an incomplete one.
func (k *Keeper) summary(root string) summary { return readSummary(k.indexPath(root)) }

func readSummary(path string) (head summary) {
	file, err := os.Open(path)
	if err != nil {
		return summary{}
	}
	defer file.Close()
	line, err := bufio.NewReader(file).ReadBytes('\n')
	if err != nil || json.Unmarshal(line, &head) != nil {
		return summary{}
	}
	return head
}

// readIndex returns a saved tree, or nil if there is none or it is damaged.
func readIndex(path string) *node {
	data, err := os.ReadFile(path)
	if err != nil {
		return nil
	}
	_, tree, _ := bytes.Cut(data, []byte("\n"))
	return decodeTree(tree)
}

func (k *Keeper) saveIndex(root string, head summary, top *node) error {
	return k.writeIndex(k.indexPath(root), head, top)
}

func (k *Keeper) writeIndex(path string, head summary, top *node) error {
	data, err := json.Marshal(head)
	if err != nil {
		return err
	}
	data = appendNode(append(slices.Grow(data, head.Entries*(nodeBytes+32)), '\n'), top)
	grown := onDisk(int64(len(data)))
	if old, err := os.Stat(path); err == nil {
		grown -= onDisk(old.Size())
	}
	if err := writeFile(path, bytes.NewReader(data), true); err != nil {
		return err
	}
	return k.account(grown)
}

// refreshIndex saves a snapshot once the files read again for it have cost more
// than saving would, or its gap has changed. Otherwise it marks the index as in use.
// It takes the tree that the index held, and returns the one that it holds now.
func (k *Keeper) refreshIndex(snap *snapshot, old *node, read []pending) (*node, error) {
	head := summary{Complete: true, Entries: snap.entries, Gap: snap.gap(false)}
	var cost int64
	for _, file := range read {
		if file.settled {
			cost += 100 + file.Stamp.Size/100
		}
	}
	if old == nil || cost > int64(snap.entries) || head.Gap != k.summary(snap.root).Gap {
		return &snap.top, k.saveIndex(snap.root, head, &snap.top)
	}
	return old, os.Chtimes(k.indexPath(snap.root), time.Time{}, time.Now())
}

// Prepare takes the first snapshot of each writable root that has none. Until
// then, no other server's call is covered there. It holds up no call.
//
// Prepare returns when it is done or ctx ends; what it has stored by then is
// not stored again. Progress may be nil, and may be called from several goroutines.
func (k *Keeper) Prepare(ctx context.Context, roots []store.Root, progress func(Progress)) error {
	if progress == nil {
		progress = func(Progress) {}
	}
	var errs []error
	for _, root := range writable(roots) { // A server may have an inner root without the outer.
		if !k.summary(root).Complete {
			errs = append(errs, k.prepare(ctx, root, progress))
		}
	}
	return errors.Join(errs...)
}

func (k *Keeper) prepare(ctx context.Context, root string, progress func(Progress)) error {
	if err := workspace.Present(store.Root{Path: root}); err != nil {
		return err
	}
	release, err := k.lock(ctx, "first-"+tag(root), true)
	if err != nil {
		return err
	}
	defer release()
	if k.summary(root).Complete {
		return nil
	}
	unshare, err := k.lock(ctx, storageLock, false)
	if err != nil {
		return err
	}
	defer unshare()
	snap, err := k.scan(ctx, watchedPath{root, root}, readIndex(k.indexPath(root)))
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	if err != nil {
		return k.saveIndex(root, summary{Gap: cannotScan(root, err)}, &node{})
	}
	files := snap.pending()
	report := func(done int) { progress(Progress{Root: root, Done: done, Total: len(files)}) }
	report(0)
	if err := k.storeFiles(ctx, files, rootShare, report); err != nil {
		return storageProblem(err)
	}
	head := summary{Entries: snap.entries, Complete: ctx.Err() == nil}
	if head.Complete {
		head.Gap = snap.gap(false)
	}
	if err := k.saveIndex(root, head, &snap.top); err != nil {
		return storageProblem(err)
	}
	if !head.Complete {
		return context.Cause(ctx)
	}
	report(len(files))
	return nil
}

// A node is saved as eight numbers, its hash, its name, its link and then its kids.
const (
	nodeBytes = 8*8 + len(Hash{})
	// maxDepth is more than the longest path allows.
	maxDepth = 4096
)

func appendNode(data []byte, n *node) []byte {
	bits := uint64(n.Mode) << 3
	for i, set := range [...]bool{n.Exists, n.Restorable, n.settled} {
		if set {
			bits |= 1 << i
		}
	}
	for _, number := range [...]uint64{
		bits, uint64(n.Stamp.Size), uint64(n.Stamp.Modified), uint64(n.Stamp.Changed), n.Stamp.Inode,
		uint64(len(n.name)), uint64(len(n.Link)), uint64(len(n.kids)),
	} {
		data = binary.LittleEndian.AppendUint64(data, number)
	}
	data = append(append(append(data, n.Hash[:]...), n.name...), n.Link...)
	for i := range n.kids {
		data = appendNode(data, &n.kids[i])
	}
	return data
}

func decodeTree(data []byte) *node {
	var top node
	d := decoder{data: data, nodes: uint64(len(data) / nodeBytes)}
	if !d.node(&top, 0) || len(d.data) > 0 {
		return nil
	}
	return &top
}

type decoder struct {
	data []byte
	// nodes is how many more the data could hold, which bounds what a damaged count allocates.
	nodes uint64
}

func (d *decoder) node(n *node, depth int) bool {
	if len(d.data) < nodeBytes || depth > maxDepth {
		return false
	}
	fixed, rest := d.data[:nodeBytes], d.data[nodeBytes:]
	number := func(i int) uint64 { return binary.LittleEndian.Uint64(fixed[8*i:]) }
	bits, name, link, kids := number(0), number(5), number(6), number(7)
	if name > uint64(len(rest)) || link > uint64(len(rest))-name || kids > d.nodes {
		return false
	}
	n.Exists, n.Restorable, n.settled, n.Mode = bits&1 != 0, bits&2 != 0, bits&4 != 0, fs.FileMode(bits>>3)
	n.Stamp = disk.Stamp{Size: int64(number(1)), Modified: int64(number(2)), Changed: int64(number(3)), Inode: number(4)}
	n.Hash, n.name, n.Link = Hash(fixed[8*8:]), string(rest[:name]), Text(rest[name:name+link])
	d.data, d.nodes, n.kids = rest[name+link:], d.nodes-kids, make([]node, kids)
	for i := range n.kids {
		if !d.node(&n.kids[i], depth+1) {
			return false
		}
	}
	return true
}
