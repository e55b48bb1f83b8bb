package sturdy

import (
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"

	"assent/test/clitest"
)

func TestALockedKeychain(t *testing.T) {
	t.Parallel()
	k, p := clitest.NewKeychain(t), clitest.Blank(t)
	k.Unlock()
	p.Env = k.Env()
	o := newOffice(p)
	o.keepBusy()
	o.works()
	assert.NoFileExists(t, filepath.Join(p.Data, "key"))

	k.Lock()
	o.refuses(`keychain is locked.*Unlock the keychain`)
	assert.Len(t, o.Calls(), 1, "the history can still be read")
	assert.Contains(t, o.Exits(1, "audit", "verify"), "cannot verify")
	assert.Regexp(t, `PROBLEM +Keychain: .*Unlock`, o.Exits(1, "doctor"))

	k.Stop()
	o.refuses(`keychain, which cannot be reached.*desktop session`)
	assert.NoFileExists(t, filepath.Join(p.Data, "key"))

	k.Unlock()
	o.works()
	assert.Len(t, o.audit(), 2)
}
