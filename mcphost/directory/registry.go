package directory

import (
	"cmp"
	"context"
	"errors"
	"io"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"assent/mcphost/importer"
	"assent/mcphost/sites"
	"assent/policy/limits"
	"assent/policy/problem"
)

// DefaultRegistry is asked unless the user names another.
const DefaultRegistry Registry = "https://registry.modelcontextprotocol.io"

const (
	answerTime  = 20 * time.Second
	answerBytes = 8 << 20
	// pageSize is the most that the API gives at once, and mostWords bounds the requests of one search.
	pageSize  = "100"
	mostWords = 3
	textBytes = 300

	checkAddress = "Check the registry's address, or try again later."
)

// Registry is the address of a service that speaks version 0.1 of the MCP Registry API.
type Registry string

// ParseRegistry reads an address as people give it, with or without the API's own path.
func ParseRegistry(text string) (Registry, error) {
	const remedy = "Give an address such as https://registry.example.com."
	address, err := url.Parse(strings.TrimSpace(text))
	if err != nil || address.Hostname() == "" || address.Scheme != "https" && address.Scheme != "http" {
		return "", problem.New(remedy, "That is not a registry's address.")
	}
	if address.User != nil || address.RawQuery != "" || address.ForceQuery || address.Fragment != "" {
		return "", problem.New(remedy, "A registry's address cannot hold a password, a ? or a #.")
	}
	// A registry says which code to run, so nobody on the way may be able to change its answer.
	if site, _ := sites.Parse(address.Host); address.Scheme == "http" && site.Host != "localhost" {
		return "", problem.New(remedy, "Only a registry on this computer can be reached without https://.")
	}
	path := strings.TrimSuffix(strings.TrimRight(address.EscapedPath(), "/"), "/servers")
	origin := url.URL{Scheme: address.Scheme, Host: address.Host}
	return Registry(origin.String() + strings.TrimSuffix(path, "/v0.1")), nil
}

// Found is a registry's answer to a search.
type Found struct {
	Entries []Entry `json:"entries"`
	// More says that the registry has further matches, which narrower words would find.
	More bool `json:"more,omitempty"`
	// Unreadable counts the entries that were left out because they do not follow the format.
	Unreadable int `json:"unreadable,omitempty"`
}

// Search sends the registry the words, and nothing else. The API only matches one piece of text
// against names, so each word is asked for apart, and the entries that suit all of them best come first.
func (r Registry) Search(ctx context.Context, words string) (Found, error) {
	terms := searchTerms(words)
	if len(terms) == 0 {
		return Found{}, problem.New("Type the name of a service, or what you want to do.", "There is nothing to search the registry for.")
	}
	found := Found{Entries: []Entry{}}
	var list []listed
	for _, term := range terms {
		var page struct {
			Servers  []jsontext.Value `json:"servers"`
			Metadata struct {
				NextCursor string `json:"nextCursor"`
			} `json:"metadata"`
		}
		body, err := r.get(ctx, "?"+url.Values{"search": {term}, "version": {"latest"}, "limit": {pageSize}}.Encode())
		if err != nil {
			return Found{}, err
		}
		if json.Unmarshal(body, &page) != nil || page.Servers == nil {
			return Found{}, r.notARegistry()
		}
		found.More = found.More || page.Metadata.NextCursor != ""
		for _, raw := range page.Servers {
			switch entry, err := r.entry(raw); {
			case errors.Is(err, errDeleted):
			case err != nil:
				found.Unreadable++
			case !slices.ContainsFunc(list, func(l listed) bool { return l.ID == entry.ID }):
				list = append(list, listed{Entry: entry})
			}
		}
	}
	ranked := rank(list, strings.Join(terms, " "))
	for _, i := range ranked {
		found.Entries = append(found.Entries, list[i].Entry)
	}
	for i, l := range list {
		if !slices.Contains(ranked, i) {
			found.Entries = append(found.Entries, l.Entry)
		}
	}
	unusable := func(e Entry) int { return min(len(e.Unusable), 1) }
	slices.SortStableFunc(found.Entries, func(a, b Entry) int { return unusable(a) - unusable(b) })
	return found, nil
}

func wordsOf(text string) []string {
	return strings.FieldsFunc(strings.ToLower(text), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
}

// searchTerms leaves out the words that would match nearly every name, or none.
func searchTerms(words string) (terms []string) {
	filler := strings.Fields("a an and for from i in me my of on or the to want with mcp server servers")
	for word := range strings.FieldsSeq(strings.ToLower(words)) {
		if !slices.Contains(filler, word) && !slices.Contains(terms, word) && len(terms) < mostWords {
			terms = append(terms, word)
		}
	}
	return terms
}

// Find returns the entry NAME at its latest version, or NAME@VERSION.
func (r Registry) Find(ctx context.Context, id string) (Entry, error) {
	name, version, _ := strings.Cut(id, "@")
	body, err := r.get(ctx, "/"+url.PathEscape(name)+"/versions/"+url.PathEscape(cmp.Or(version, "latest")))
	if err != nil && !errors.Is(err, errNotFound) {
		return Entry{}, err
	}
	var entry Entry
	if err == nil {
		entry, err = r.entry(body)
	}
	switch {
	case errors.Is(err, errNotFound), errors.Is(err, errDeleted):
		return Entry{}, problem.New("Search for it again.", "The registry at %s does not list %.100q.", r, id)
	case err != nil, entry.ID != name, version != "" && version != "latest" && entry.Version != version:
		return Entry{}, r.notARegistry()
	}
	return entry, nil
}

var (
	errNotFound = errors.New("HTTP 404")
	errDeleted  = errors.New("the entry was taken down")
)

func (r Registry) notARegistry() error {
	return problem.New(checkAddress, "The answer from %s does not follow the MCP Registry API.", r)
}

func (r Registry) get(ctx context.Context, rest string) ([]byte, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, string(r)+"/v0.1/servers"+rest, nil)
	if err != nil {
		return nil, problem.New(checkAddress, "The registry cannot be asked: %w.", err)
	}
	request.Header.Set("Accept", "application/json")
	// The user chose this address, and no other gets their words.
	client := http.Client{Timeout: answerTime, CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
	response, err := client.Do(request)
	if failure, ok := errors.AsType[*url.Error](err); ok {
		return nil, problem.New("Check your connection and the registry's address.",
			"The registry at %s could not be reached: %w.", r, failure.Err)
	}
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	switch status := response.StatusCode; {
	case status == http.StatusNotFound:
		return nil, problem.New(checkAddress, "There is no registry at %s (%w).", r, errNotFound)
	case status/100 == 3:
		return nil, problem.New("If you trust that address, use it as the registry's.",
			"The registry at %s points to %.200q instead.", r, response.Header.Get("Location"))
	case status != http.StatusOK:
		return nil, problem.New(checkAddress, "The registry at %s refused the request (HTTP %d).", r, status)
	}
	body, err := io.ReadAll(io.LimitReader(response.Body, answerBytes+1))
	if err != nil {
		return nil, problem.New(checkAddress, "The answer from %s broke off: %w.", r, err)
	}
	if len(body) > answerBytes {
		return nil, problem.New(checkAddress, "The answer from %s is larger than %d MiB.", r, answerBytes>>20)
	}
	return body, nil
}

// entry reads one item of the registry: a server.json, and what the registry says about it.
func (r Registry) entry(raw []byte) (Entry, error) {
	var item struct {
		Server struct {
			importer.Published `json:",inline"`
			Title              string `json:"title"`
			Description        string `json:"description"`
			Version            string `json:"version"`
			WebsiteURL         string `json:"websiteUrl"`
			Repository         struct {
				URL string `json:"url"`
			} `json:"repository"`
		} `json:"server"`
		Meta struct {
			Official struct {
				Status string `json:"status"`
			} `json:"io.modelcontextprotocol.registry/official"`
		} `json:"_meta"`
	}
	if err := json.Unmarshal(raw, &item); err != nil {
		return Entry{}, err
	}
	server := item.Server
	namespace, name, _ := strings.Cut(server.Name, "/")
	if namespace == "" || name == "" || len(server.Name) > textBytes || strings.ContainsFunc(server.Name, outsideNames) {
		return Entry{}, errors.New("its name is not of the form namespace/name")
	}
	if item.Meta.Official.Status == "deleted" {
		return Entry{}, errDeleted
	}
	line := func(text string) string { return limits.Clip(strings.Join(strings.Fields(text), " "), textBytes) }
	e := Entry{
		ID: server.Name, Title: line(cmp.Or(server.Title, name)), Description: line(server.Description), Version: line(server.Version),
		Publisher: publisherOf(namespace), Unvetted: true,
	}
	if site := cmp.Or(server.Repository.URL, server.WebsiteURL); strings.HasPrefix(site, "https://") && len(site) <= textBytes {
		e.Website = site
	}
	candidate, err := server.Candidate()
	if err != nil {
		e.Unusable = "It cannot be added from here: " + err.Error() + "."
		return e, nil
	}
	if item.Meta.Official.Status == "deprecated" {
		candidate.Notes = append(candidate.Notes, "Its publisher no longer recommends it.")
	}
	candidate.Registry, e.Candidate = string(r), &candidate
	e.summarise()
	return e, nil
}

func outsideNames(r rune) bool {
	return r > unicode.MaxASCII || !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("._-/", r)
}

// publisherOf reads a namespace, which is a domain backwards, or io.github and an account.
func publisherOf(namespace string) string {
	if account, ok := strings.CutPrefix(namespace, "io.github."); ok {
		return account + " on GitHub"
	}
	labels := strings.Split(namespace, ".")
	slices.Reverse(labels)
	return strings.Join(labels, ".")
}
