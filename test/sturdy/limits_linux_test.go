package sturdy

import (
	"archive/zip"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"assent/policy/limits"
	"assent/test/clitest"
	"assent/test/mcptest"
	"assent/test/modeltest"
)

// capped ends a program that takes more than 400 MiB, or 15 seconds of a processor: unlike
// the clock's, that time is the same on a loaded machine.
var capped = []string{"prlimit", fmt.Sprint("--data=", 400<<20), "--cpu=15"}

// The limits of a minute or more are tested in fake time, beside the code that keeps them.
func TestJustPastEachLimit(t *testing.T) {
	for _, c := range slices.Concat(argumentLimits, serverLimits, fileLimits, importLimits, modelLimits) {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			p := clitest.New(t)
			args := c.prepare(p)
			p.Wrapper = capped
			out := p.Exits(c.status, args...)
			assert.Regexp(t, c.says, out[max(0, len(out)-2000):])
			p.Run("audit", "verify")
		})
	}
}

type limitCase struct {
	name    string
	status  int
	says    string
	prepare func(p *clitest.Profile) (args []string)
}

// calling accepts a tool as one that only reads, and calls it.
func calling(tool mcptest.Tool, arguments func() string) func(*clitest.Profile) []string {
	return func(p *clitest.Profile) []string {
		tool.Name = "probe"
		script := mcptest.Script{Protocol: mcptest.Modern, Tools: []mcptest.Tool{tool}}
		p.Add("s", mcptest.New(p.T, script), "--timeout", map[bool]string{true: "1", false: "60"}[tool.Do == mcptest.Hang])
		p.Run("servers", "review", "s", "--accept", "--class", "probe=read_only")
		return []string{"call", "s", "probe", "@" + p.Put("arguments.json", arguments())}
	}
}

// nested puts core inside n layers.
func nested(n int, open, core, close string) string {
	return strings.Repeat(open, n) + core + strings.Repeat(close, n)
}

func numbered(n int, format string) string {
	items := make([]string, n)
	for i := range items {
		items[i] = fmt.Sprintf(format, i, i+1)
	}
	return strings.Join(items, ",")
}

const doubling = `{"type":"object","anyOf":[{"properties":{"a":{"$ref":"#"}},` +
	`"required":["b"]},{"properties":{"a":{"$ref":"#"}},"required":["c"]}]}`

var argumentLimits = []limitCase{
	{"ArgumentBytes", 1, "arguments are larger than 4 MiB", calling(mcptest.Tool{}, func() string {
		return clitest.Object("a", strings.Repeat("x", limits.ArgumentBytes-len(`{"a":""}`)+1))
	})},
	{"Depth of arguments", 1, "deeper than 64 levels", calling(mcptest.Tool{},
		func() string { return nested(limits.Depth+1, `{"a":`, "1", "}") })},
	{"NumberDigits", 1, "more than 1000 digits", calling(mcptest.Tool{},
		func() string { return `{"a":` + strings.Repeat("1", limits.NumberDigits+1) + "}" })},
	{"LabelBytes", 1, "too many values under long names", calling(mcptest.Tool{}, func() string {
		return clitest.Object(strings.Repeat("n", limits.LabelBytes/1000), make([]int, 1001))
	})},
	{"ValidationSteps", 1, "too (long|complex|much)", calling(mcptest.Tool{Schema: doubling},
		func() string { return nested(40, `{"a":`, "{}", "}") })},
	{"PatternTime", 1, "too (long|complex|much)",
		calling(mcptest.Tool{Schema: `{"type":"object","properties":{"a":{"pattern":"^(?=a)(a+)+$"}}}`}, func() string {
			return clitest.Object("a", strings.Repeat("a", 60)+"b")
		})},
}

// reviewing reviews a server that offers a tool with this schema, beside a good one.
func reviewing(schema func() string) func(*clitest.Profile) []string {
	return func(p *clitest.Profile) []string {
		p.Add("s", mcptest.New(p.T, mcptest.Script{Protocol: mcptest.Modern, Tools: []mcptest.Tool{lookUp, {Name: "probe", Schema: schema()}}}))
		return []string{"servers", "review", "s", "--accept"}
	}
}

func onlyThatTool(reason string) string { return `(?s)new +get_weather.*invalid +probe.*` + reason }

func none() string { return "{}" }

var serverLimits = []limitCase{
	{"MessageBytes", 1, "limit is 32 MiB", calling(mcptest.Tool{Do: mcptest.Huge, Size: limits.MessageBytes}, none)},
	{"CallIdle", 1, "(?i)no (answer|progress)|did not answer", calling(mcptest.Tool{Do: mcptest.Hang}, none)},
	{"RoundsPerCall", 1, "after 10 rounds",
		calling(mcptest.Tool{Do: mcptest.Fixed, JSON: `{"resultType":"input_required","requestState":"again"}`}, none)},
	{"SchemaBytes", 0, onlyThatTool("larger than 1 MiB"), reviewing(func() string {
		return clitest.Object("type", "object", "title", strings.Repeat("x", limits.SchemaBytes))
	})},
	{"SchemaBytes expanded", 0, onlyThatTool("references expanded"), reviewing(func() string {
		return `{"type":"object","$ref":"#/$defs/d0","$defs":{"d25":{},` +
			numbered(25, `"d%d":{"allOf":[{"$ref":"#/$defs/d%[2]d"},{"$ref":"#/$defs/d%[2]d"}]}`) + "}}"
	})},
	{"Depth of a schema", 0, onlyThatTool("deeper than 64 levels"),
		reviewing(func() string { return nested(limits.Depth, `{"not":`, "{}", "}") })},
	{"SchemaParts", 0, onlyThatTool("more than 10000 parts"), reviewing(func() string {
		return `{"type":"object","properties":{` + numbered(limits.SchemaParts, `"p%d":{"maximum":%d}`) + "}}"
	})},
	{"ToolsPerServer", 1, "over 2000 tools", func(p *clitest.Profile) []string {
		tools := make([]mcptest.Tool, limits.ToolsPerServer+1)
		for i := range tools {
			tools[i].Name = fmt.Sprint("tool", i)
		}
		p.Add("s", mcptest.New(p.T, mcptest.Script{Protocol: mcptest.Modern, Tools: tools}))
		return []string{"servers", "review", "s"}
	}},
}

// sized makes a file that starts with some text, and takes no room for the rest.
func sized(p *clitest.Profile, name, start string, size int64) string {
	require.NoError(p.T, os.Truncate(p.Put(name, start), size))
	return p.Path(name)
}

func zipped(p *clitest.Profile, name string, fill func(*zip.Writer)) string {
	file, err := os.Create(p.Path(name))
	require.NoError(p.T, err)
	archive := zip.NewWriter(file)
	fill(archive)
	require.NoError(p.T, archive.Close())
	require.NoError(p.T, file.Close())
	return file.Name()
}

func pack(t testing.TB, archive *zip.Writer, name string, pieces ...string) {
	w, err := archive.Create(name)
	require.NoError(t, err)
	for _, piece := range pieces {
		_, err = io.WriteString(w, piece)
		require.NoError(t, err)
	}
}

func folders(tool string, pairs ...any) []string {
	return []string{"call", "folders", tool, clitest.Object(pairs...)}
}

var fileLimits = []limitCase{
	{"FileBytes", 1, "larger than 32 MiB", func(p *clitest.Profile) []string {
		return folders("read_file", "path", sized(p, "big.txt", "", limits.FileBytes+1))
	}},
	{"TextBytes", 0, "(?i)only the start", func(p *clitest.Profile) []string {
		return folders("read_file", "path", p.Put("long.txt", strings.Repeat("x", limits.TextBytes+1)))
	}},
	{"UnpackedBytes", 1, "too (large|much)", func(p *clitest.Profile) []string {
		return folders("read_file", "path", zipped(p, "bomb.docx", func(archive *zip.Writer) {
			pack(p.T, archive, "_rels/.rels",
				`<Relationships><Relationship Id="1" Type="/officeDocument" Target="word/document.xml"/></Relationships>`)
			blank := "<w:p>" + strings.Repeat(" ", 1<<20) + "</w:p>"
			pack(p.T, archive, "word/document.xml", slices.Repeat([]string{blank}, limits.UnpackedBytes>>20)...)
		}))
	}},
	{"Edits", 1, "from 1 to 100 edits", func(p *clitest.Profile) []string {
		edits := slices.Repeat([]map[string]string{{"old_text": "a", "new_text": "a"}}, limits.Edits+1)
		return folders("edit_file", "path", p.Put("a.txt", "a"), "edits", edits)
	}},
	{"ListedEntries", 0, "1 more.*up to 5000", func(p *clitest.Profile) []string {
		for i := range limits.ListedEntries + 1 {
			p.Put(fmt.Sprint(i), "")
		}
		return folders("list_folder", "path", p.Root)
	}},
	{"SearchMatches", 0, "stopped at its limit", func(p *clitest.Profile) []string {
		for i := range limits.SearchMatches + 1 {
			p.Put(fmt.Sprint(i), "needle")
		}
		return folders("search_files", "text", "needle")
	}},
	{"UndoFileBytes", 1, `"class":"irreversible_write".*"undoable":false`, func(p *clitest.Profile) []string {
		film := sized(p, "film.mkv", "", limits.UndoFileBytes+1)
		require.NoError(p.T, os.Link(film, p.Path("second name"))) // A file with one name is kept with no copy.
		return append(folders("delete", "path", film), "--json")
	}},
}

const manifest = `{"manifest_version":"0.3","name":"b","version":"1","server":{"type":"binary","mcp_config":{"command":"true"}}}`

var importLimits = []limitCase{
	{"ConfigBytes", 1, "larger than 16 MiB", func(p *clitest.Profile) []string {
		return []string{"servers", "import", sized(p, "mcp.json", "{}", limits.ConfigBytes+1)}
	}},
	{"BundleBytes", 1, "more than 1024 MiB", func(p *clitest.Profile) []string {
		return []string{"servers", "import", zipped(p, "b.mcpb", func(archive *zip.Writer) {
			pack(p.T, archive, "manifest.json", manifest)
			_, err := archive.CreateRaw(&zip.FileHeader{Name: "big", UncompressedSize64: limits.BundleBytes})
			require.NoError(p.T, err)
		})}
	}},
	{"BundleFiles", 1, "more than 100000 files", func(p *clitest.Profile) []string {
		return []string{"servers", "import", zipped(p, "b.mcpb", func(archive *zip.Writer) {
			pack(p.T, archive, "manifest.json", manifest)
			for i := range limits.BundleFiles {
				_, err := archive.CreateRaw(&zip.FileHeader{Name: fmt.Sprint(i)})
				require.NoError(p.T, err)
			}
		})}
	}},
}

func attaching(paths ...string) []string {
	args := []string{"run", "Read this."}
	for _, path := range paths {
		args = append(args, "--attach", path)
	}
	return args
}

func replying(steps ...modeltest.Step) func(*clitest.Profile) []string {
	return func(p *clitest.Profile) []string {
		p.Model.Script(steps...)
		return []string{"run", "Go."}
	}
}

var modelLimits = []limitCase{
	{"Attachments", 1, "at most 20 attachments", func(p *clitest.Profile) []string {
		return attaching(slices.Repeat([]string{p.Put("a.txt", "a")}, limits.Attachments+1)...)
	}},
	{"AttachmentBytes", 1, "20(.0)? MiB", func(p *clitest.Profile) []string {
		return attaching(sized(p, "a.pdf", "", limits.AttachmentBytes+1))
	}},
	{"AttachedTextBytes", 1, "1(.0)? MiB", func(p *clitest.Profile) []string {
		return attaching(p.Put("a.txt", strings.Repeat("x", limits.AttachedTextBytes+1)))
	}},
	{"PicturePixels", 1, "smaller copy", func(p *clitest.Profile) []string {
		return attaching(p.Put("a.gif", "GIF89a\xff\xff\xff\xff\x00\x00\x00"))
	}},
	{"TurnTokens", 1, `budget of 20,000,000 tokens.*--continue`, replying(modeltest.Step{Events: []string{
		`{"choices":[{"delta":{"tool_calls":[{"index":0,"id":"a","function":{"name":"folders__list_folder","arguments":"{}"}}]}}]}`,
		fmt.Sprintf(`{"choices":[{"delta":{},"finish_reason":"tool_calls"}],"usage":{"prompt_tokens":%d}}`, limits.TurnTokens), "[DONE]",
	}})},
	{"ModelWait", 1, "(?i)limit|busy", replying(modeltest.Step{
		Status: 429, Header: map[string]string{"Retry-After": fmt.Sprint(limits.ModelWait.Seconds() + 1)},
	})},
	{"ModelStreamBytes", 1, "larger than 128 MiB", func(p *clitest.Profile) []string {
		padding := clitest.Object("choices", []int{}, "padding", strings.Repeat("x", 1<<20))
		return replying(modeltest.Step{Events: slices.Repeat([]string{padding}, limits.ModelStreamBytes>>20)})(p)
	}},
}
