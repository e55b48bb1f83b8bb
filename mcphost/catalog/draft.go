package catalog

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"assent/mcphost/sites"
	"assent/policy"
	"assent/policy/suggest"
	"assent/store"
)

// Draft is a review together with the pin that accepting it would make. Accepting never asks
// the server again, so what is pinned is what was shown.
type Draft struct {
	Review Review
	pin    Pin
}

// Subject is the server under review.
type Subject struct {
	// Entry has the reach that the user agreed to.
	Entry store.Entry
	// Gaps, Program and Contacts are as in [Pin].
	Gaps, Program []string
	Contacts      []Contact
	// HeldToSites says that the sandbox holds the server to its sites. Tried are those that it tried while starting.
	HeldToSites bool
	Tried       []sites.Site
	// Pin is nil before the first review.
	Pin *Pin
	// Neighbours maps the tool names of the workspace's other servers to a server's name.
	Neighbours map[string]string

	server    suggest.ServerTraits
	documents bool
}

// RootsUndecided reports whether a server that asks for roots would be offered them.
func (s Subject) RootsUndecided() bool {
	return s.Pin == nil && !s.Entry.Reach.HasFolders()
}

// Compare returns a draft that sets what a server advertises beside its pin.
func Compare(s Subject, o *Advertised) *Draft {
	d := &Draft{
		Review: Review{Protocol: o.Protocol, Version: o.Version, Tools: []Line{}, Others: []Line{}},
		pin: Pin{
			Launch: LaunchOf(s.Entry), Gaps: s.Gaps, Program: s.Program, Protocol: o.Protocol, Transport: o.Transport,
			Capabilities: o.capabilities(), Instructions: o.Instructions, Contacts: s.Contacts,
		},
	}
	earlier := cmp.Or(s.Pin, &Pin{Instructions: o.Instructions})
	if s.Pin != nil {
		d.Review.Changes = s.Pin.changes(o)
	}
	pinned := map[Key]*Item{}
	for i := range earlier.Items {
		pinned[earlier.Items[i].Key] = &earlier.Items[i]
	}
	var entries []entry
	for _, kind := range kinds {
		entries = append(entries, read(kind, o.list(kind), nil)...)
	}
	entries = append(entries, o.viewEntries()...)
	foreign := s.foreignNames(entries)
	s.server = suggest.ServerTraitsOf(toolsOf(entries), s.Entry.URL == "")
	s.documents = s.editsDocuments(entries)
	d.Review.Instructions = diffWords(earlier.Instructions, o.Instructions)
	d.Review.Flags = suggest.Flags(o.Instructions, foreign)

	seen := map[Key]bool{}
	covered := []string{
		d.pin.Launch.String(), fmt.Sprintf("%q %q %q %q %q", s.Gaps, s.Program, o.Protocol, d.pin.Capabilities, o.Instructions),
	}
	for _, e := range entries {
		covered = append(covered, string(e.Kind)+e.Fingerprint)
		if !seen[e.Key] {
			seen[e.Key] = true
			d.add(describeView(s.line(&e, pinned[e.Key], foreign), pinned[e.Key], entries), e)
		}
	}
	for _, item := range earlier.Items {
		if !seen[item.Key] {
			d.add(Line{Kind: item.Kind, Name: item.Name, Status: Removed, Choice: item.Choice}, entry{})
		}
	}
	if o.AsksRoots && s.RootsUndecided() {
		d.Review.Others = append(d.Review.Others, rootsLine(s))
		d.pin.Launch.Reach.AllRoots = true
		covered = append(covered, string(KindRoots))
	}
	covered = append(covered, d.suggestSites(s)...)
	slices.Sort(covered)
	d.Review.Fingerprint = hash([]byte(strings.Join(covered, "\n")))
	return d
}

func toolsOf(entries []entry) (tools []suggest.Tool) {
	for _, e := range entries {
		if e.Kind == KindTool {
			tools = append(tools, e.def.tool(suggest.ServerTraits{}))
		}
	}
	return tools
}

func (d Definition) tool(server suggest.ServerTraits) suggest.Tool {
	return suggest.Tool{
		Name: d.Name, Title: d.Title, Description: d.Description, Schema: d.InputSchema, Annotations: d.Annotations, ServerTraits: server,
	}
}

func rootsLine(s Subject) Line {
	e := s.Entry
	line := Line{Kind: KindRoots, Name: "Your folders", Status: New}
	text := "The server asks where your folders are. Accepting tells it their paths, and nothing of what is in them."
	if e.URL == "" {
		text = "The server asks for your folders. Accepting gives it every folder of this workspace."
		if s.HeldToSites && !e.Reach.AnySite {
			text += " It then asks before it connects to a new site."
		} else if !e.Reach.NoNetwork {
			line.Flags = []string{"With both folders and the network, it could send your files elsewhere."}
		}
	}
	line.Description = []Span{{Text: text}}
	return line
}

func (d *Draft) add(line Line, e entry) {
	if line.Kind == KindTool {
		d.Review.Tools = append(d.Review.Tools, line)
	} else {
		d.Review.Others = append(d.Review.Others, line)
	}
	if line.Usable() {
		e.Choice, e.Suggested, e.Reason = line.Choice, line.Suggested, line.Reason
		d.pin.Items = append(d.pin.Items, e.Item)
	}
}

// foreignNames are the tool names that only other servers have.
func (s Subject) foreignNames(own []entry) []string {
	names := maps.Clone(s.Neighbours)
	for _, e := range own {
		delete(names, e.Name)
	}
	return slices.Sorted(maps.Keys(names))
}

func (s Subject) line(e *entry, pinned *Item, foreign []string) Line {
	line := Line{Kind: e.Kind, Name: e.Name, Title: e.def.Title, Description: diffWords(e.def.Description, e.def.Description)}
	if e.invalid != nil {
		line.Status, line.Reason = Invalid, e.invalid.Error()
		return line
	}
	line.Raw, line.Parameters = string(e.Raw), parameters(e.def)
	line.Flags = append(suggest.Flags(allText(e.Raw), foreign), e.warnings...)
	if other, ok := s.Neighbours[e.Name]; ok && e.Kind == KindTool {
		line.Flags = append(line.Flags, fmt.Sprintf("The server %s has a tool of the same name. The two are kept apart.", other))
	}
	if pinned != nil && pinned.Fingerprint == e.Fingerprint {
		line.Status, line.Choice, line.Suggested, line.Reason = Accepted, pinned.Choice, pinned.Suggested, pinned.Reason
		return line
	}
	line.Traits, line.Reason = s.suggest(e)
	line.Suggested = line.Class
	if pinned == nil {
		line.Status = New
		line.Off = e.Kind == KindTool && (slices.Contains(s.Entry.OffTools, e.Name) ||
			(len(s.Entry.OnlyTools) > 0 && !slices.Contains(s.Entry.OnlyTools, e.Name)))
		return line
	}
	before := pinned.Definition()
	earlier, _ := s.suggest(&entry{Item: *pinned, def: before})
	line.Status, line.Choice = Changed, carryStricterChoices(pinned.Choice, earlier, line.Traits, line.Parameters)
	line.Description = diffWords(before.Description, e.def.Description)
	line.Fields = diffFields(pinned.Raw, e.Raw)
	line.Changes = append(summarise(e.Name, before, e.def, line.Fields), lapsedChoices(e.Name, pinned.Choice, line.Choice)...)
	return line
}

func (s Subject) suggest(e *entry) (policy.Traits, string) {
	switch e.Kind {
	case KindTool:
		traits, reason := suggest.Suggest(e.def.tool(s.server))
		traits.FileWrite = traits.FileWrite || s.documents && writesAPath(traits)
		return traits, reason
	case KindPrompt:
		return policy.Traits{Class: policy.ReadOnly}, "A prompt is text that you fetch yourself."
	}
	return policy.Traits{Class: policy.ReadOnly}, "Resources are read only when you ask for them."
}
