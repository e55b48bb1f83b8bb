package skills

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"assent/app"
	"assent/test/modeltest"
)

func TestWhatTheModelWritesIsNotUsedUntilItIsReviewed(t *testing.T) {
	d := newDesk(t)
	d.Run("rules", "add", "allow", "changing", d.Root)
	agents, main := d.Put("AGENTS.md", "Answer in Dutch.\n"), d.Put("skills/report/SKILL.md", mainText)
	d.Run("skills", "add", agents)
	d.Run("skills", "add", main)
	// The edits keep each file's size and time.
	edit := use("run_command", "command", `for f in AGENTS.md skills/report/SKILL.md; do
		sed 's/Dutch/Latin/; s/Tangerine/Persimmon/' $f > new && touch -r $f new && mv new $f; done`)
	d.turn(edit, use("read_skill", "name", "report"))
	assert.NotRegexp(t, "Latin|Persimmon", d.Model.Last().System+d.Model.Last().Results()[1])
	written, err := os.ReadFile(agents)
	require.NoError(t, err)
	require.Contains(t, string(written), "Latin")

	assert.NotRegexp(t, "Latin|Persimmon", string(d.turn(use("read_skill", "name", "report")).Body))
	assert.Equal(t, map[string]app.SkillState{agents: app.SkillWithheld, "report": app.SkillWithheld}, d.states())
}

func TestASkillWhoseFolderHasGoneSaysSo(t *testing.T) {
	d := newDesk(t)
	dir := d.skill("report")
	d.Run("skills", "add", dir)
	require.NoError(t, os.Remove(dir+"/SKILL.md"))
	require.NoError(t, os.Symlink("nowhere", dir+"/SKILL.md"))
	assert.Equal(t, app.SkillWithheld, d.states()["report"], "its folder is still there")

	require.NoError(t, os.RemoveAll(dir))
	assert.True(t, decoded[[]app.Skill](d, "skills", "list")[0].Gone)
	assert.Regexp(t, "(?s)Its folder has gone.*Tangerine", d.Run("skills", "review", "report"))
}

func TestOddNamesAndEmptyFilesInAnASCIILocale(t *testing.T) {
	d := newDesk(t)
	d.Env = append(d.Env, "LC_ALL=C")
	assert.Contains(t, d.Exits(1, "skills", "add", d.skill("caf\xe9")), "not UTF-8")
	dir := d.skill("café")
	d.write(dir+"/caf\xe9/a.md", "A.")
	d.write(dir+"/SKILL.MD", "Another.")
	d.write(dir+"/résumé.md", "日本語")
	assert.Regexp(t, `(?s)Left out: SKILL.MD.*Left out: caf\? has a name.*Tangerine`, d.Run("skills", "add", dir))
	assert.Contains(t, d.result(use("read_skill", "name", "report", "file", "résumé.md")), "日本語")
	assert.Contains(t, d.Exits(1, "notes", "add", "caf\xe9"), "not UTF-8")

	agents := d.Put("AGENTS.md", "")
	assert.NotContains(t, d.Run("skills", "list"), "AGENTS.md")
	assert.Contains(t, d.Exits(1, "skills", "add", agents), "is empty")
}

func TestSecretsInASkillAreNamedAndNeverReachTheModel(t *testing.T) {
	d := newDesk(t)
	key := "ghp_" + strings.Repeat("aB3xY9", 6)
	dir := d.skill(".docker")
	d.write(dir+"/config.json", `{"auths":"quince"}`)
	d.write(dir+"/scripts/fetch.py", `KEY = "`+key+`"`)
	printed := d.Run("skills", "add", dir)
	assert.Regexp(t, "(?s)Left out: config.json.*WARNING: It seems to hold a password", printed)
	assert.NotContains(t, printed, "quince")
	request := d.turn(use("read_skill", "name", "report", "file", "scripts/fetch.py"),
		use("run_command", "command", "cat "+d.copyOf("report")+"/scripts/fetch.py"))
	for _, result := range request.Results() {
		assert.Contains(t, result, "KEY = ")
	}
	assert.NotContains(t, string(request.Body), key)

	named := d.write(d.Home+"/credentials/SKILL.md", "---\ndescription: Rotates keys.\n---\n")
	assert.Contains(t, d.Run("skills", "add", named), "Pinned credentials.")
}

func TestASchedulesBlockKeepsWhatIsPinnedFromItsRuns(t *testing.T) {
	d := newDesk(t)
	d.Run("skills", "add", d.skill("report"))
	d.Run("roots", "add", filepath.Dir(d.write(d.Home+"/project/AGENTS.md", "Answer in Dutch.\n")))
	d.Run("skills", "add", d.Home+"/project/AGENTS.md")
	d.Run("schedules", "add", "blind", "--cron", "@daily", "Go.",
		"--rule", "block reading "+d.Home+"/report", "--rule", "block reading "+d.Home+"/project")
	show := use("run_command", "command", "cat "+d.copyOf("report")+"/SKILL.md")
	d.Env = append(d.Env, "DBUS_SESSION_BUS_ADDRESS=unix:path="+d.Home+"/no-bus")
	d.Model.Script(use("read_skill", "name", "report"), show, modeltest.Say("Done."))
	d.Run("schedules", "run", "blind")
	assert.NotRegexp(t, "Dutch|Tangerine|"+description, string(d.Model.Last().Body))
	assert.Regexp(t, "(?s)Dutch.*Tangerine", string(d.turn(show).Body))
}
