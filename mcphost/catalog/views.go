package catalog

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"

	"assent/mcphost/views"
	"assent/policy/problem"
)

// A view is pinned under its URI, as the summary of its HTML. Each site that a server's views ask for is
// pinned under its origin, and is switched off until the user gives it.
const (
	KindView     Kind = "view"
	KindViewSite Kind = "view-site"
)

// viewDefinition is the pinned form of a view. The host writes it, from what the server gave.
type viewDefinition struct {
	Name          string `json:"name"`
	views.Summary `json:",inline"`
}

func viewEntry(uri string, summary views.Summary) entry {
	raw, _ := json.Marshal(viewDefinition{uri, summary}) // If this fails, parse says that the definition is malformed.
	return parse(KindView, raw, 0)
}

// IsView reports whether a pinned view is the one that a server now gives.
func (it *Item) IsView(summary views.Summary) bool {
	return it.Fingerprint == viewEntry(it.Name, summary).Fingerprint
}

// onlyGainedView reports whether an offered tool is the pinned one, but for now speaking of views. Many servers do so only to
// a host that declares them, as Assent once did not. The pinned definition stays in force, so the tool has no view until review.
func (it *Item) onlyGainedView(offered []byte) bool {
	return it.Kind == KindTool && views.OfTool(it.Raw) == views.Tool{} && bytes.Equal(views.WithoutUI(it.Raw), views.WithoutUI(offered))
}

// viewEntries returns the advertised views, and then the sites that they ask for.
func (o *Advertised) viewEntries() (entries []entry) {
	var sites []string
	for _, view := range o.Views {
		e := viewEntry(view.URI, view.Summary)
		if view.Err != nil {
			e.invalid = errors.New(problem.Of(view.Err).Cause)
		} else if e.invalid == nil {
			sites = append(sites, view.Sites()...)
		}
		entries = append(entries, e)
	}
	slices.Sort(sites)
	for _, site := range slices.Compact(sites) {
		entries = append(entries, parse(KindViewSite, fmt.Appendf(nil, `{"name":%q}`, site), 0))
	}
	return entries
}

// OfViews reports whether the line is a view, or a site that a view asks for.
func (l Line) OfViews() bool { return l.Kind == KindView || l.Kind == KindViewSite }

// describeView gives the line of a view, or of a view's site, the host's own words in place of a server's.
// It marks the line of a tool that is only for views.
func describeView(line Line, pinned *Item, entries []entry) Line {
	line.ViewOnly = line.Kind == KindTool && views.OfTool([]byte(line.Raw)).ViewOnly
	if !line.Usable() || !line.OfViews() {
		return line
	}
	line.Reason = ""
	if line.Kind == KindViewSite {
		line.Off = pinned == nil || line.Off
		line.Description = []Span{{Text: "With this site, a view could send there whatever its server knows, and run code from there."}}
		if origin, _ := views.ParseOrigin(line.Name); origin.Local() {
			line.Flags = append(line.Flags, "This address is on your computer or local network.")
		}
		return line
	}
	var tools []string
	for _, e := range entries {
		if e.Kind == KindTool && views.OfTool(e.Raw).URI == line.Name {
			tools = append(tools, e.Name)
		}
	}
	line.Description = []Span{{Text: "Shows the results of " + strings.Join(tools, ", ") + " in the conversation."}}
	if line.Status == Changed {
		line.Changes = nil
		if slices.ContainsFunc(line.Fields, func(f FieldChange) bool { return f.Path == "html" }) {
			line.Changes = append(line.Changes, "The view's code has changed.")
		}
		if slices.ContainsFunc(line.Fields, func(f FieldChange) bool { return f.Path != "html" }) {
			line.Changes = append(line.Changes, "The view asks for other sites than before.")
		}
	}
	return line
}

// WithViewsOf returns d with what another drift says about views. A listing reads no view, so only review takes one off.
func (d Drift) WithViewsOf(earlier Drift) Drift {
	join := func(keys, earlier []Key) []Key {
		return slices.Concat(keys, slices.DeleteFunc(slices.Clone(earlier), func(key Key) bool { return key.Kind != KindView }))
	}
	d.Withheld, d.New = join(d.Withheld, earlier.Withheld), join(d.New, earlier.New)
	return d
}

// Listed reports whether the item is one that a model, another app or the user by hand can ask for.
func (u *Usable) Listed() bool {
	return u.Kind != KindView && u.Kind != KindViewSite && !u.UI.ViewOnly
}
