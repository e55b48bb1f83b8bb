package changes

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"assent/test/clitest"
	"assent/test/modeltest"
)

const diskFull = `(?i)full|no room`

func TestAFullDiskUnderTheFilesAppliesNothingAndKeepsTheSet(t *testing.T) {
	t.Parallel()
	p := clitest.Blank(t)
	disk := clitest.Mount(t, p.Root)
	d := deskOn(p)
	d.shell(`echo a >a; echo b >b; echo c >c`)
	before := d.state()
	disk.Leave(20_000)
	o := d.turn(approve, use("move", "from", "a", "to", "moved"),
		use("delete", "path", "b"), write("c", "new"), write("z", strings.Repeat("z", 50_000)))
	assert.Len(t, o.approvals, 1)
	assert.Equal(t, "failed", o.last().Status)
	assert.Equal(t, 1, o.status)
	assert.Equal(t, before, d.state())
	assert.Len(t, d.inbox(), 1)

	disk.Leave(clitest.Plenty)
	d.review(d.resume(approve))
	assert.Equal(t, []string{"c", "moved", "z"}, d.files())
}

func TestADataDiskThatFillsDuringTheReviewEndsTheRunAndKeepsTheSet(t *testing.T) {
	t.Parallel()
	p := clitest.Blank(t)
	disk := clitest.Mount(t, p.Data)
	d := deskOn(p)
	o := d.turn(func(e event) []any {
		disk.Leave(0)
		return approve(e)
	}, write("a", "1"))
	assert.Equal(t, 1, o.status)
	assert.Regexp(t, diskFull, o.done.Problem.Cause)
	assert.Empty(t, d.files())

	disk.Leave(clitest.Plenty)
	require.Len(t, d.inbox(), 1)
	d.review(d.resume(approve))
	assert.Equal(t, "1", d.read("a"))
}

func TestARootThatHasGoneKeepsTheSetUntilItIsBack(t *testing.T) {
	for _, how := range []string{"unplugged", "removed from the workspace"} {
		t.Run(how, func(t *testing.T) {
			d := newDesk(t)
			d.Put("old", "0")
			o := d.turn(func(e event) []any {
				if how != "unplugged" {
					_ = d.Command("roots", "remove", d.Root).Run() // It fails the second time.
				} else if _, err := os.Stat(d.Root); err == nil {
					require.NoError(t, os.Rename(d.Root, d.Root+".away"))
				}
				return approve(e)
			}, write("new", "1"), use("delete", "path", "old"))
			assert.Zero(t, o.last().Changed)
			require.Len(t, d.inbox(), 1)
			assert.Contains(t, strings.Join(d.inbox()[0].Warnings, "\n"), d.Root)

			if how == "unplugged" {
				require.NoError(t, os.Rename(d.Root+".away", d.Root))
			} else {
				d.Run("roots", "add", d.Root)
			}
			assert.Equal(t, []string{"old"}, d.files())
			d.review(d.follow(d.Start("run", "--continue"), approve))
			assert.Equal(t, []string{"new"}, d.files())
		})
	}
}

func TestTwoConversationsStageOneFile(t *testing.T) {
	d := newDesk(t)
	d.Put("plan", "old")
	first := d.turn(later, command(`echo first >plan; touch other`))
	d.turn(approve, use("read_file", "path", "plan"), write("plan", "second"))
	assert.Contains(t, d.heard(), "old")

	o := d.follow(d.Start("run", "--conversation", first.done.Conversation), approve)
	assert.Contains(t, d.review(o).Warnings[0], d.Path("plan"))
	assert.Equal(t, "second", d.read("plan"))
	assert.Equal(t, []string{"other", "plan"}, d.files())
	assert.Equal(t, 1, o.last().Changed)
	require.Len(t, d.inbox(), 1)
	assert.Equal(t, []string{"changed plan"}, d.changes(d.inbox()[0]))

	d.follow(d.Start("run", "--conversation", first.done.Conversation), approve)
	assert.Equal(t, "second", d.read("plan"))
	d.Run("inbox", "deny", d.inbox()[0].ID)
	assert.Empty(t, d.inbox())
}

func TestAFileThatIsSavedDuringTheReviewIsNotOverwritten(t *testing.T) {
	d := newDesk(t)
	d.Put("plan", "old")
	o := d.turn(func(e event) []any {
		if d.read("plan") == "old" {
			d.Put("plan", "mine")
		}
		return approve(e)
	}, write("plan", "the model's"), write("other", "1"))
	require.Len(t, o.approvals, 2)
	assert.Contains(t, o.approvals[1].Warnings[0], d.Path("plan"))
	assert.Equal(t, "mine", d.read("plan"))
	assert.FileExists(t, d.Path("other"))
}

func (d desk) await(what string, happened func() bool) {
	d.T.Helper()
	require.Eventually(d.T, happened, time.Minute, 200*time.Microsecond, what)
}

// running reports whether a process has a word in its command line.
func running(word string) bool {
	processes, _ := filepath.Glob("/proc/[0-9]*/cmdline")
	for _, process := range processes {
		if line, _ := os.ReadFile(process); string(line) == "sleep\x00"+word+"\x00" {
			return true
		}
	}
	return false
}

func TestAStopOrAKillEndsACommandAndKeepsWhatWasStaged(t *testing.T) {
	for _, signal := range []syscall.Signal{syscall.SIGINT, syscall.SIGKILL} {
		t.Run(signal.String(), func(t *testing.T) {
			d := newDesk(t)
			d.Put("old", "0")
			before, seconds := d.state(), fmt.Sprintf("600.%d%d", os.Getpid(), signal)
			d.turn(later, write("a", "1"))
			d.Model.Script(modeltest.Step{Calls: []modeltest.Call{write("b", "2"), command(`rm old; setsid nohup sleep ` + seconds + ` & wait`)}})
			s := d.Start("run", "--continue", "Go on.")
			d.await("the command starts", func() bool { return running(seconds) })
			require.NoError(t, s.Cmd.Process.Signal(signal))
			o := d.follow(s, approve)
			d.await("the command ends", func() bool { return !running(seconds) })
			assert.Empty(t, o.approvals)
			assert.Equal(t, before, d.state())
			if signal == syscall.SIGINT {
				assert.Equal(t, "stopped", o.done.Reason)
				assert.NotEqual(t, "unknown", o.last().Status, "a staged command has no effect that could be in doubt")
			}

			require.Len(t, d.inbox(), 1)
			d.review(d.resume(approve))
			assert.Equal(t, "12", d.read("a")+d.read("b"))
			d.Run("audit", "verify")
		})
	}
}

const manyFiles = `mkdir heap; cd heap; for i in $(seq 1000 2499); do echo $i >$i; done`

// interrupt signals a command as soon as the first of the heap's files has gone.
func (d desk) interrupt(s *clitest.Script, signal syscall.Signal) (id string) {
	id = s.Await("approval").ID
	s.Answer(id, "approve")
	d.await("the change begins", func() bool {
		_, first := os.Lstat(d.Path("heap/1000"))
		_, last := os.Lstat(d.Path("heap/2499"))
		return first != nil || last != nil
	})
	_ = s.Cmd.Process.Signal(signal) // It may have been quicker.
	d.follow(s, deny)
	return id
}

func TestAStopOrAKillWhileApplyingLeavesAllOrNothing(t *testing.T) {
	for _, signal := range []syscall.Signal{syscall.SIGINT, syscall.SIGKILL} {
		t.Run(signal.String(), func(t *testing.T) {
			d := newDesk(t)
			d.shell(manyFiles)
			before := d.state()
			d.plan(command(`mkdir sorted; mv heap/1* sorted; rm heap/2[0-3]*; for file in heap/*; do echo more >>$file; done`))
			id := d.interrupt(d.Start("run", "Sort."), signal)

			waiting := d.inbox()
			status := d.Calls()[1].Status
			t.Log(status, len(waiting))
			if len(waiting) > 0 {
				require.Equal(t, before, d.state())
				assert.NotEqualValues(t, "succeeded", status)
				id = d.resume(approve).last().ID
			} else {
				assert.Contains(t, []string{"succeeded", "unknown"}, string(status))
			}
			require.Len(t, d.files(), 1100)
			assert.Equal(t, "2499\nmore\n", d.read("heap/2499"))
			d.Run("undo", id)
			require.Equal(t, before, d.state())
			d.Run("audit", "verify")
		})
	}
}
