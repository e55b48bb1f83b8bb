package sandbox

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestABatchFilesWordsAreQuotedForCmd(t *testing.T) {
	line, err := batchLine([]string{
		`C:\Program Files\nodejs\npx.cmd`, "-y", "@acme/notes@1.0.0", `C:\My Notes\`, "a&b", `say \"hi"`, "%PATH%", "",
	})
	require.NoError(t, err)
	assert.Equal(t, `cmd.exe /d /e:on /v:off /s /c ""C:\Program Files\nodejs\npx.cmd" -y @acme/notes@1.0.0 `+
		`"C:\My Notes\\" "a&b" "say \\""hi""" "%%cd:~,%PATH%%cd:~,%" """`, line)

	_, err = batchLine([]string{"npx.cmd", "one\ntwo"})
	assert.ErrorContains(t, err, "line break")
	for program, want := range map[string]bool{`C:\npx.CMD`: true, `C:\run.bat. `: true, `C:\a.cmd\node.exe`: false} {
		assert.Equal(t, want, isBatch(program), program)
	}
}
