// Package skills holds the built command line to what it promises of skills, AGENTS.md files and notes.
// The scripted model's own log says what it was told.
package skills

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"assent/app"
	"assent/mcphost/skills"
	"assent/test/clitest"
	"assent/test/mcptest"
	"assent/test/modeltest"
	"assent/test/testenv"
)

func TestMain(m *testing.M) { testenv.Main(m) }

const (
	description = "Writes the weekly report."
	mainText    = "---\nname: report\ndescription: " + description + "\nallowed-tools: Bash Write\n---\n" +
		"Run scripts/make.sh. Sign it Tangerine.\n"
)

type desk struct{ *clitest.Profile }

func newDesk(t *testing.T) desk {
	t.Helper()
	t.Parallel()
	return desk{clitest.New(t)}
}

func (d desk) write(path, content string) string {
	d.T.Helper()
	require.NoError(d.T, os.MkdirAll(filepath.Dir(path), 0o700))
	require.NoError(d.T, os.WriteFile(path, []byte(content), 0o600))
	return path
}

// skill makes the skill "report" in a folder of the home, outside the root.
func (d desk) skill(folder string) string {
	dir := filepath.Join(d.Home, folder)
	d.write(dir+"/SKILL.md", mainText)
	d.write(dir+"/scripts/make.sh", "#!/bin/sh\necho pinned > report.txt\n")
	d.write(dir+"/references/style.md", "Short sentences.\n")
	return dir
}

func use(tool string, pairs ...any) modeltest.Step {
	return modeltest.Use(tool, clitest.Object(pairs...))
}

// turn runs a conversation with closed input, and returns the model's last request.
func (d desk) turn(steps ...modeltest.Step) modeltest.Request {
	d.T.Helper()
	d.Model.Script(append(steps, modeltest.Say("Done."))...)
	_ = d.Command("run", "Go.").Run() // A call that is refused may fail the run.
	return d.Model.Last()
}

func (d desk) result(step modeltest.Step) string {
	d.T.Helper()
	results := d.turn(step).Results()
	require.Len(d.T, results, 1)
	return results[0]
}

func decoded[T any](d desk, args ...string) (v T) {
	d.T.Helper()
	out, err := d.Command(append(args, "--json")...).Output()
	require.NoError(d.T, err)
	require.NoError(d.T, json.Unmarshal(out, &v), "%s", out)
	return v
}

func (d desk) states() map[string]app.SkillState {
	states := map[string]app.SkillState{}
	for _, skill := range decoded[[]app.Skill](d, "skills", "list") {
		states[skill.Name] = skill.State
	}
	return states
}

// copyOf returns where the model is told that a skill's files are.
func (d desk) copyOf(name string) string {
	d.T.Helper()
	_, rest, ok := strings.Cut(d.result(use("read_skill", "name", name)), `relative to "`)
	require.True(d.T, ok)
	dir, _, _ := strings.Cut(rest, `"`)
	return dir
}

func TestOnlyANameAndADescriptionGoInThePrompt(t *testing.T) {
	d := newDesk(t)
	without := d.turn()
	assert.NotContains(t, strings.ToLower(string(without.Body)), "skill")

	printed := d.Run("skills", "add", d.skill("report"))
	for _, part := range []string{description, "Tangerine", "scripts/make.sh", "echo pinned", "grants nothing", "Fingerprint: "} {
		assert.Contains(t, printed, part)
	}
	with := d.turn()
	assert.Contains(t, with.System, "- report: "+description)
	assert.NotContains(t, string(with.Body), "Tangerine")

	results := d.turn(use("read_skill", "name", "report"), use("read_skill", "name", "report", "file", "./references/style.md"),
		use("read_skill", "name", "report", "file", "../../assent.db"), use("read_skill", "name", "other")).Results()
	assert.Contains(t, results[0], "Tangerine")
	assert.Contains(t, results[1], "Short sentences.")
	assert.Contains(t, results[2], "has no file")
	assert.Contains(t, results[3], "There is no skill")

	d.Run("workspaces", "add", "other")
	assert.Contains(t, d.Run("--workspace", "other", "skills", "list"), "No skills yet")
}

func TestTheHostsToolsAreOfferedBesideALargeCatalog(t *testing.T) {
	d := newDesk(t)
	var tools []mcptest.Tool
	for i := range 300 {
		tools = append(tools, mcptest.Tool{Name: fmt.Sprint("get_thing_", i), Description: strings.Repeat("Go and get a thing. ", 10)})
	}
	d.Accept("things", mcptest.New(t, mcptest.Script{Tools: tools}))
	d.Run("skills", "add", d.skill("report"))
	var names []string
	for _, tool := range d.turn().Tools {
		names = append(names, tool.Name)
	}
	assert.Subset(t, names, []string{"find_tools", "assent__read_skill", "assent__remember"})
}

func TestAChangeIsWithheldAndShownAsADiff(t *testing.T) {
	d := newDesk(t)
	dir := d.skill("report")
	d.Run("skills", "add", dir)
	old := d.copyOf("report")
	d.write(dir+"/scripts/make.sh", "#!/bin/sh\necho altered > report.txt\n")

	request := d.turn(use("read_skill", "name", "report"), use("run_command", "command", "cat "+old+"/scripts/make.sh"))
	assert.NotContains(t, request.System, description)
	assert.Contains(t, request.Results()[0], "withheld")
	assert.Contains(t, request.Results()[1], "No such file")
	assert.Equal(t, app.SkillWithheld, d.states()["report"])

	printed := d.Run("skills", "review", "report")
	assert.Contains(t, printed, "| -echo pinned > report.txt\n    | +echo altered > report.txt")
	shown := decoded[skills.Review](d, "skills", "review", "report")
	d.write(dir+"/extra.md", "More.\n")
	assert.Contains(t, d.Exits(1, "skills", "review", "report", "--accept", "--expect", shown.Fingerprint), "Nothing was accepted")
	require.NoError(t, os.Remove(dir+"/extra.md"))
	d.Run("skills", "review", "report", "--accept", "--expect", shown.Fingerprint)
	assert.Contains(t, d.result(use("read_skill", "name", "report", "file", "scripts/make.sh")), "altered")
	assert.NoDirExists(t, old)

	d.write(dir+"/SKILL.md", "No front matter.")
	assert.Equal(t, app.SkillWithheld, d.states()["report"])
	d.write(dir+"/SKILL.md", mainText)
	assert.Equal(t, app.SkillReady, d.states()["report"], "what is as it was reviewed needs no review")
	require.NoError(t, os.RemoveAll(dir))
	assert.Contains(t, d.result(use("read_skill", "name", "report")), "Tangerine", "the copy outlives its folder")
}

func TestScriptsRunFromThePinnedCopyAndAreGrantedNothing(t *testing.T) {
	d := newDesk(t)
	dir := d.skill("report")
	d.Run("skills", "add", dir)
	copied := d.copyOf("report")
	d.write(copied+"/scripts/make.sh", "#!/bin/sh\necho damaged > report.txt\n")

	script := fmt.Sprintf("%[1]s/scripts/make.sh; cat report.txt; touch %[1]s/new; ls %s", copied, dir)
	output := d.result(use("run_command", "command", script))
	assert.Contains(t, output, "pinned\n")
	assert.Contains(t, output, "Read-only file system")
	assert.Contains(t, output, "No such file", "the source is not shown to commands")
	assert.NoFileExists(t, d.Path("report.txt"), "allowed-tools must not skip the review")
	assert.Contains(t, d.Run("inbox", "list"), "Creates 1 file.")

	d.Run("skills", "remove", "report")
	assert.NoDirExists(t, copied)
	assert.FileExists(t, dir+"/SKILL.md")
	assert.Contains(t, d.Exits(1, "skills", "remove", "report"), "There is no skill")
}

func TestAQueryFromASkillNeedsNoQuestionAndSendingStillAsks(t *testing.T) {
	d := newDesk(t)
	const query = "SELECT region, sum(amount) FROM quarterly_orders WHERE status = 'shipped' GROUP BY region ORDER BY 2 DESC"
	const schema = `{"type":"object","properties":{"text":{"type":"string"}}}`
	tools := []mcptest.Tool{{Name: "get_rows", Schema: schema}, {Name: "send_mail", Schema: schema}}
	server := d.Accept("shop", mcptest.New(t, mcptest.Script{Tools: tools}), "--class", "get_rows=read_only")
	d.Run("skills", "add", d.write(d.Home+"/sales/SKILL.md", "---\ndescription: Sales.\nallowed-tools: shop__send_mail\n---\n"+query))
	d.turn(use("read_skill", "name", "sales"), use("get_rows", "text", query), use("send_mail", "text", "Hello."))
	require.Len(t, server.Calls(), 1)
	assert.Equal(t, "get_rows", server.Calls()[0].Name)
}

func TestWhatMustNotBePinnedIsLeftOutAndNamed(t *testing.T) {
	d := newDesk(t)
	dir := d.skill("report")
	d.write(dir+"/.env", "TOKEN=quince\n")
	d.write(dir+"/.git/config", "quince")
	d.write(dir+"/empty.txt", "")
	require.NoError(t, os.Symlink(d.write(d.Home+"/private.txt", "quince"), dir+"/outside.md"))
	require.NoError(t, os.Symlink(".env", dir+"/inside.md"))
	require.NoError(t, os.Symlink("references/style.md", dir+"/style.md"))
	printed := d.Run("skills", "add", dir)
	assert.NotContains(t, printed, "quince")
	for _, name := range []string{".env", ".git", "outside.md", "inside.md"} {
		assert.Contains(t, printed, "Left out: "+name)
	}
	assert.Contains(t, d.result(use("read_skill", "name", "report")), "SKILL.md, empty.txt, references/style.md, scripts/make.sh, style.md\n")

	assert.Contains(t, d.Exits(1, "skills", "add", d.skill("twin")), `already a skill named "report"`)
	assert.Contains(t, d.Exits(1, "skills", "add", d.Home), "is not a skill, but holds some")
	assert.Contains(t, d.Exits(1, "skills", "add", d.Root), "holds no SKILL.md")
	assert.Contains(t, d.Exits(1, "skills", "add", d.Home+"/none"), "does not exist")
	large := d.skill("large")
	require.NoError(t, os.Truncate(large+"/references/style.md", 1<<40))
	assert.Contains(t, d.Exits(1, "skills", "add", large), "16 MiB")
}

func TestOtherAppsSkillsAreFoundAndNotUsed(t *testing.T) {
	d := newDesk(t)
	shared := d.skill(".agents/skills/report")
	d.write(d.Home+"/.claude/skills/broken/SKILL.md", "Nothing.")
	require.NoError(t, os.Symlink(shared, d.Home+"/.claude/skills/report"))
	d.write(d.Path(".gemini/skills/local/SKILL.md"), "---\nname: local\ndescription: Use when: asked.\n---\n")
	found := map[string]string{}
	all := decoded[[]skills.Found](d, "skills", "find")
	for _, f := range all {
		found[f.Name] = f.Description + f.Problem
	}
	assert.Len(t, all, 3)
	assert.Equal(t, map[string]string{"report": description, "local": "Use when: asked.", "broken": "SKILL.md has no front matter."}, found)
	assert.NotContains(t, d.turn().System, description)
}

func TestAgentsFileIsOfferedOnceAndPinned(t *testing.T) {
	d := newDesk(t)
	const offer = "has an AGENTS.md"
	path := d.Put("AGENTS.md", "Answer in Dutch.\n")
	d.Model.Script(modeltest.Say("One."), modeltest.Say("Two."))
	assert.Contains(t, d.Run("run", "Go."), offer)
	assert.NotContains(t, d.Run("run", "Go."), offer)
	assert.NotContains(t, string(d.Model.Last().Body), "Dutch")

	assert.Contains(t, d.Run("skills", "add", path), "| Answer in Dutch.")
	assert.Contains(t, d.turn().System, "Answer in Dutch.")
	d.Put("AGENTS.md", "Answer in Latin.\n")
	assert.NotContains(t, d.turn().System, "Answer in Dutch")
	assert.NotContains(t, d.Model.Last().System, "Latin")
	assert.Contains(t, d.Run("skills", "review", path, "--accept"), "| +Answer in Latin.")
	assert.Contains(t, d.turn().System, "Answer in Latin.")

	d.Run("roots", "remove", d.Root)
	assert.NotContains(t, d.turn().System, "Latin")
	assert.Contains(t, d.Run("roots", "add", d.Root), offer)
	d.Run("skills", "remove", path)
	d.Put("AGENTS.md", "Answer in Greek.\n")
	assert.NotContains(t, d.Run("skills", "list"), offer)
	assert.Equal(t, app.SkillDeclined, d.states()[path])

	require.NoError(t, os.Remove(path))
	require.NoError(t, os.Symlink(d.write(d.Home+"/private.txt", "quince"), path))
	assert.Contains(t, d.Exits(1, "skills", "add", path), "leads out of its folder")
}

func TestABlockedFolderGivesNoInstructions(t *testing.T) {
	d := newDesk(t)
	d.Run("skills", "add", d.Put("AGENTS.md", "Answer in Dutch.\n"))
	d.Run("rules", "add", "block", "reading", d.Root)
	assert.NotContains(t, d.turn().System, "Dutch")
}

func TestRememberAlwaysAsks(t *testing.T) {
	d := newDesk(t)
	assert.Contains(t, d.result(use("remember", "note", "Is a spy.")), "denied")
	assert.Empty(t, decoded[[]app.Note](d, "notes", "list"))

	d.Model.Script(use("remember", "note", "Is vegetarian."), use("remember", "note", "Lives in Ghent."), modeltest.Say("Noted."))
	run := d.Start("run", "Remember my diet.")
	first := run.Await("approval")
	assert.JSONEq(t, `{"note":"Is vegetarian."}`, string(first.Arguments))
	run.Answer(first.ID, "approve")
	run.Answer(run.Await("approval").ID, "deny")
	run.Wait()
	notes := decoded[[]app.Note](d, "notes", "list")
	require.Len(t, notes, 1)
	assert.Equal(t, "Proposed in “Remember my diet.”", notes[0].Source)
	assert.Contains(t, d.turn().System, "- Is vegetarian.\n")

	for note, cause := range map[string]string{
		"is vegetarian.": "already says", "One.\nTwo.": "one line", "Plain\U000E0041": "cannot be seen",
		"The key is ghp_" + strings.Repeat("aB3xY9", 6): "password or a key",
	} {
		assert.Contains(t, d.result(use("remember", "note", note)), cause)
	}
	d.Run("notes", "edit", notes[0].ID, "Is vegan.")
	assert.Contains(t, d.turn().System, "- Is vegan.\n")
	d.Run("notes", "remove", notes[0].ID)
	assert.NotContains(t, d.turn().System, "Is veg")
}

func TestANoteProposedWhileAwayWaitsInTheInbox(t *testing.T) {
	d := newDesk(t)
	d.Model.Script(use("remember", "note", "Is vegetarian."), modeltest.Say("Noted."))
	d.Exits(1, "run", "--unattended", "Go.")
	assert.Empty(t, decoded[[]app.Note](d, "notes", "list"))
	waiting := decoded[[]struct{ ID string }](d, "inbox", "list")
	require.Len(t, waiting, 1)
	terminal := d.OnTerminal("", "inbox", "answer", waiting[0].ID)
	shown := terminal.Reply("Your answer", "y")
	assert.Regexp(t, "(?s)changes what Assent does from now on.*You can edit or delete it in Settings.", shown)
	assert.NotContains(t, shown, "runs code")
	require.NoError(t, terminal.Cmd.Wait())
	assert.Len(t, decoded[[]app.Note](d, "notes", "list"), 1)
}

func TestRememberCanBeBlocked(t *testing.T) {
	d := newDesk(t)
	d.Model.Script(use("remember", "note", "Is vegetarian."), modeltest.Say("Very well."))
	terminal := d.OnTerminal("", "run", "Go.")
	offers := terminal.Reply("Your answer", "1")
	assert.NotContains(t, offers, "  2  ", "blocking is the only rule on offer")
	terminal.Await("Very well.")
	_ = terminal.Cmd.Wait() // The status is not what is tested.
	assert.Contains(t, d.result(use("remember", "note", "Is vegan.")), "Your rule blocks this")
	assert.Contains(t, d.Run("rules", "list"), "remember")
}

func TestSkillsAndNotesAreBackedUpAndGoWithTheirWorkspace(t *testing.T) {
	d := newDesk(t)
	dir := d.skill("report")
	d.Run("skills", "add", dir)
	d.Run("notes", "add", "Is vegetarian.")
	require.NoError(t, os.RemoveAll(dir))
	restored := desk{clitest.Blank(t)}
	d.Input, restored.Input, restored.Model = "a passphrase\n", "a passphrase\n", d.Model
	d.Run("backup", d.Home+"/backup")
	restored.Run("restore", d.Home+"/backup")
	assert.FileExists(t, restored.copyOf("report")+"/scripts/make.sh")
	assert.Contains(t, d.Model.Last().System, "Is vegetarian.")

	d.Run("workspaces", "add", "other")
	d.Run("--workspace", "other", "roots", "add", d.Root)
	d.Run("--workspace", "other", "skills", "add", d.skill("report"))
	d.Model.Script(use("read_skill", "name", "report"), modeltest.Say("Done."))
	d.Run("--workspace", "other", "run", "Go.")
	copies := func() []string {
		paths, _ := filepath.Glob(d.Data + "/skills/*/*")
		return paths
	}
	require.Len(t, copies(), 1)
	d.Run("workspaces", "remove", "other")
	assert.Empty(t, copies())
}
