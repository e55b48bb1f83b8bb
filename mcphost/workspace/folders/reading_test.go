package folders_test

import (
	"archive/zip"
	"bytes"
	"encoding/json"
	"fmt"
	"image"
	"image/png"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"assent/mcphost/workspace/document"
	"assent/mcphost/workspace/folders"
	"assent/mcphost/workspace/internal/tree"
	"assent/policy/limits"
	"assent/test/pdftest"
	"assent/test/testenv"
)

const token = "ghp_Ab3dEf6hIj9lMn2pQr5tUv8xYz1bCd4fGh7j"

func contract() string {
	return string(pdftest.New(pdftest.Lines("Lease"), pdftest.Lines("The tenant may ask for early termi-", "nation of this lease."),
		pdftest.Scan))
}

func made(t *testing.T, name, text, sheets string) string {
	testenv.Reader(t)
	content := document.Content{Text: &text}
	if sheets != "" {
		content.Text = nil
		require.NoError(t, json.Unmarshal([]byte(sheets), &content.Sheets))
	}
	data, err := document.Reader{}.Write(t.Context(), name, nil, content)
	require.NoError(t, err)
	return string(data)
}

func workbook(t *testing.T) string {
	return made(t, "a.xlsx", "", `[{"name":"Notes","rows":[["x"]]},
		{"name":"Bo’s costs","rows":[["What","Sum"],[],[12,34],["Rent","early termination"]]}]`)
}

// tracked returns a Word file in which 500 was changed to 450.
func tracked(t *testing.T) string {
	var file bytes.Buffer
	archive := zip.NewWriter(&file)
	require.NoError(t, archive.AddFS(fstest.MapFS{
		"_rels/.rels": {Data: []byte(`<Relationships><Relationship Type="/officeDocument" Target="word/document.xml"/></Relationships>`)},
		"word/document.xml": {Data: []byte(`<document><body><p><r><t>Pay a fee of </t></r><del><r><delText>500</delText></r></del>` +
			`<ins><r><t>450</t></r></ins><r><t> euros.</t></r></p></body></document>`)},
	}))
	require.NoError(t, archive.Close())
	return file.String()
}

func picture(t *testing.T) string {
	var file bytes.Buffer
	require.NoError(t, png.Encode(&file, image.NewGray(image.Rect(0, 0, 9, 9))))
	return file.String()
}

// seen returns a result's text, how many pictures it has, and what the user is told.
func (c *client) seen(tool, args string) (text string, pictures int, notices string) {
	text, result := c.send(tool, args, nil)
	require.False(c, result.IsError, text)
	for _, content := range result.Content {
		if _, ok := content.(*mcp.ImageContent); ok {
			pictures++
		}
	}
	return text, pictures, fmt.Sprint(result.Meta[folders.MetaNotices])
}

func TestADocumentIsReadByRange(t *testing.T) {
	c := connect(t, tree.Files{"a.pdf": contract(), "a.xlsx": workbook(t), "a.png": picture(t), "a.txt": "a"})
	text, pictures, notices := c.seen("read_file", `{"path":"a.pdf","pages":"2"}`)
	assert.Regexp(t, `^\[.*It has 3 pages.*\]\[Page 2\]\nThe tenant .*\nnation of this lease.\n\n$`, text)
	assert.Zero(t, pictures)
	assert.NotContains(t, notices, "Page")

	text, pictures, notices = c.seen("read_file", `{"path":"a.pdf"}`)
	assert.Contains(t, text, "[Page 3 as a picture]")
	assert.Equal(t, 1, pictures, "a scan comes as a picture unasked")
	assert.Contains(t, notices, "Page 3: a scan")
	_, pictures, _ = c.seen("read_file", `{"path":"a.pdf","pages":"1-2","as_picture":true}`)
	assert.Equal(t, 2, pictures)
	_, pictures, _ = c.seen("read_file", `{"path":"a.png"}`)
	assert.Equal(t, 1, pictures)

	assert.Regexp(t, `Its sheets are \["Notes" "Bo’s costs"\].*\]A3: 12\tB3: 34\n$`,
		c.ok("read_file", `{"path":"a.xlsx","sheet":"bo's costs","rows":"2-3"}`))
	for args, cause := range map[string]string{
		`{"path":"a.pdf","pages":"4"}`: "the last page is 3", `{"path":"a.txt","pages":"1"}`: "Only PDFs",
		`{"path":"a.xlsx","sheet":"x"}`:  "Notes",
		`{"path":"a.xlsx","rows":"7-9"}`: "last filled row is 1", `{"path":"a.pdf","pages":"1","end_line":2}`: "together",
		`{"path":"a.txt","as_picture":true}`: "Only pictures", `{"path":"A.xlsx.xlsx"}`: `nearest names in "ROOT" are ["a.xlsx"`,
	} {
		c.refuses("read_file", args, cause)
	}
}

func TestOnlyUnchangedLinesCountAsSeen(t *testing.T) {
	c := connect(t, tree.Files{"a": "one\ntwo\n" + token + "\n"})
	for lines, want := range map[string]any{`"end_line":2`: []any{1.0, 2.0, 3.0}, `"start_line":2`: nil} {
		_, result := c.send("read_file", `{"path":"a",`+lines+`}`, nil)
		assert.Equal(t, want, result.Meta[folders.MetaLines])
	}
}

func TestNeitherAPictureNorTheCacheHoldsASecret(t *testing.T) {
	c := connect(t, tree.Files{"a.pdf": string(pdftest.New(pdftest.Lines("Welcome"), pdftest.Lines("Your key is "+token)))})
	text, pictures, notices := c.seen("read_file", `{"path":"a.pdf","as_picture":true}`)
	assert.NotContains(t, text, token)
	assert.Equal(t, 1, pictures)
	assert.Contains(t, notices, "Page 2 is not shown")
	assert.Equal(t, "Nothing matches.", c.ok("search_files", `{"name":"*.pdf","text":"Ab3dEf"}`))
	assert.Empty(t, keptTexts(c))
}

func keptTexts(c *client) []string {
	paths, _ := filepath.Glob(c.root + "/app/data/cache/text/*/*")
	return paths
}

func TestKeptTextFollowsItsFile(t *testing.T) {
	c := connect(t, tree.Files{"a.docx": made(t, "a.docx", "Fee 500", "")})
	const search = `{"name":"*.docx","text":"fee"}`
	assert.Equal(t, "ROOT/a.docx:1: Fee 500", c.ok("search_files", search))
	require.Len(t, keptTexts(c), 1)
	path := keptTexts(c)[0]
	info, err := os.Stat(path)
	require.NoError(t, err)
	assert.Zero(t, info.Mode()&0o077, "it is private")

	kept, err := os.ReadFile(path)
	require.NoError(t, err)
	require.NoError(t, os.WriteFile(path, bytes.Replace(kept, []byte("Fee 500"), []byte("Fee 999"), 1), 0o600))
	assert.Contains(t, c.ok("search_files", search), "Fee 999", "the second search does not read the document again")
	require.NoError(t, os.WriteFile(path, kept[:len(kept)-3], 0o600))
	assert.Contains(t, c.ok("search_files", search), "Fee 500", "text that is cut short is not used")

	tree.Write(t, c.root, tree.Files{"a.docx": made(t, "a.docx", "Fee 450", "")})
	assert.Contains(t, c.ok("search_files", search), "Fee 450")

	require.NoError(t, os.Rename(c.root+"/a.docx", c.root+"/b.docx"))
	require.NoError(t, os.Remove(c.root+"/app/data/cache/text/swept"))
	c.ok("search_files", search)
	assert.NoFileExists(t, path, "the text of a file that has gone is erased")
	require.Len(t, keptTexts(c), 1)
	require.NoError(t, document.Forget(c.root+"/app/data", c.root))
	assert.Empty(t, keptTexts(c))
}

func TestAMatchNamesItsPlace(t *testing.T) {
	c := connect(t, tree.Files{
		"a.pdf": contract(), "b.xlsx": workbook(t), "c.docx": made(t, "c.docx", "Early **termination** is free.", ""),
		"d.txt": "M\xfcller: early\r\ntermination",
	})
	text, _, notices := c.seen("search_files", `{"text":"early termination"}`)
	assert.Equal(t, []string{
		"ROOT/a.pdf:5 (page 2): The tenant may ask for early termi- nation of this lease.",
		`ROOT/b.xlsx:6 (sheet "Bo’s costs", cell B4): A4: Rent B4: early termination`,
		"ROOT/c.docx:1: Early **termination** is free.", "ROOT/d.txt:1: Müller: early termination",
	}, strings.Split(text, "\n")[:4])
	assert.Contains(t, notices, "a.pdf")

	assert.Equal(t, "ROOT/c.docx:1: Early **termination** is free.\n[Nothing matches \"lease\".]",
		c.ok("search_files", `{"name":"*.{docx,txt}","any_of":["is free","lease"]}`))
	for _, ours := range []string{"B3", "1234"} {
		assert.Equal(t, "Nothing matches.", c.ok("search_files", `{"path":"b.xlsx","text":"`+ours+`"}`))
	}
}

func TestMarksAndNeighboursHideNoPhrase(t *testing.T) {
	at := func(x, y int, words string) string {
		return fmt.Sprintf("BT /F 10 Tf %d %d Td (%s) Tj ET ", x, y, words)
	}
	c := connect(t, tree.Files{
		"a.docx": made(t, "a.docx", "On the 1<sup>st</sup> day,[^1] see [the rules](https://example.com) first.\n\n|Term|a year|\n"+
			"|-|-|\n\n[^1]: x", ""),
		"b.eml":  "Subject: Re\n\n> give three\n> months notice\n",
		"c.html": "<p>Mr M&uuml;ller <b>&amp;</b> Sons</p>", "d.rtf": `{\rtf1 J\'f6rg {\b und}\par S\u246\'f6hne}`,
		"e.pdf": string(pdftest.New(at(50, 700, "Northern Trading") + at(50, 688, "Company") + at(350, 700, "Warehouse 4") +
			at(350, 688, "Leeds"))),
		"f.pdf": string(pdftest.New(pdftest.Lines("Lease of 4 May", "The deposit is", "Draft - page 1 of 2"),
			pdftest.Lines("Lease of 4 May", "returned in full.", "Draft - page 2 of 2"))),
		"g.docx": tracked(t),
		"i.pdf": string(pdftest.New(pdftest.Lines("Signed in 2009.^2 It ran on.", "2 Ibid."),
			pdftest.Lines("It ends with Q3", "3 Ibid."), pdftest.Lines("this year.", "4 Ibid."))),
		"h.pdf": string(pdftest.New(
			pdftest.Lines("The guarantor1 stays liable for", "30 days, unless the owner waives", "1 See clause 4, which", "goes on here.", "7"),
			pdftest.Lines("that right in writing.", "8"))),
	})
	for phrase, place := range map[string]string{
		"1st day, see the rules first": "a.docx:1", "term a year": "a.docx:3", "three months": "b.eml:3", "Müller & Sons": "c.html:1",
		"Jörg und Söhne": "d.rtf:1", "Trading Company": "e.pdf:2 (page 1)", "4 Leeds": "e.pdf:2 (page 1)",
		"deposit is returned": "f.pdf:3 (page 1)", "a fee of 500 euros": "g.docx:1", "a fee of 450 euros": "g.docx:1",
		"owner waives that right": "h.pdf:3 (page 1)", "guarantor stays liable": "h.pdf:2 (page 1)",
		"in 2009. It ran": "i.pdf:2 (page 1)", "with Q3 this year": "i.pdf:6 (page 2)",
	} {
		assert.Regexp(t, `^ROOT/`+regexp.QuoteMeta(place)+`: .*$`, c.ok("search_files", `{"text":"`+phrase+`"}`), phrase)
	}
}

func TestPicturesGuessesAndLinksAreNotPassedOverInSilence(t *testing.T) {
	report := pdftest.Lines(slices.Repeat([]string{"An expense report for the trip, with its receipt below."}, 12)...)
	receipt := func(size string) string { return strings.Replace(pdftest.Scan, "600 0 0 800", size, 1) }
	c := connect(t, tree.Files{
		"large.pdf": string(pdftest.New(receipt("500 0 0 500") + report)), "small.pdf": string(pdftest.New(receipt("200 0 0 200") + report)),
		"outlines.pdf": string(pdftest.New(strings.Repeat("9 9 5 5 re f ", 400) + pdftest.Lines("Stamp"))), "old.csv": "M\xfcller",
		"in/link": "-> ..",
	})
	for _, args := range []string{`"path":"large.pdf"`, `"path":"small.pdf"`, `"path":"outlines.pdf"`, `"path":"old.csv"`, `"name":"*.md"`} {
		assert.Contains(t, c.ok("search_files", `{"text":"Köln",`+args+`}`), "not everything was looked at", args)
	}
	assert.Equal(t, "Nothing matches.", c.ok("search_files", `{"text":"Leeds","path":"old.csv"}`))
}

func TestNothingMatchesOnlyWhenEverythingWasLookedAt(t *testing.T) {
	c := connect(t, tree.Files{"scan.pdf": contract(), "photo.png": picture(t), "broken.pdf": "%PDF-1.4", "song.mp3": "\x00", "a.txt": "a"})
	text, _, notices := c.seen("search_files", `{"text":"receipt"}`)
	assert.Regexp(t, `(?s)^No match so far.*scan.pdf \(Page 3: a scan.*photo.png.*broken.pdf \(it is a damaged PDF\).*song.mp3`, text)
	assert.Regexp(t, `scan.pdf.*photo.png.*broken.pdf`, notices)
	assert.Equal(t, "Nothing matches.", c.ok("search_files", `{"text":"receipt","name":"*.txt"}`))
}

func TestWhatGitIgnoresIsSkippedUnlessAskedFor(t *testing.T) {
	c := connect(t, tree.Files{
		".gitignore": "node_modules/\n*.log\n", "node_modules/x/a.js": "needle", "src/a.js": "needle", "src/a.log": "needle",
		"src/.gitignore": "!keep.log\n", "src/keep.log": "needle", ".git/config": "needle",
	})
	const found = "ROOT/src/a.js:1: needle\nROOT/src/keep.log:1: needle\n[Skipped, because .gitignore lists them "
	assert.Contains(t, c.ok("search_files", `{"text":"needle"}`), found+"(2): ROOT/node_modules, ROOT/src/a.log.")
	assert.Contains(t, c.ok("search_files", `{"text":"needle","path":"src"}`), found+"(1)")
	assert.Equal(t, "ROOT/node_modules/x/a.js:1: needle", c.ok("search_files", `{"text":"needle","path":"node_modules"}`))
	assert.Equal(t, 4, strings.Count(c.ok("search_files", `{"text":"needle","include_ignored":true}`), "needle"))
	assert.Regexp(t, `^ROOT/src/a.js \(`, c.ok("search_files", `{"name":"src/*.js"}`))
}

func TestASearchGoesOnFromItsLimit(t *testing.T) {
	const many = limits.SearchMatches*2 + 7
	files := tree.Files{"long": strings.Repeat("pin\n", many)}
	for i := range many {
		files[fmt.Sprintf("%s%d", []string{"", "a/", "a/b/", "a b/", "c/"}[i%5], i)] = "needle"
	}
	c := connect(t, files)
	for _, args := range []string{`"text":"needle"`, `"text":"pin","path":"long"`} {
		var all []string
		for after := `""`; after != ""; {
			text := c.ok("search_files", `{`+args+`,"after":`+strings.ReplaceAll(after, "ROOT", c.root)+`}`)
			all = append(all, regexp.MustCompile(`(?m)^ROOT.*$`).FindAllString(text, -1)...)
			_, rest, _ := strings.Cut(text, "after: ")
			after, _ = strconv.QuotedPrefix(rest)
		}
		assert.Len(t, all, many)
		assert.Len(t, slices.Compact(slices.Sorted(slices.Values(all))), many)
	}
	c.refuses("search_files", `{"text":"pin","after":"0:/elsewhere"}`, "not where this search stopped")
}
