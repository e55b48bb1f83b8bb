package stage_test

import (
	"errors"
	"flag"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"assent/mcphost/workspace"
	"assent/mcphost/workspace/internal/tree"
	"assent/mcphost/workspace/stage"
	"assent/mcphost/workspace/undo"
	"assent/store"
)

var seeds = flag.Uint64("seeds", 40, "how many seeds each property is tried with")

// twins are a desk, and a second folder in which all that is staged there is done directly.
type twins struct {
	*rand.Rand
	desk
	direct string
}

func eachSeed(t *testing.T, test func(*testing.T, twins)) {
	for seed := range *seeds {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			t.Parallel()
			w := twins{rand.New(rand.NewPCG(seed, 0)), newDesk(t, nil), tree.New(t, nil)}
			if seed%2 == 0 {
				w.desk = w.cached()
			}
			for range 20 {
				action, link := w.action(), w.name()
				for _, dir := range []string{w.root, w.direct} {
					_ = doDirectly(dir, action)
					if len(action)%9 == 0 {
						_ = os.Symlink("b", filepath.Join(dir, link))
					}
				}
			}
			test(t, w)
		})
	}
}

// name picks among few, so that they often collide.
func (w twins) name() string {
	parts := make([]string, 1+w.IntN(5)/2)
	for i := range parts {
		parts[i] = []string{"a", "b", "c"}[w.IntN(3)]
	}
	return strings.Join(parts, "/")
}

func (w twins) action() string {
	switch verb := []string{"write", "write", "write", "mkdir", "delete", "move", "move", "move", "move", "copy"}[w.IntN(10)]; verb {
	case "write":
		return fmt.Sprint("write ", w.name(), " ", strings.Repeat(fmt.Sprint(w.IntN(3)), w.IntN(3)))
	case "move", "copy":
		return fmt.Sprint(verb, " ", w.name(), " ", w.name())
	default:
		return verb + " " + w.name()
	}
}

// doDirectly does to real files what [do] stages.
func doDirectly(root, action string) error {
	space := workspace.New([]store.Root{{Path: root}}, "")
	words, place, err := parseAction(space, action)
	if err != nil {
		return err
	}
	switch words[0] {
	case "write":
		return errors.Join(os.MkdirAll(filepath.Dir(place.Path), 0o777), os.WriteFile(place.Path, []byte(words[2]), 0o666))
	case "mkdir":
		return os.MkdirAll(place.Path, 0o777)
	}
	if _, err := os.Lstat(place.Path); err != nil || words[0] == "delete" {
		return errors.Join(err, os.RemoveAll(place.Path))
	}
	to, err := space.ResolveEntry(words[2])
	if _, free := os.Lstat(to.Path); err != nil || !errors.Is(free, fs.ErrNotExist) || strings.HasPrefix(to.Path, place.Path+"/") {
		return fs.ErrExist
	}
	if err := os.MkdirAll(filepath.Dir(to.Path), 0o777); err != nil || words[0] == "move" {
		return errors.Join(err, os.Rename(place.Path, to.Path))
	}
	return exec.Command("cp", "-RPp", place.Path, to.Path).Run() //nolint:noctx // It ends at once.
}

// toolCalls stages random calls. Each must succeed exactly when it does directly, and the stage must show the same.
func (w twins) toolCalls(n int) {
	for range n {
		action := w.action()
		_, err := w.try(action)
		if err == nil {
			w.Log(action)
		}
		require.Equal(w, doDirectly(w.direct, action) == nil, err == nil, "%s: %v", action, err)
	}
	w.agree()
}

func (w twins) agree() {
	want := tree.Exact(w, w.direct)
	for name, content := range want {
		if strings.Contains(content, "-> ") {
			want[name] = "link"
		}
	}
	require.Equal(w, want, w.view())
}

// applyAndUndo checks that applying equals doing it all directly, and that undo gives back bytes, modes and times.
func (w twins) applyAndUndo(before tree.Files, times map[string]time.Time) {
	require.Equal(w, before, tree.Exact(w, w.root), "staging changed real files")
	if len(w.review().Changes) == 0 {
		require.Equal(w, before, tree.Exact(w, w.direct))
		w.isEmpty()
		return
	}
	w.Log(w.lines(w.review().Changes))
	applied, call := w.apply(stage.Consent{Include: []string{w.root}})
	require.Empty(w, applied.Left)
	require.Equal(w, tree.Exact(w, w.direct), tree.Exact(w, w.root))
	w.isEmpty()
	undone := w.undo(call)
	require.Equal(w, before, tree.Exact(w, w.root))
	require.Equal(w, times, tree.Times(w, w.root))
	if undone.ID != "" {
		w.undo(undo.Target{Call: undone.ID})
	}
	require.Equal(w, tree.Exact(w, w.direct), tree.Exact(w, w.root))
}

func TestApplyingEqualsDoingItDirectly(t *testing.T) {
	eachSeed(t, func(t *testing.T, w twins) {
		start := tree.Exact(t, w.root)
		for range 2 {
			before, times := tree.Exact(t, w.root), tree.Times(t, w.root)
			w.toolCalls(20)
			w.applyAndUndo(before, times)
		}
		if !assert.ObjectsAreEqual(start, tree.Exact(t, w.root)) {
			w.undo(undo.Target{Turn: "turn"})
			require.Equal(t, start, tree.Exact(t, w.root))
		}
	})
}

func TestApplyingInPartsEqualsApplyingAll(t *testing.T) {
	eachSeed(t, func(t *testing.T, w twins) {
		w.toolCalls(25)
		for round := range 3 {
			consent := stage.Consent{Include: []string{w.root}}
			changes := w.review().Changes
			for i := 0; i < 2-round && len(changes) > 0; i++ {
				consent.Skip = append(consent.Skip, changes[w.IntN(len(changes))].Path)
			}
			if len(changes) > 0 {
				t.Log(w.lines(changes), consent.Skip)
				w.apply(consent)
			}
			w.agree()
		}
		require.Equal(t, tree.Exact(t, w.direct), tree.Exact(t, w.root))
	})
}

func TestDiscardingSomeLeavesASetThatDoesWhatItShows(t *testing.T) {
	eachSeed(t, func(t *testing.T, w twins) {
		w.toolCalls(25)
		if changes := w.review().Changes; len(changes) > 0 {
			path := changes[w.IntN(len(changes))].Path
			t.Log(w.lines(changes), path)
			require.NoError(t, w.set().DiscardPaths(t.Context(), w.space(), []string{path}))
		}
		shown := w.view()
		if len(w.review().Changes) > 0 {
			applied, _ := w.apply(stage.Consent{Include: []string{w.root}})
			require.Empty(t, applied.Left)
		}
		require.Equal(t, shown, w.view())
	})
}

func TestAKillWhileApplyingLeavesAllOrNothing(t *testing.T) {
	if root := os.Getenv("STAGE_ROOT"); root != "" {
		desk{TB: t, root: root, data: os.Getenv("STAGE_DATA"), conversation: "talk"}.apply(stage.Consent{})
		return
	}
	files, actions := tree.Files{}, []string{}
	for i := range 150 {
		files[fmt.Sprint("loose", i)], files[fmt.Sprint("edit", i)], files[fmt.Sprint("dir", i, "/x")] = "l", "e", "x"
		actions = append(actions, fmt.Sprintf("move loose%d to/%d/f", i, i), fmt.Sprintf("write edit%d new", i), fmt.Sprint("delete dir", i))
	}
	// Each sign shows that a phase has begun: writing, taking away, and putting in place.
	gone := func(path string) bool { _, err := os.Lstat(path); return err != nil }
	for name, begun := range map[string]func(d desk) bool{
		"writing": func(d desk) bool {
			names, _ := filepath.Glob(d.path(".assent-*"))
			return len(names) > 0 || !gone(d.path("to"))
		},
		"taking":  func(d desk) bool { return gone(d.path("edit99")) || gone(d.path("dir99")) },
		"placing": func(d desk) bool { return !gone(d.path("to")) },
	} {
		d := newDesk(t, files)
		_, err := d.try(actions...)
		require.NoError(t, err)
		before, after := tree.Exact(t, d.root), d.view()
		child := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^"+t.Name()+"$")
		child.Env = append(os.Environ(), "STAGE_ROOT="+d.root, "STAGE_DATA="+d.data)
		require.NoError(t, child.Start())
		require.Eventually(t, func() bool { return begun(d) }, time.Minute, 100*time.Microsecond)
		_ = child.Process.Kill()
		_ = child.Wait()

		require.Equal(t, after, d.view(), name)
		if len(d.review().Changes) > 0 {
			t.Log("killed while", name, "and rolled back")
			require.Equal(t, before, tree.Exact(t, d.root), name)
			d.apply(stage.Consent{})
		}
		require.Equal(t, after, tree.Exact(t, d.root), name)
		d.undo(undo.Target{Turn: "turn"})
		require.Equal(t, before, tree.Exact(t, d.root), name)
	}
}
