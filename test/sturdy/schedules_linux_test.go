package sturdy

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"assent/test/clitest"
)

func TestAScheduledRunReportsALockedKeychain(t *testing.T) {
	t.Parallel()
	k, p := clitest.NewKeychain(t), clitest.Blank(t)
	k.Unlock()
	p.Env = append(k.Env(), "TZ=Etc/GMT+12")
	p.SetUp().Run("schedules", "add", "report", "--cron", "@daily", "Report.")

	k.Lock()
	p.Env = append(p.Env, "TZ=Etc/GMT-14") // A day passes.
	p.Run("schedules", "due")
	assert.Regexp(t, `report failed.*keychain is locked.*Unlock the keychain`, p.Run("inbox", "list"))
	assert.Empty(t, p.Model.Requests())
}
