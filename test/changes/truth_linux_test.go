package changes

import (
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"assent/test/clitest"
	"assent/test/modeltest"
)

func TestAFailedApplyNamesItsCause(t *testing.T) {
	t.Parallel()
	p := clitest.Blank(t)
	disk := clitest.Mount(t, p.Root)
	d := deskOn(p)
	disk.Leave(0)
	o := d.turn(approve, write("z", strings.Repeat("z", 50_000)))
	assert.Regexp(t, diskFull, o.last().Problem.Cause)
	assert.Regexp(t, diskFull, o.done.Problem.Cause)

	disk.Leave(clitest.Plenty)
	assert.Zero(t, d.follow(d.Start("run", "--continue"), approve).status, "the model has finished, and is not asked again")
}

func TestAYesThatCanApplyNothingIsNoSuccess(t *testing.T) {
	d := newDesk(t)
	o := d.turn(func(e event) []any {
		_ = os.Rename(d.Root, d.Root+".away") // It fails the second time.
		return approve(e)
	}, write("new", "1"))
	assert.NotContains(t, o.calls[1].Problem.Cause, "The tool", "it is the files that changed")
	assert.NotContains(t, o.statuses(), "apply_changes succeeded")
	assert.Equal(t, 1, o.status)
	assert.Contains(t, o.done.Problem.Cause, "has gone")
}

func TestTheInboxListsASetAsItStands(t *testing.T) {
	d := newDesk(t)
	d.turn(later, write("a", "1"))
	d.Model.Script(modeltest.Step{Calls: []modeltest.Call{write("b", "2")}}, modeltest.Step{End: modeltest.Hang})
	s := d.Start("run", "--continue", "Go on.")
	s.Await("call")
	require.NoError(t, s.Cmd.Process.Kill())
	s.Wait()
	assert.Equal(t, []string{"created a", "created b"}, d.changes(d.inbox()[0]))

	d.Input = "a passphrase\n"
	d.Run("backup", d.Home+"/backup")
	d.Data += ".new"
	d.Run("restore", d.Home+"/backup")
	assert.Empty(t, d.inbox(), "a backup holds no staged changes")
}

func TestAKillDuringTheReviewLeavesOnlyTheReviewToContinue(t *testing.T) {
	d := newDesk(t)
	d.plan(write("a", "1"))
	s := d.Start("run", "Write.")
	s.Await("approval")
	require.NoError(t, s.Cmd.Process.Kill())
	s.Wait()
	assert.Zero(t, d.follow(d.Start("run", "--continue"), approve).status)
	assert.Equal(t, "1", d.read("a"))
}
