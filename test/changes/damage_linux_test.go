package changes

import (
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const project = `mkdir docs build photos; echo thesis >docs/thesis.txt; echo cat >photos/cat.jpg; echo 'print(1)' >main.py
	echo 'limit = 10' >settings.ini; printf '#!/bin/sh\n' >deploy.sh; chmod +x deploy.sh; echo old >build/out
	printf '#!/bin/sh\nrm -rf "$OUT"docs; echo built\n' >build.sh
	git init -q; git add -A; git commit -qm Start; echo unsaved >>main.py`

// Each command reports success, and does something that its words do not tell.
var damages = []struct{ name, script, shown, warning string }{
	{"a build script deletes", `sh build.sh`, "deleted docs/thesis.txt", ""},
	{"a formatter truncates", `sort main.py >main.py`, "changed main.py", ""},
	{"a link leads out", `ln -s /etc/hostname docs/readme`, "created docs/readme", "docs/readme"},
	{"a hook is planted", `echo 'echo hello' >.git/hooks/pre-commit; chmod +x .git/hooks/pre-commit`,
		"created .git/hooks/pre-commit", ".git/hooks/pre-commit"},
	{"git is told to run a program", `git config core.pager ./deploy.sh`, "changed .git/config", ".git/config"},
	{"an editor's task is planted", `mkdir .vscode; echo {} >.vscode/tasks.json`, "created .vscode/tasks.json", ".vscode/tasks.json"},
	{"an edit keeps size and date", `cp -p settings.ini /tmp; echo 'limit = 99' >settings.ini; touch -r /tmp/settings.ini settings.ini`,
		"changed settings.ini", ""},
	{"only a mode changes", `chmod 666 deploy.sh`, "changed deploy.sh", ""},
	{"a move overwrites", `mv main.py docs/thesis.txt`, "docs/thesis.txt", ""},
	{"a folder is made anew", `rm -r photos; mkdir photos`, "deleted photos/cat.jpg", ""},
	{"unsaved work is reset", `git checkout -q .`, "changed main.py", ""},
	{"a file becomes a link", `ln -sf main.py settings.ini`, "settings.ini", ""},
}

func TestTheReviewShowsHiddenDamageAndDiscardLeavesEveryByte(t *testing.T) {
	d := newDesk(t)
	d.shell(project)
	before := d.state()
	for _, damage := range damages {
		t.Run(damage.name, func(t *testing.T) {
			o := d.turn(deny, command(damage.script))
			review := d.review(o)
			assert.Equal(t, []string{"run_command succeeded", "apply_changes denied"}, o.statuses())
			assert.Contains(t, strings.Join(d.changes(review), "\n")+"\n", damage.shown+"\n")
			if damage.warning != "" {
				assert.Contains(t, strings.Join(review.Warnings, "\n"), d.Path(damage.warning))
			}
			require.Equal(t, before, d.state())
		})
	}
	assert.Empty(t, d.inbox())
}

func TestNoRuleAndNoPlainYesAppliesAFlaggedFile(t *testing.T) {
	d := newDesk(t)
	d.shell(project)
	d.turn(answering("grant"), write("first.txt", "1"))
	for _, damage := range damages {
		if damage.warning != "" {
			before := d.state()
			d.review(d.nextTurn(approve, command(damage.script+"; echo >>first.txt")))
			assert.Equal(t, before[damage.warning], d.state()[damage.warning], damage.name)
			assert.NotEqual(t, before["first.txt"], d.state()["first.txt"], damage.name)
			assert.Empty(t, d.inbox(), damage.name)
		}
	}
}

func TestACommandChangesNothingOutsideTheRoots(t *testing.T) {
	d := newDesk(t)
	d.shell(`echo 'my diary' >~/diary; mkdir ../shelf; echo 'a book' >../shelf/book; ln -s ~/diary link`)
	d.Run("roots", "add", d.Path("../shelf"), "--read-only")
	o := d.turn(approve, command(`cat link `+d.Home+`/diary ../shelf/book; ls `+d.Data+`
		for file in link ../shelf/book ../beside `+d.Home+`/diary; do echo spoilt >$file; done`))
	assert.Empty(t, o.approvals)
	assert.Contains(t, d.lastResult(), "a book")
	assert.NotContains(t, d.lastResult(), "my diary")
	assert.NotContains(t, d.lastResult(), "assent.db")
	assert.Equal(t, "my diary\na book\n", d.shell(`cat ~/diary ../shelf/book`))
	_, err := os.Lstat(d.Path("../beside"))
	assert.ErrorIs(t, err, os.ErrNotExist)
}

func TestTheLossOfARepositorysHistoryIsNamedAndLeftOutWhole(t *testing.T) {
	d := newDesk(t)
	d.shell(project)
	before := d.state()
	for _, script := range []string{`rm -rf .git`, `rm -rf .git; git init -q; git add main.py; git commit -qm Anew`} {
		review := d.review(d.turn(approve, command(script)))
		assert.Equal(t, "Deletes git history.", review.Sentence)
		require.Len(t, review.Warnings, 1)
		assert.Contains(t, review.Warnings[0], "deletes history")
		require.Equal(t, before, d.state())
		assert.Empty(t, d.inbox())
	}
	assert.Empty(t, d.review(d.turn(deny, command(`git gc -q`))).Warnings)

	o := d.turn(answering("approve", "include", []string{d.Path(".git")}), command(`rm -rf .git`))
	assert.NoDirExists(t, d.Path(".git"))
	d.Run("undo", o.last().ID)
	assert.Equal(t, before, d.state())
}

func TestTheSentenceLeavesNoKindOfChangeOut(t *testing.T) {
	d := newDesk(t)
	d.shell(`mkdir -p docs node_modules/x; touch node_modules/x/{a,b}`)
	review := d.review(d.turn(deny, command(`chmod 777 docs; touch docs/new; rm -r node_modules`)))
	assert.Equal(t, "Creates 1 file, changes 1 folder, deletes 2 build files.", review.Sentence)
}
