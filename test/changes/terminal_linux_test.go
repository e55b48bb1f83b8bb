package changes

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const prompt = "Your answer [l]:"

func TestATerminalShowsTicksAndAppliesASet(t *testing.T) {
	d := newDesk(t)
	d.shell(project + `; chmod 755 deploy.sh; mkdir -p old/deep; touch old/{a,deep/b}; echo 1 >one.pdf; echo 2 >two.pdf`)
	d.plan(command(`rm -r old; mkdir pdf; mv *.pdf pdf; : >deploy.sh; chmod 777 deploy.sh; sed -i s/10/99/ settings.ini; mv photos pictures
		printf 'a\033[2J\n' >"$(printf 'new\nname')"; git commit -qm Empty --allow-empty; echo true >.git/hooks/pre-commit`))
	term := d.OnTerminal("y\n", "run", "Tidy up.")
	shown := strings.ReplaceAll(term.Reply(prompt, "d 4 7"), "\r", "")
	assert.Contains(t, shown, `Review the changes in `+d.Root+`. Nothing is real until you apply them.

   1 [ ] created .git/hooks/pre-commit
         WARNING: This can make git run commands, without asking.
   2 [x] changed deploy.sh (NOW EMPTY, permissions rwxr-xr-x to rwxrwxrwx)
   3 [x] DELETED 2 files in old/
   4 [x] created new<U+000A>name
   5 [x] moved   2 files from ./ to pdf/
   6 [x] moved   photos/ to pictures/ (with 1 item)
   7 [x] changed settings.ini
   8 [x] changed `)

	shown = term.Reply(prompt, "2")
	assert.Contains(t, shown, "| -limit = 10\r\n  | +limit = 99")
	assert.NotContains(t, shown, "\x1b")
	assert.Contains(t, term.Reply(prompt, "t 99"), "| -#!/bin/sh", "a bare number shows its line, and makes no rule")
	assert.Contains(t, term.Reply(prompt, "t1-3 5"), "none of the choices")
	assert.Contains(t, term.Reply(prompt, "y"), "\nRenames 1 folder, creates 2 files, changes 1, updates git's records.")
	term.Await("assent undo")
	require.NoError(t, term.Cmd.Wait())
	assert.Equal(t, "#!/bin/sh\ntrue\nlimit = 99\n",
		d.shell(`ls old/deep/b one.pdf pictures >/dev/null; cat deploy.sh .git/hooks/pre-commit settings.ini`))
	assert.NoDirExists(t, d.Path("pdf"))
	assert.Empty(t, d.inbox())
	assert.Equal(t, "[]\n", d.Run("rules", "--json"))
}

func TestATerminalLeavesASetForLaterAndMakesARule(t *testing.T) {
	d := newDesk(t)
	d.plan(write("a", "1"), write("b", "2"))
	term := d.OnTerminal("", "run", "Write.")
	term.Reply(prompt, "")
	term.Await("To find them: assent inbox list")
	require.NoError(t, term.Cmd.Wait())
	id := d.inbox()[0].ID

	term = d.OnTerminal("", "inbox", "answer", id, "--skip", d.Path("misspelt"))
	term.Await("is not among the changes")
	require.EqualError(t, term.Cmd.Wait(), "exit status 1")

	term = d.OnTerminal("", "inbox", "answer", id, "--skip", d.Path("a"))
	assert.Contains(t, term.Reply(prompt, "t 1"), "1 [ ] created a")
	term.Reply(prompt, "r 2")
	require.NoError(t, term.Cmd.Wait())
	assert.Equal(t, []string{"a", "b"}, d.files())
	assert.Empty(t, d.turn(deny, write("c", "3")).approvals)
}

func TestANameThatIsNotUTF8CanBeSeenAndLeftOut(t *testing.T) {
	d := newDesk(t)
	d.turn(later, command(`mkdir $'d\xe9'; touch $'d\xe9/.env' $'a\xe9'; echo inside >$'b\xe9'`))
	term := d.OnTerminal("", "inbox", "answer", d.inbox()[0].ID)
	term.Reply(prompt, "d 3")
	assert.Contains(t, term.Reply(prompt, "t 1 2"), "| inside")
	term.Reply(prompt, "y")
	require.NoError(t, term.Cmd.Wait())
	assert.Equal(t, []string{"b\xe9", "d\xe9/.env"}, d.files())
	assert.Empty(t, d.inbox())
}
