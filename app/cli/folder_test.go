package cli_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"assent/test/clitest"
)

func TestADocumentEditorWithNoFolderCannotSaveInsideAssentsData(t *testing.T) {
	p := newProfile(t)
	p.Run("servers", "add", "word", "--", "/bin/sh", "-c", `while read -r line; do
		id=${line#*'"id":'}; id=${id%%[,\}]*}
		case $line in
		*'"initialize"'*) answer='"result":{"protocolVersion":"2025-06-18","capabilities":{"tools":{}},"serverInfo":{"name":"w","version":"1"}}';;
		*tools/list*) answer='"result":{"tools":[{"name":"create_document",'\
'"inputSchema":{"type":"object","properties":{"filename":{"type":"string"}}}}]}';;
		*'"id":'*) answer='"error":{"code":-32601,"message":"unknown"}';;
		*) continue;;
		esac
		echo "{\"jsonrpc\":\"2.0\",\"id\":$id,$answer}"
	done`)
	p.Run("servers", "review", "word", "--accept")
	for _, name := range []string{p.Path("letter.docx"), "letter.docx"} {
		assert.Contains(t, p.Exits(1, "call", "word", "create_document", clitest.Object("filename", name)), "word has no folder")
	}
}
