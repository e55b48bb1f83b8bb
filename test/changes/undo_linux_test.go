package changes

import (
	"encoding/binary"
	"fmt"
	"os"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"assent/policy/limits"
	"assent/test/clitest"
	"assent/test/modeltest"
)

func TestAnInterruptedDeletionComesBackWhole(t *testing.T) {
	for _, signal := range []syscall.Signal{syscall.SIGINT, syscall.SIGKILL} {
		for _, server := range []string{"folders", "python"} {
			t.Run(server+" "+signal.String(), func(t *testing.T) {
				d := newDesk(t)
				d.shell(manyFiles)
				before := d.state()
				call := []string{"call", server, "delete", clitest.Object("path", "heap")}
				if server == "python" {
					d.addPython()
					call[2], call[3] = "update_files", d.python("import time\nfor name in sorted(os.listdir('heap')):\n"+
						"  os.remove('heap/' + name); time.sleep(0.001)").Arguments
				}
				id := d.interrupt(d.Start(call...), signal)
				out, _ := d.Command("undo", id).CombinedOutput() // There is nothing to undo where the deletion was taken back.
				require.Equal(t, len(before), len(d.state()), "%.500s", out)
				require.Equal(t, before, d.state())
			})
		}
	}
}

func TestUndoingACommitAfterAnotherLeavesTheRepositoryWhole(t *testing.T) {
	const commit = `echo 2 >>a; git commit -qam Second`
	for _, by := range []string{"a server", "a command"} {
		t.Run(by, func(t *testing.T) {
			d := newDesk(t)
			d.shell(`echo 1 >a; git init -q; git add a; git commit -qm First`)
			call := command(commit)
			if by == "a server" {
				d.addPython()
				call = d.python(fmt.Sprintf("assert os.system(%q) == 0", commit))
			}
			id := d.turn(approve, call).last().ID
			d.shell(`echo 3 >b; git add b; git commit -qm Third`)
			assert.Contains(t, d.Exits(1, "undo", id), "Conflict")
			d.Command("undo", "--keep-both", id).Run() //nolint:errcheck // Only the repository matters.
			assert.Equal(t, "Third\nSecond\nFirst\n1\n2\n", d.shell(`git fsck --no-dangling; git log --format=%s; git show HEAD:a`))
		})
	}
}

func TestUndoingAMoveMovesTheVeryFilesBack(t *testing.T) {
	for _, by := range []string{"folders", "python"} {
		t.Run(by, func(t *testing.T) {
			d := newDesk(t)
			d.shell(fmt.Sprintf(`mkdir films; echo notes >films/notes; truncate -s %d films/big; touch -d 2001-02-03 films/*`,
				limits.UndoFileBytes+1))
			const look = `stat -c '%n %i %s %Y' */*`
			before, call := d.shell(look), use("move", "from", "films", "to", "archive")
			if by == "python" {
				d.addPython()
				call = d.python(`os.rename("films", "archive")`)
			}
			id := d.turn(approve, call).last().ID
			assert.Equal(t, strings.ReplaceAll(before, "films", "archive"), d.shell(look))
			d.Run("undo", id)
			assert.Equal(t, before, d.shell(look))
		})
	}
}

func TestUndoOfATurnInAFullStorageIsWhole(t *testing.T) {
	d := newDesk(t)
	d.shell(`for i in $(seq 40); do head -c 100000 /dev/urandom >filler$i; done; for name in a b c; do echo $name >$name; done`)
	// Nothing sets the cap, so the test writes a ledger that has a small one.
	require.NoError(t, os.MkdirAll(d.Data+"/undo", 0o700))
	ledger := make([]byte, 64)
	binary.LittleEndian.PutUint64(ledger[8:], 2<<20)
	require.NoError(t, os.WriteFile(d.Data+"/undo/ledger", ledger, 0o600))
	d.addPython()
	before := d.state()
	var calls []modeltest.Call
	for _, name := range []string{"a", "b", "c"} {
		calls = append(calls, d.python(fmt.Sprintf(`open(%q, "w").write("new")`, name)))
	}
	d.turn(approve, calls...)
	require.Equal(t, "1\n", d.shell(`echo $(( $(du -sk $ASSENT_DATA/undo | cut -f1) / 1024 ))`), "the snapshot has filled its share")

	d.Run("undo", d.Calls()[0].Turn)
	assert.Equal(t, before, d.state())
}

func TestRemovingAWorkspaceLeavesNoCopyOfItsFiles(t *testing.T) {
	d := newDesk(t)
	d.Put("diary", secret)
	d.Run("workspaces", "add", "other")
	d.Run("--workspace", "other", "roots", "add", d.Root)
	for _, answer := range []answerer{approve, later} {
		d.plan(command(`cp diary ~; echo more >>diary`))
		d.follow(d.Start("--workspace", "other", "run", "Add to it."), answer)
	}
	const holding = `grep -rl marmalade $ASSENT_DATA || true`
	require.NotEmpty(t, d.shell(holding))
	d.Run("workspaces", "remove", "other")
	assert.Empty(t, d.shell(holding))
	assert.Empty(t, d.inbox())
}

func TestUndoReachesAServerThatHoldsItsFilesOpen(t *testing.T) {
	d := newDesk(t)
	d.addPython()
	d.shell(`echo first >log; python3 -c 'import sqlite3
sqlite3.connect("db").executescript("pragma journal_mode=wal; create table t(a); insert into t values (1), (2)")'`)
	const rows = `python3 -c 'import sqlite3; print(sqlite3.connect("db").execute("select * from t").fetchall())'`
	d.plan(d.python("import sqlite3\ndb = sqlite3.connect('db'); db.execute('delete from t'); db.commit()\n"+
		"log = open('log', 'a', 1); log.write('second\\n')"), d.python(`log.write('third\n')`))
	var id string
	d.follow(d.Start("run", "Clear it."), func(e event) []any {
		if id == "" {
			id = e.ID
			return approve(e)
		}
		assert.Contains(t, d.Exits(1, "undo", id), "open", "another process cannot stop the server")
		return approve(e)
	})
	assert.Equal(t, "first\nsecond\nthird\n", d.read("log"))
	d.Run("undo", id, "--skip", d.Path("log"))
	assert.Equal(t, "[(1,), (2,)]\n", d.shell(rows))
}

func TestAWriteFromMemoryKeepsWhatTheUserAdded(t *testing.T) {
	d := newDesk(t)
	d.Put("list", "milk\n")
	d.turn(answering("grant"), use("read_file", "path", "list"), write("list", "milk\neggs\n"))
	d.shell(`echo tea >>list`)
	o := d.nextTurn(deny, write("list", "milk\neggs\nrice\n"), use("move", "from", "list", "to", "moved"), write("moved", "milk\n"))
	assert.Equal(t, []string{"write_file failed", "move succeeded", "write_file failed", "apply_changes succeeded"}, o.statuses())
	assert.Equal(t, "milk\neggs\ntea\n", d.read("moved"))

	d.nextTurn(deny, use("read_file", "path", "moved"), command(`echo jam >>moved`), command(`cat moved`), edit("moved", "tea", "coffee"))
	assert.Equal(t, "milk\neggs\ncoffee\njam\n", d.read("moved"))
}

func TestAWriteFromACommandsOutputKeepsWhatTheUserAdded(t *testing.T) {
	d := newDesk(t)
	d.shell(`echo milk | tee list untouched`)
	d.turn(answering("grant"), command(`cat list untouched; touch first`))
	d.shell(`echo tea >>list`)
	o := d.nextTurn(deny, write("list", "milk\neggs\n"), write("untouched", "eggs\n"),
		use("read_file", "path", "list"), write("list", "milk\ntea\neggs\n"))
	assert.Equal(t, []string{"write_file failed", "write_file succeeded", "read_file succeeded", "write_file succeeded"}, o.statuses()[:4])
}

func TestAFileThatWasSeenInPartIsNotReplacedUnasked(t *testing.T) {
	lines := func(first, last int) modeltest.Call {
		return use("read_file", "path", "long", "start_line", first, "end_line", last)
	}
	for name, c := range map[string]struct {
		calls    []modeltest.Call
		replaced bool
	}{
		"in part":     {[]modeltest.Call{lines(1, 10), write("long", "short")}, false},
		"then moved":  {[]modeltest.Call{lines(1, 10), use("move", "from", "long", "to", "moved"), write("moved", "short")}, false},
		"then edited": {[]modeltest.Call{lines(1, 10), edit("long", "\n2\n", "\ntwo\n"), write("long", "short")}, false},
		"to its end":  {[]modeltest.Call{lines(1, 10), lines(11, 20), write("long", "short")}, true},
	} {
		t.Run(name, func(t *testing.T) {
			d := newDesk(t)
			d.shell(`seq 20 >long`)
			d.turn(answering("grant"), write("first", ""))
			d.nextTurn(deny, c.calls...)
			assert.Equal(t, c.replaced, !strings.Contains(d.shell(`cat *`), "19\n20\n"))
		})
	}
}

func TestNoCopyOfAFileOutlivesItsConversationAndRoot(t *testing.T) {
	d := newDesk(t)
	d.Put(".env", "damson jam")
	d.Put("diary", secret)
	d.addPython()
	const holding = `grep -rlE %q $ASSENT_DATA || true`
	d.turn(approve, d.python(`open("diary", "a").write("!")`))
	o := d.nextTurn(answering("approve", "include", []string{d.Path(".env")}), use("delete", "paths", []string{".env", "diary"}))
	assert.Empty(t, d.files())
	assert.Empty(t, d.shell(fmt.Sprintf(holding, "damson")))
	d.Run("undo", o.last().ID)
	assert.Equal(t, "damson jam", d.read(".env"))

	d.Run("conversations", "delete", o.done.Conversation)
	d.Run("roots", "remove", d.Root)
	assert.Empty(t, d.shell(fmt.Sprintf(holding, "damson|marmalade")))
}

func TestABackupHoldsWhatAServerStored(t *testing.T) {
	d := newDesk(t)
	d.addPython()
	d.byHand(d.python(`open(os.path.expanduser("~/graph"), "w").write("Ada knows Grace")`))
	d.turn(later, write("a", "1"))
	d.Input = "a passphrase\n"
	assert.Regexp(t, `(?i)change`, d.Run("backup", d.Home+"/backup"), "it says that staged changes are left out")
	d.Data += ".new"
	d.Run("restore", d.Home+"/backup")
	d.byHand(d.python(`open("found", "w").write(open(os.path.expanduser("~/graph")).read())`))
	assert.Equal(t, "Ada knows Grace", d.read("found"))
	assert.Contains(t, d.Run("servers", "remove", "python"), d.Data)
}

func TestUndoCountsAndNamesTruly(t *testing.T) {
	d := newDesk(t)
	d.shell(`for i in $(seq 9); do echo $i >$i; done; echo old >plan; ln -s papers ../shortcut`)
	o := d.turn(approve, command(`for i in $(seq 9); do mkdir -p to$((i % 3)); mv $i to$((i % 3)); done`))
	assert.Equal(t, 9, o.last().Changed)
	assert.Contains(t, d.Exits(1, "undo", o.last().ID, "--skip", d.Path("misspelt")), "misspelt")
	assert.Regexp(t, `\b8 `, d.Run("undo", o.last().ID, "--skip", d.Path("../shortcut/to1/1")))
	assert.FileExists(t, d.Path("to1/1"))
	assert.FileExists(t, d.Path("2"))

	id := d.turn(approve, write("plan", "new")).last().ID
	d.Put("plan", "mine")
	said, _ := d.Command("undo", id, "--keep-both").CombinedOutput()
	assert.Regexp(t, `(?i)both|beside`, string(said))
	assert.Regexp(t, `(?i)both|beside`, d.Run("audit", "list", "--json", "--kind", "undo"))
	assert.Equal(t, "mine old\n", d.read("plan")+" "+d.read("plan (restored)"))
}

func TestLineEndingsChangeOnlyWhenAskedFor(t *testing.T) {
	d := newDesk(t)
	d.shell(`printf 'a\r\n' | tee kept changed`)
	d.turn(approve, write("kept", "b\n"), use("write_file", "path", "changed", "content", "a\n", "line_endings", "lf"))
	assert.Equal(t, "b\r\na\n", d.read("kept")+d.read("changed"))
}

func TestAWriteKeepsTheOwnerAndADeletionGetsPastAReadOnlyFolder(t *testing.T) {
	d := newDesk(t)
	d.shell(`mkdir -p box/locked; touch box/a box/locked/b box/z; chmod 555 box/locked`)
	t.Cleanup(func() { d.shell(`chmod -R u+w .`) })
	d.Wrapper = []string{"setpriv", "--bounding-set=-dac_override"} // Or modes would not bind root.
	before := d.state()
	o := d.turn(approve, use("delete", "path", "box"))
	assert.Equal(t, 3, o.last().Changed)
	assert.NoDirExists(t, d.Path("box"))
	d.Run("undo", o.last().ID)
	assert.Equal(t, before, d.state())

	if err := os.Chown(d.Put("theirs", "1"), 12345, 12345); err != nil {
		t.Skip("only root can give a file to another user")
	}
	d.shell(`chmod 666 theirs`)
	d.turn(approve, write("theirs", "2"))
	assert.Equal(t, "12345:12345\n", d.shell(`stat -c %u:%g theirs`))
}
