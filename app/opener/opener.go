// Package opener opens links in the user's browser or mail program, and documents in theirs. Links and
// files come from models and servers, so only the web, mail and plain documents are reachable, and no shell is used.
package opener

import (
	"net/url"
	"strings"
	"unicode"

	"assent/policy/problem"
)

// Open hands an http, https or mailto address to the system, and refuses any other.
func Open(address string) error {
	link, err := check(address)
	if err != nil {
		return err
	}
	if err := launch(link); err != nil {
		return problem.New("Copy the address and open it yourself.", "The link could not be opened (%w).", err)
	}
	return nil
}

// check returns the address as it may be handed on.
func check(address string) (string, error) {
	link, err := url.Parse(address)
	if err == nil && !strings.ContainsFunc(address, unicode.IsControl) {
		// Windows pastes the address into a command line, between quotes.
		escape := strings.NewReplacer(`"`, "%22", " ", "%20", `\`, "%5C").Replace
		switch {
		case (link.Scheme == "http" || link.Scheme == "https") && link.Hostname() != "":
			return escape(link.String()), nil
		case link.Scheme == "mailto":
			return escape(plainMail(link).String()), nil
		}
	}
	return "", problem.New("Only http, https and mailto links can be opened.", "This link is not a web or mail address.")
}

// plainMail drops all but the usual fields: some mail programs attach any local file that a link names.
func plainMail(link *url.URL) *url.URL {
	fields := url.Values{}
	for key, values := range link.Query() {
		switch strings.ToLower(key) {
		case "to", "cc", "bcc", "subject", "body":
			fields[key] = values
		}
	}
	return &url.URL{Scheme: "mailto", Opaque: link.Opaque, RawQuery: strings.ReplaceAll(fields.Encode(), "+", "%20")}
}
