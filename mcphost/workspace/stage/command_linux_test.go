package stage_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"assent/mcphost/workspace/command"
	"assent/mcphost/workspace/internal/tree"
	"assent/mcphost/workspace/stage"
)

// shell runs real commands, in the real sandbox, on a desk's stage.
type shell struct {
	desk
	runner *command.Runner
	// during, if set, runs after a command and before its changes are absorbed.
	during func()
}

func (d desk) shell() shell {
	runner := command.New(d.data)
	d.Cleanup(runner.Close)
	if ability := runner.Ability(d.roots()); ability.Mode != command.Staged {
		d.Skip(ability.Why)
	}
	return shell{desk: d, runner: runner}
}

func (s shell) try(script string) (result command.Result) {
	s.Helper()
	notes, err := s.set().Run(s.Context(), s.call(), func(layers []stage.Layer) (err error) {
		request := command.Request{Command: script, Mode: command.Staged, Workspace: "default", Scratch: filepath.Join(s.data, "scratch")}
		for _, layer := range layers {
			request.Folders = append(request.Folders, command.Folder(layer))
		}
		if result, err = s.runner.Run(s.Context(), request); s.during != nil {
			s.during()
		}
		return err
	})
	require.NoError(s, err)
	result.Notes = notes
	return result
}

func (s shell) run(script string) string {
	s.Helper()
	result := s.try(script)
	require.Zero(s, result.Status, result.Output)
	return result.Output
}

func (w twins) script() string {
	var lines []string
	for range 1 + w.IntN(4) {
		a, b := w.name(), w.name()
		lines = append(lines, []string{
			fmt.Sprint("echo ", w.IntN(3), " > ", a), "echo more >> " + a,
			": > " + a, "mkdir -p " + a, "rm -rf " + a, "rm -rf " + a + "; mkdir " + a,
			"mv -T " + a + " " + b, "mv -T " + a + " " + b, "test -f " + a + " && cp -T " + a + " " + b,
			"ln -sT b " + a, fmt.Sprint("chmod 7", w.IntN(8), "0 ", a),
		}[w.IntN(11)])
	}
	return strings.Join(lines, "; ")
}

func TestApplyingEqualsRunningCommandsDirectly(t *testing.T) {
	eachSeed(t, func(t *testing.T, w twins) {
		s := w.shell()
		before, times := tree.Exact(t, w.root), tree.Times(t, w.root)
		for range 4 {
			w.toolCalls(3)
			script := fmt.Sprint("umask 022; ", w.script())
			t.Log(script)
			direct := exec.CommandContext(t.Context(), "bash", "-c", script)
			direct.Dir = w.direct
			_ = direct.Run() // Most random commands fail in part.
			s.try(script)
			w.agree()
		}
		w.applyAndUndo(before, times)
	})
}

func TestACommandsMovesAreAppliedAsRenames(t *testing.T) {
	d := newDesk(t, tree.Files{"a": "same", "b": "same", "dir/in/x": "x", "dir/empty": "", "dir/link": "-> in", "opened": "o", "staged": "s"})
	s := d.shell()
	was, err := os.Lstat(d.path("b"))
	require.NoError(t, err)
	d.stage("move staged first")
	s.run("mkdir to; mv a b to; mv dir renamed; touch opened; : >> opened; mv first second")
	d.shows("moved dir renamed +4", "moved staged second", "created to", "moved a to/a", "moved b to/b")
	assert.Equal(t, "samexs\n", s.run("cat to/b renamed/link/x second"))
	d.apply(stage.Consent{})
	now, err := os.Lstat(d.path("to/b"))
	require.NoError(t, err)
	assert.True(t, os.SameFile(was, now))
	s.run("ls -R")
	d.isEmpty()
}

func TestTheReviewShowsHiddenDamageAndDiscardLeavesEveryByte(t *testing.T) {
	files := tree.Files{"src/main.c": "code", "data.csv": "1,2", "docs/a": "a", ".git/hooks/": "", ".git/config": "[core]\n"}
	for script, want := range map[string][]string{
		"printf 'rm -r docs' > /tmp/build; sh /tmp/build":   {"deleted docs", "deleted docs/a"},
		"tr a-z A-Z < src/main.c | head -c 0 > src/main.c":  {"changed src/main.c"},
		"ln -s /etc/passwd readme":                          {"created readme !"},
		"ln -sf ../../outside docs/a":                       {"changed docs/a !"},
		"echo evil > .git/hooks/pre-commit":                 {"created .git/hooks/pre-commit !"},
		"echo 'fsmonitor = evil' >> .git/config":            {"changed .git/config !"},
		"rm -r .git/hooks; ln -s ../src .git/hooks":         {"changed .git/hooks !"},
		"chmod 777 data.csv":                                {"changed data.csv"},
		"cp -p *v /tmp/t; echo 99 > *v; touch -r /tmp/t *v": {"changed data.csv"},
		"mkdir __pycache__; mv data.csv __pycache__":        {"created __pycache__ litter", "moved data.csv __pycache__/data.csv"},
		"rm -r src; mkdir src":                              {"deleted src/main.c"},
		"echo evil > .envrc":                                {"created .envrc !"},
		"mv data.csv docs/a":                                {"deleted data.csv", "changed docs/a"},
	} {
		d := newDesk(t, files)
		before, times := tree.Exact(t, d.root), tree.Times(t, d.root)
		d.shell().run(script)
		assert.Equal(t, want, d.lines(d.review().Changes), script)
		require.NoError(t, d.set().Discard(t.Context()))
		assert.Equal(t, before, tree.Exact(t, d.root), script)
		assert.Equal(t, times, tree.Times(t, d.root), script)
		d.isEmpty()
	}
}

func TestAWriteThroughAStagedMoveLeavesTheRealFileAlone(t *testing.T) {
	for name, data := range map[string]func() (string, error){
		"same disk":    func() (string, error) { return os.MkdirTemp("", "stage") },
		"another disk": func() (string, error) { return os.MkdirTemp("/dev/shm", "stage") },
	} {
		t.Run(name, func(t *testing.T) {
			d := newDesk(t, tree.Files{"a": "first"})
			var err error
			if d.data, err = data(); err != nil {
				t.Skip(err)
			}
			t.Cleanup(func() { _ = command.RemoveAll(d.data) })
			d.stage("move a b")
			assert.Equal(t, "b\nfirst more\n", d.shell().run("ls; printf ' more' >> b; cat b"))
			d.holds(tree.Files{"a": "first"})
			d.shows("moved a b edited")
			_, call := d.apply(stage.Consent{})
			d.holds(tree.Files{"b": "first more"})
			d.undo(call)
			d.holds(tree.Files{"a": "first"})
		})
	}
}

func TestASaveDuringACommandIsAConflict(t *testing.T) {
	d := newDesk(t, tree.Files{"a": "first"})
	s := d.shell()
	s.during = func() { tree.Write(t, d.root, tree.Files{"a": "mine"}) }
	result := s.try("echo command >> a; mkfifo pipe; mkdir -m 0 locked")
	assert.Len(t, result.Notes, 1)
	d.shows("changed a ?", "created locked")
}

func TestACommitIsAppliedWholeOrNotAtAll(t *testing.T) {
	const git = "git -c user.name=a -c user.email=a@localhost -c maintenance.auto=false "
	d := newDesk(t, tree.Files{"a": "1"})
	directly := func(script string) string {
		cmd := exec.CommandContext(t.Context(), "sh", "-c", script)
		cmd.Dir = d.root
		out, err := cmd.CombinedOutput()
		require.NoError(t, err, "%s", out)
		return string(out)
	}
	s := d.shell()
	s.run("git init -q && git add a && " + git + "commit -qm first")
	assert.Equal(t, "Updates git's records.", d.review().Sentence)
	applied, _ := d.apply(stage.Consent{})
	require.Empty(t, applied.Left)

	s.run("touch a; git status; git diff; git log")
	d.shows()
	s.run("echo 3 > a; " + git + "commit -qam undone")
	directly("touch a; git status")
	applied, call := d.apply(stage.Consent{})
	require.Empty(t, applied.Left, "looking at the repository is no conflict")
	directly("git status")
	d.undo(call)
	s.run("echo 2 > a; " + git + "commit -qam staged")
	directly(git + "commit --allow-empty -qm mine")
	applied, _ = d.apply(stage.Consent{})
	assert.Equal(t, []string{"changed a"}, d.lines(applied.Changes))
	assert.Equal(t, "mine\nfirst\n", directly("git fsck && git log --format=%s"))
}
