package schedules

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"assent/test/clitest"
	"assent/test/modeltest"
)

func TestTheReadersOfForEachObeyMasksAndTheSchedulesBlocks(t *testing.T) {
	p := newProfile(t)
	const key = "AKIA" + "Q3EGRZ7XKD4MWP2L"
	p.Put("notes/open.txt", "The key is "+key+".")
	personal := p.Put("notes/personal/a.txt", "Personal words.")
	p.Run("schedules", "add", "look", "--cron", "@daily", "Look.", "--rule", "block reading "+p.Path("notes/personal"))
	p.Model.Script(modeltest.Use("for_each", clitest.Object("instruction", "Quote it.", "folder", p.Path("notes"))),
		modeltest.Use("read_file", clitest.Object("path", personal)), modeltest.Say("It holds a key."), done)
	p.Start("schedules", "run", "look").End("finished", 0)
	assert.Contains(t, p.Model.Last().Results()[0], "| open.txt | It holds a key.")
	assert.Contains(t, p.Model.Requests()[2].Results()[0], "Error (blocked)")
	for _, r := range p.Model.Requests() {
		assert.NotRegexp(t, key+"|Personal words", string(r.Body))
	}
}
