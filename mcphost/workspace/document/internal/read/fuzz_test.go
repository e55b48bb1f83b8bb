package read

import (
	"archive/zip"
	"bytes"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/assert"

	"assent/mcphost/workspace/document/internal/wire"
)

func check(t *testing.T, name string, data []byte) {
	if wire.KindOf(name, data) == wire.PDF {
		return // PDFium has fuzzers of its own, and takes seconds to compile.
	}
	text, outline, _ := File{Name: name, Data: data, Progress: func(string) {}}.Text()
	assert.True(t, utf8.Valid(text))
	lines := strings.Split(string(text), "\n")
	for _, part := range outline.Parts {
		assert.Regexp(t, `^\[(Sheet|Slide) .*\]$`, lines[part.Line-1])
	}
}

// FuzzMarkup puts the same XML where each reader of XML looks for it.
func FuzzMarkup(f *testing.F) {
	f.Add(`<document><body><tbl><tr><tc><p><pPr><numPr><numId val="1"/></numPr></pPr><r><t>x</t></r><oMath><f/></oMath></p></tc>` +
		`</tr></tbl></body></document>`)
	f.Add(`<c><body><spreadsheet><table name="a"><table-row><c><p>1</p></c></table-row></table></spreadsheet><text><list>` +
		`<list-item><p/></list-item></list></text></body></c>`)
	f.Add(`<presentation xmlns:r="r"><sldIdLst><sldId r:id="a"/></sldIdLst><cSld><spTree><sp><txBody><p/></txBody></sp></spTree>` +
		`</cSld></presentation>`)
	f.Fuzz(func(t *testing.T, markup string) {
		const links = `<Relationships><Relationship Id="a" Type="officeDocument" Target="a.xml"/>` +
			`<Relationship Type="numbering" Target="a.xml"/></Relationships>`
		for _, parts := range []map[string]string{{"content.xml": markup}, {"a.xml": markup, "_rels/.rels": links, "_rels/a.xml.rels": links}} {
			var file bytes.Buffer
			archive := zip.NewWriter(&file)
			for name, content := range parts {
				part, _ := archive.CreateHeader(&zip.FileHeader{Name: name})
				_, _ = part.Write([]byte(content))
			}
			_ = archive.Close()
			check(t, "a", file.Bytes())
		}
	})
}

func FuzzTextAndMail(f *testing.F) {
	f.Add([]byte("caf\xe9"))
	f.Add([]byte("From a\nContent-Type: multipart/alternative; boundary=b\n\n--b\nContent-Type: text/html\n\n<p>x\n--b--\n"))
	f.Fuzz(func(t *testing.T, data []byte) {
		check(t, "a.txt", data)
		check(t, "a.eml", data)
	})
}

func FuzzOldExcel(f *testing.F) {
	const start, end = "\x09\x08\x02\x00\x00\x06", "\x0a\x00\x00\x00"
	f.Add([]byte(start + "\x85\x00\x09\x00\x17\x00\x00\x00\x00\x00\x01\x00A" + end + start +
		"\x7e\x02\x0a\x00\x00\x00\x00\x00\x00\x00\x1e\x00\x00\x00" + end))
	f.Fuzz(func(t *testing.T, stream []byte) {
		var err error
		out := &output{}
		func() {
			defer recoverPanic(&err)
			err = File{Progress: func(string) {}}.readOldExcel(stream, out)
		}()
		assert.True(t, err != nil || len(out.Parts) > 0 && utf8.Valid(out.text.Bytes()))
	})
}
