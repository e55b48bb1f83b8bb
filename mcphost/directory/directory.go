// Package directory finds servers by what they do: in a short list that ships with Assent, and, when the user
// asks, in a registry. It adds and starts nothing. Each entry holds a candidate for an ordinary import.
package directory

import (
	_ "embed"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"

	"assent/mcphost/catalog/search"
	"assent/mcphost/importer"
)

// Entry is a server that can be found.
type Entry struct {
	// ID is a word for an entry of the list, and a name with a slash for one of a registry.
	ID          string `json:"id"`
	Title       string `json:"title"`
	Description string `json:"description"`
	Publisher   string `json:"publisher"`
	Website     string `json:"website,omitempty"`
	// Package is what is fetched, at Version. A remote server has none.
	Package string `json:"package,omitempty"`
	Version string `json:"version"`
	// Needs lists what the user must have or give: a runtime, folders, settings.
	Needs []string `json:"needs"`
	// Unvetted marks a registry's entry. All of its text is its publisher's own.
	Unvetted bool `json:"unvetted"`
	// Unusable says why it cannot be added. It then has no candidate.
	Unusable  string              `json:"unusable,omitempty"`
	Candidate *importer.Candidate `json:"candidate,omitempty"`
}

// listed is an entry of list.json.
type listed struct {
	Entry `json:",inline"`
	// Keywords are other words by which people look for it.
	Keywords string `json:"keywords"`
}

//go:embed list.json
var listJSON []byte

// readList decodes afresh, so that callers may change what they get.
func readList() []listed {
	var list []listed
	if err := json.Unmarshal(listJSON, &list, json.RejectUnknownMembers(true)); err != nil {
		panic("directory: list.json: " + err.Error())
	}
	for i := range list {
		e := &list[i].Entry
		e.Candidate.Name, e.Candidate.Listed = e.ID, true
		e.summarise()
	}
	return list
}

// Search returns the list's entries that have to do with the words, best first. With no words it returns them all.
func Search(words string) []Entry {
	list := readList()
	found := []Entry{}
	for _, i := range rank(list, words) {
		found = append(found, list[i].Entry)
	}
	return found
}

// Find returns the list's entry with that id.
func Find(id string) (Entry, bool) {
	for _, l := range readList() {
		if l.ID == id {
			return l.Entry, true
		}
	}
	return Entry{}, false
}

// rank returns the places of the entries that hold each word, or its beginning as it is being typed.
// If none does, it returns those nearest in meaning.
func rank(list []listed, words string) []int {
	var docs []search.Doc
	var holding []int
	for i, l := range list {
		docs = append(docs, search.Doc{Server: l.ID, Name: l.Title, Description: l.Description + " " + l.Keywords})
		has := wordsOf(strings.Join([]string{l.ID, l.Title, l.Description, l.Keywords, l.Publisher, l.Package}, " "))
		lacks := func(word string) bool {
			return !slices.ContainsFunc(has, func(own string) bool { return strings.HasPrefix(own, word) })
		}
		if !slices.ContainsFunc(wordsOf(words), lacks) {
			holding = append(holding, i)
		}
	}
	ranked := search.New(docs).Rank(words)
	if len(holding) == 0 {
		const nearest = 3 // Past these, an entry shares no more than a word such as "search".
		return ranked[:min(len(ranked), nearest)]
	}
	ranked = slices.DeleteFunc(ranked, func(i int) bool { return !slices.Contains(holding, i) })
	return append(ranked, slices.DeleteFunc(holding, func(i int) bool { return slices.Contains(ranked, i) })...)
}

// summarise fills in what follows from the candidate.
func (e *Entry) summarise() {
	entry := e.Candidate.Entry
	e.Package = importer.Package(entry)
	var needs []string
	if runtime, ok := map[string]string{"npx": "Node.js", "uvx": "uv", "docker": "Docker, unconfined"}[entry.Command]; ok {
		needs = append(needs, runtime)
	}
	if entry.Reach.AllRoots {
		needs = append(needs, "Your folders")
	}
	for _, input := range e.Candidate.Missing(nil) {
		needs = append(needs, input.Label)
	}
	e.Needs = append(needs, e.Needs...)
}
