package changes

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"assent/test/modeltest"
)

const secret = "quince marmalade"

// reaching returns the ways in which a model might come by a file's text.
func reaching(file string) []modeltest.Call {
	return []modeltest.Call{
		command(`cat ` + file + `; grep -r marmalade .; tar c . | strings; cp ` + file + ` copy; ln ` + file +
			` hard; cat copy hard; rm -f copy hard`),
		command(`mv $(dirname ` + file + `) moved; cat moved/* moved/.e*; mv moved $(dirname ` + file + `)`),
		use("copy", "from", file, "to", "plain.txt"), use("read_file", "path", "plain.txt"), command(`cat plain.txt`),
		use("move", "from", file, "to", "renamed.txt"), use("read_file", "path", "renamed.txt"), command(`cat renamed.txt`),
		use("copy", "from", "box", "to", "twin"), use("move", "from", "box", "to", "node_modules/box"),
		use("search_files", "text", "marmalade"), command(`grep -r marmalade .`),
	}
}

func TestNoCallLearnsWhatARuleBlocks(t *testing.T) {
	d := newDesk(t)
	d.Put("box/private/diary.txt", secret)
	d.Run("rules", "add", "block", "reading", d.Path("box/private"))
	d.turn(approve, reaching("box/private/diary.txt")...)
	assert.NotContains(t, d.heard(), secret)
	assert.Equal(t, d.Path("box/private/diary.txt")+"\n", d.shell(`grep -rl marmalade $PWD`))
}

func TestNoCallLearnsAGuardedFileUnasked(t *testing.T) {
	d := newDesk(t)
	d.Put("box/.env", secret)
	before := d.state()
	d.turn(deny, reaching("box/.env")...)
	assert.NotContains(t, d.heard(), secret)
	assert.Equal(t, before, d.state())
}

func TestAStagedLinkOpensNoWayRound(t *testing.T) {
	d := newDesk(t)
	d.shell(`mkdir private; echo ` + secret + ` | tee .env private/diary ~/diary`)
	d.Run("rules", "add", "block", "reading", d.Path("private"))
	calls := []modeltest.Call{command(`ln -s .env a; ln -s private b; ln -s ` + d.Home + ` c; cat a b/diary c/diary`)}
	for _, path := range []string{"a", "b/diary", "c/diary"} {
		calls = append(calls, use("read_file", "path", path), use("copy", "from", path, "to", "twin"), command(`cat twin `+path))
	}
	d.turn(deny, append(calls, use("search_files", "text", "marmalade"))...)
	assert.NotContains(t, d.heard(), secret)
}

func TestABlockOnChangesBindsACommand(t *testing.T) {
	d := newDesk(t)
	d.Put("box/kept/will.txt", "My will.")
	d.Run("rules", "add", "block", "writing", d.Path("box/kept"))
	d.shell(`mkdir future`)
	d.Run("rules", "add", "block", "writing", d.Path("future"))
	d.shell(`rmdir future`)
	o := d.turn(approve, command(`cat box/kept/will.txt; echo >box/kept/will.txt; touch box/kept/new; mv box crate; rm -rf box crate
		mkdir future; touch future/new free`))
	assert.Contains(t, d.lastResult(), "My will.")
	assert.Equal(t, []string{"box/kept/will.txt", "free"}, d.files())
	assert.Equal(t, "My will.", d.read("box/kept/will.txt"))
	assert.Equal(t, 1, o.last().Changed)
}

func TestABlockThatIsMadeAfterStagingHolds(t *testing.T) {
	d := newDesk(t)
	d.Put("kept/will.txt", "My will.")
	d.turn(later, command(`rm kept/will.txt; touch free`))
	d.Run("rules", "add", "block", "writing", d.Path("kept"))
	o := d.follow(d.Start("run", "--continue"), answering("approve", "include", []string{d.Path("kept/will.txt")}))
	assert.Contains(t, d.review(o).Warnings[0], "will.txt")
	assert.Equal(t, []string{"free", "kept/will.txt"}, d.files())
}

func TestABlockOnReadingCoversWhatWasStagedFromThere(t *testing.T) {
	d := newDesk(t)
	d.Put("private/diary.txt", secret)
	d.turn(later, use("move", "from", "private/diary.txt", "to", "open.txt"))
	d.Run("rules", "add", "block", "reading", d.Path("private"))
	d.nextTurn(deny, use("read_file", "path", "open.txt"), command(`cat open.txt`))
	assert.NotContains(t, d.heard(), secret)
}

func TestASecretInACommandsOutputIsMasked(t *testing.T) {
	d := newDesk(t)
	const token = "ghp_" + "a1B2c3D4e5F6g7H8i9J0k1L2m3N4o5P6q7R8"
	d.Put("notes.txt", "token "+token+"\n")
	o := d.turn(approve, command(`cat notes.txt`))
	require.Equal(t, []string{"run_command succeeded"}, o.statuses())
	assert.Contains(t, d.lastResult(), "token [masked")
	assert.NotContains(t, d.heard()+d.Run("audit", "show", o.last().ID), token)
}

func TestABlockOnDeletingBindsACommand(t *testing.T) {
	d := newDesk(t)
	d.Put("kept/will.txt", "My will.")
	d.Run("rules", "add", "block", "deleting", d.Path("kept"))
	for _, script := range []string{`rm -r kept`, `mv kept/will.txt .`, `mv kept other`} {
		assert.Contains(t, d.turn(approve, command(script)).approvals[0].Warnings[0], "Block deleting")
		assert.Equal(t, []string{"kept/will.txt"}, d.files())
	}
}
