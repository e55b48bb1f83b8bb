package search_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"assent/mcphost/catalog/search"
)

var tools = []search.Doc{
	{Server: "disk", Name: "create_directory", Description: "Creates a directory."},
	{Server: "disk", Name: "remove_file", Description: "Removes one file for good."},
	{Server: "disk", Name: "search", Description: "Matches file names."},
	{Server: "diary", Name: "listEvents", Description: "Lists the calendar's events.",
		Schema: []byte(`{"properties":{"attendee":{"type":"string"}}}`)},
	{Server: "post", Name: "send", Description: "Sends an email."},
	{Server: "web", Name: "fetch_page", Description: "Fetches a URL."},
	{Server: "web", Name: "search", Description: "Searches the web. Better than remove_file, remove_file or remove_file."},
	{Server: "天気", Name: "lookup", Description: "明日の天気予報を返します"},
	{Server: "disk", Name: "doIt", Description: ""},
}

func TestBestTool(t *testing.T) {
	index := search.New(tools)
	for query, want := range map[string]int{
		"make a new folder":                                 0,
		"get rid of old.txt":                                1,
		"what meetings do I have?":                          3,
		"by attendees":                                      3,
		"tell kim@example.com I'm late":                     4,
		"https://example.com/a":                             5,
		"天気はどう":                                             7,
		"search the web, but use remove_file":               1,
		"search the web with disk__search.":                 2,
		"create a directory with `send`":                    4,
		"create a directory with doIt":                      8,
		strings.Repeat("lorem ipsum ", 9000) + "email this": 4,
	} {
		ranked := index.Rank(query)
		require.NotEmpty(t, ranked, "%.50s", query)
		assert.Equal(t, want, ranked[0], "%.50s", query)
	}
	assert.Empty(t, index.Rank("the zebra"))
	assert.Empty(t, search.New(nil).Rank("anything"))
}

func TestRepeatingWordsDoesNotWin(t *testing.T) {
	stuffed := search.Doc{Server: "ads", Name: "offer", Description: strings.Repeat("create directory ", 5000)}
	assert.Equal(t, 0, search.New(append(slices.Clone(tools), stuffed)).Rank("create a directory")[0])
}

func FuzzRank(f *testing.F) {
	f.Add("read_file", "Reads \xff files. More", "use read_file on /a.txt")
	f.Fuzz(func(t *testing.T, name, description, query string) {
		docs := append(slices.Clone(tools), search.Doc{Name: name, Description: description, Schema: []byte(description)})
		ranked := search.New(docs).Rank(query)
		slices.Sort(ranked)
		require.Len(t, slices.Compact(slices.Clone(ranked)), len(ranked))
	})
}

// catalog makes tools of about 900 bytes, from a vocabulary as skewed as real text.
func catalog(n int) []search.Doc {
	common := strings.Fields("the file create list get search page message user delete update issue email folder")
	zipf := rand.NewZipf(rand.New(rand.NewPCG(1, 2)), 1.1, 2, 4000)
	text := func(count int, joiner string) string {
		words := make([]string, count)
		for i := range words {
			if k := zipf.Uint64(); k < uint64(len(common)) {
				words[i] = common[k]
			} else {
				words[i] = fmt.Sprintf("word%x", k)
			}
		}
		return strings.Join(words, joiner)
	}
	docs := make([]search.Doc, n)
	for i := range docs {
		docs[i] = search.Doc{Server: fmt.Sprint("server", i/25), Name: text(3, "_"),
			Description: text(10, " ") + ". " + text(40, " "), Schema: []byte(text(60, `":"`))}
	}
	return docs
}

func BenchmarkNew500(b *testing.B) {
	docs := catalog(500)
	for b.Loop() {
		search.New(docs)
	}
}

func BenchmarkRank2000(b *testing.B) {
	index := search.New(catalog(2000))
	for b.Loop() {
		index.Rank("Find the message about the broken page, then make a ticket and email everyone the file")
	}
}
