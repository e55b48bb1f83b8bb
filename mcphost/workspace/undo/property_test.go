package undo_test

import (
	"fmt"
	"io/fs"
	"maps"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"assent/mcphost/workspace/internal/tree"
	"assent/mcphost/workspace/undo"
)

// vandal does random things to few names, so that they often collide.
type vandal struct {
	*rand.Rand
	desk
}

func (v vandal) name() string {
	parts := make([]string, 1+v.IntN(3))
	for i := range parts {
		parts[i] = []string{"a", "b", "c"}[v.IntN(3)]
	}
	return v.path(filepath.Join(parts...))
}

// act ignores failures: most random operations make no sense where they land.
func (v vandal) act(times int) {
	for range times {
		path := v.name()
		switch v.IntN(10) {
		case 0, 1, 2:
			_ = os.MkdirAll(filepath.Dir(path), 0o755)
			_ = os.WriteFile(path, []byte(strings.Repeat(fmt.Sprint(v.IntN(4)), v.IntN(3))), 0o644)
		case 3:
			_ = os.MkdirAll(path, 0o755)
		case 4:
			_ = os.RemoveAll(path)
		case 5, 6:
			_ = os.Rename(path, v.name())
		case 7:
			_ = os.Symlink([]string{"a", "b/c", "missing"}[v.IntN(3)], path)
		case 8:
			_ = os.Chmod(path, 0o700|fs.FileMode(v.IntN(0o100)))
		case 9:
			_ = os.Link(path, v.name())
		}
	}
}

// save writes a file as the user would, and returns its content, or "" if it could not.
func (v vandal) save(label string) string {
	path, content := v.name(), fmt.Sprint("user ", label, v.Int())
	if os.WriteFile(path, []byte(content), 0o644) != nil {
		return ""
	}
	return content
}

func eachSeed(t *testing.T, test func(*testing.T, vandal)) {
	for seed := range uint64(60) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			t.Parallel()
			v := vandal{rand.New(rand.NewPCG(seed, 0)), newDesk(t, tree.Files{"z": "0"})}
			v.act(25)
			test(t, v)
		})
	}
}

// serve is a call that surely changes something.
func (v vandal) serve(also func()) undo.Target {
	return v.call(func() {
		v.act(12)
		v.write(tree.Files{"z": fmt.Sprint(v.Int())})
		also()
	})
}

func TestUndoGivesBackTheSameTree(t *testing.T) {
	eachSeed(t, func(t *testing.T, v vandal) {
		start := tree.Exact(t, v.root)
		v.serve(func() {})
		before, times := tree.Exact(t, v.root), tree.Times(t, v.root)
		call := v.serve(func() {})
		after := tree.Exact(t, v.root)
		back := func(target undo.Target, want tree.Files) undo.Target {
			result := v.undo(target, undo.Options{})
			require.Empty(t, result.Conflicts)
			require.Equal(t, want, tree.Exact(t, v.root))
			return undo.Target{Call: result.ID}
		}
		changes, err := v.keeper().Changes(call, v.roots())
		require.NoError(t, err)
		undone := back(call, before)
		for name, now := range tree.Times(t, v.root) {
			// A file that was only written again with the same bytes has no change to undo.
			if slices.ContainsFunc(changes, func(c undo.Change) bool { return c.Path == v.path(name) || c.From == v.path(name) }) {
				assert.Equal(t, times[name], now, name)
			}
		}
		back(undone, after)
		back(wholeTurn, start)
	})
}

func TestUndoLosesNoneOfTheUsersEdits(t *testing.T) {
	eachSeed(t, func(t *testing.T, v vandal) {
		call := v.serve(func() { v.save("during"); v.save("during") })
		for range 4 {
			v.save("after")
		}
		edited := tree.Exact(t, v.root)
		var opts undo.Options
		unticks := v.IntN(2) == 0
		for name, content := range edited {
			if unticks && strings.Contains(content, "user during") {
				opts.Skip = append(opts.Skip, v.path(name))
			}
		}
		opts.KeepBoth = v.IntN(2) == 0
		result := v.undo(call, opts)
		now := tree.Exact(t, v.root)
		for name, content := range edited {
			if strings.Contains(content, "user after") || unticks && strings.Contains(content, "user during") {
				assert.Equal(t, content, now[name], name)
			}
		}
		// What was saved during the call and not unticked comes back by undoing the undo.
		assert.Empty(t, v.undo(undo.Target{Call: result.ID}, undo.Options{}).Conflicts)
		assert.Equal(t, edited, tree.Exact(t, v.root))
	})
}

// killed runs the test again in another process, with the desk's folders, and kills that once ready holds.
func (d desk) killed(ready func() bool) {
	child := exec.CommandContext(d.Context(), os.Args[0], "-test.run=^"+d.Name()+"$")
	child.Env = append(os.Environ(), "UNDO_ROOT="+d.root, "UNDO_DATA="+d.data)
	require.NoError(d, child.Start())
	require.Eventually(d, ready, time.Minute, 200*time.Microsecond)
	_ = child.Process.Kill()
	_ = child.Wait()
}

func (d desk) has(name string) bool {
	_, err := os.Lstat(d.path(name))
	return err == nil
}

func TestAKilledUndoFinishesAtTheNextStart(t *testing.T) {
	if root := os.Getenv("UNDO_ROOT"); root != "" {
		desk{t, root, os.Getenv("UNDO_DATA")}.undo(wholeTurn, undo.Options{})
		return
	}
	files := tree.Files{}
	for i := range 1000 {
		files[fmt.Sprintf("%03d", i)] = "same"
	}
	d := newDesk(t, files)
	want := maps.Clone(files)
	// A machine may be quick enough to finish before the kill lands, so try until one does.
	for range 20 {
		require.NoError(t, d.keeper().Forget("talk"))
		d.call(func() {
			for name := range files {
				d.remove(name)
			}
		})
		if d.killed(func() bool { return d.has("000") }); d.has("999") {
			require.NoError(t, d.keeper().Recover(t.Context()))
			continue
		}
		want["999"], want["999 (restored)"] = "saved after the crash", "same"
		d.write(tree.Files{"999": want["999"]})
		require.NoError(t, d.keeper().Recover(t.Context()))
		d.holds(want)
		return
	}
	t.Fatal("no undo was interrupted")
}
