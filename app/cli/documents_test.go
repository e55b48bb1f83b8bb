package cli_test

import (
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"

	"assent/test/clitest"
)

func TestKeptTextIsErasedWithItsRoot(t *testing.T) {
	p := clitest.New(t)
	p.Put("a.eml", "Subject: Rent\nContent-Transfer-Encoding: base64\n\nVGhlIGJvaWxlcg==\n")
	kept := func() []string {
		paths, _ := filepath.Glob(filepath.Join(p.Data, "cache", "text", "*", "*"))
		return paths
	}
	assert.Contains(t, p.Run("call", "folders", "search_files", `{"text":"boiler"}`), "a.eml:3: The boiler")
	assert.Len(t, kept(), 1)
	p.Run("roots", "remove", p.Root)
	assert.Empty(t, kept())
}
