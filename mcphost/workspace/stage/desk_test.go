package stage_test

import (
	"crypto/rand"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"assent/mcphost/workspace"
	"assent/mcphost/workspace/internal/tree"
	"assent/mcphost/workspace/stage"
	"assent/mcphost/workspace/undo"
	"assent/store"
)

// desk is a root with one conversation. Each use opens the set anew, as another process would, unless stages is set.
type desk struct {
	testing.TB
	root, data, conversation string
	stages                   *stage.Store
}

func newDesk(t testing.TB, files tree.Files) desk {
	return desk{TB: t, root: tree.New(t, files), data: tree.New(t, nil), conversation: "talk"}
}

func (d desk) keeper() *undo.Keeper    { return undo.New(d.data, tree.Digest) }
func (d desk) roots() []store.Root     { return []store.Root{{Path: d.root}} }
func (d desk) space() workspace.Space  { return workspace.New(d.roots(), d.data) }
func (d desk) call() stage.Call        { return stage.Call{ID: rand.Text(), Space: d.space()} }
func (d desk) path(name string) string { return filepath.Join(d.root, name) }
func (d desk) holds(files tree.Files)  { d.Helper(); assert.Equal(d, files, tree.Read(d, d.root)) }

// cached returns the desk as one process that keeps what it has read.
func (d desk) cached() desk {
	d.stages = stage.New(d.data, d.keeper())
	return d
}

func (d desk) set() *stage.Set {
	if d.stages == nil {
		d = d.cached()
	}
	return d.stages.Set(d.conversation)
}

// do does one of: write PATH TEXT, mkdir PATH, delete PATH, move FROM TO, copy FROM TO.
func do(draft *stage.Draft, action string) error {
	space := draft.Space()
	words, place, err := parseAction(space, action)
	if err != nil {
		return err
	}
	switch words[0] {
	case "write":
		var old []byte
		if file, _, err := space.Open(place); err == nil {
			old, _ = io.ReadAll(file)
			_ = file.Close()
		}
		return draft.Write(place, old, []byte(words[2]))
	case "mkdir":
		return draft.MakeFolder(place)
	case "delete":
		_, err := draft.Delete(place)
		return err
	}
	to, err := space.ResolveEntry(words[2])
	if err != nil {
		return err
	}
	if words[0] == "copy" {
		return draft.Copy(place, to)
	}
	return draft.Move(place, to)
}

// try stages actions as one call, and returns its id.
func (d desk) try(actions ...string) (string, error) {
	call := d.call()
	return call.ID, d.set().Edit(d.Context(), call, func(draft *stage.Draft) error {
		for _, action := range actions {
			if err := do(draft, action); err != nil {
				return err
			}
		}
		return nil
	})
}

// stage stages each action as a call of its own, and returns the id of the last.
func (d desk) stage(actions ...string) (id string) {
	d.Helper()
	for _, action := range actions {
		var err error
		id, err = d.try(action)
		require.NoError(d, err, action)
	}
	return id
}

func (d desk) review() stage.Review {
	d.Helper()
	review, err := d.set().Review(d.space())
	require.NoError(d, err)
	return review
}

// lines draws changes, with "!" for a flag and "?" for a conflict.
func (d desk) lines(changes []undo.Change) (lines []string) {
	for _, c := range changes {
		line := fmt.Sprint(c.Kind, " ", c.From, " ", c.Path)
		for _, mark := range []struct {
			text string
			on   bool
		}{{" !", c.Flag != ""}, {" ?", c.Conflict != ""}, {" edited", c.Edited}, {fmt.Sprint(" +", c.Items), c.Items > 0}} {
			if mark.on {
				line += mark.text
			}
		}
		lines = append(lines, strings.Join(strings.Fields(strings.ReplaceAll(line+" "+string(c.GroupKind), d.root+"/", "")), " "))
	}
	return lines
}

func (d desk) shows(lines ...string) {
	d.Helper()
	assert.Equal(d, lines, d.lines(d.review().Changes))
}

// apply consents to the set as it is now, and returns what names the undo.
func (d desk) apply(consent stage.Consent) (stage.Applied, undo.Target) {
	d.Helper()
	consent.Digest, consent.Call, consent.Turn = d.review().Digest, rand.Text(), "turn"
	applied, err := d.set().Apply(d.Context(), d.space(), consent)
	require.NoError(d, err)
	return applied, undo.Target{Call: consent.Call}
}

func (d desk) undo(target undo.Target) undo.Result {
	d.Helper()
	result, err := d.keeper().Undo(d.Context(), target, undo.Options{Roots: d.roots()})
	require.NoError(d, err)
	require.Empty(d, result.Conflicts)
	return result
}

// view reads the root through the stage, in the form of [tree.Exact] less the targets of links.
func (d desk) view() tree.Files {
	space, err := d.set().Space(d.space())
	require.NoError(d, err)
	place, err := space.Locate(d.root)
	require.NoError(d, err)
	files := tree.Files{}
	d.readFolder(space, place, "", files)
	return files
}

func (d desk) readFolder(space workspace.Space, place workspace.Place, prefix string, files tree.Files) {
	folder, err := space.OpenFolder(place)
	require.NoError(d, err)
	defer folder.Close()
	entries, err := folder.Entries()
	require.NoError(d, err)
	for _, entry := range entries {
		info, err := entry.Info()
		require.NoError(d, err)
		switch name := prefix + entry.Name(); {
		case info.IsDir():
			files[name+"/"] = fmt.Sprint(info.Mode(), " ")
			d.readFolder(space, workspace.Place{Root: place.Root, Path: filepath.Join(place.Path, entry.Name())}, name+"/", files)
		case info.Mode()&fs.ModeSymlink != 0:
			files[name] = "link"
		default:
			file, _, err := folder.Open(entry.Name())
			require.NoError(d, err)
			data, _ := io.ReadAll(file)
			files[name] = fmt.Sprint(info.Mode(), " ", string(data))
			require.NoError(d, file.Close())
		}
	}
}

func (d desk) isEmpty() {
	d.Helper()
	_, err := os.Lstat(filepath.Join(d.data, "stage", d.conversation))
	assert.ErrorIs(d, err, fs.ErrNotExist)
}

// parseAction splits an action into its verb and arguments, and resolves its first path as that verb would.
func parseAction(space workspace.Space, action string) (words []string, place workspace.Place, err error) {
	words = append(strings.SplitN(action, " ", 3), "")
	resolve := space.ResolveEntry
	if words[0] == "write" || words[0] == "mkdir" {
		resolve = space.Resolve
	}
	place, err = resolve(words[1])
	return words, place, err
}
