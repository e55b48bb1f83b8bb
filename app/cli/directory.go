package cli

import (
	"cmp"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"assent/mcphost/directory"
	"assent/mcphost/importer"
	"assent/store"
)

func (c *cli) searchServers() *cobra.Command {
	var inRegistry bool
	cmd := command("search [WORDS]", "Find a server by what you want to do", c.withService(func(s invocation) error {
		words := strings.Join(s.args, " ")
		found := directory.Found{Entries: s.SearchDirectory(words)}
		if inRegistry {
			own := found.Entries
			var err error
			if found, err = s.SearchRegistry(s.ctx, words); err != nil {
				return err
			}
			found.Entries = append(own, found.Entries...)
		}
		if found.Unreadable > 0 {
			c.err.line("Entries that could not be read, and were left out: %d.", found.Unreadable)
		}
		if found.More {
			c.err.line("The registry has more. Use a narrower word.")
		}
		if c.json {
			return c.out.json(found.Entries)
		}
		for _, entry := range found.Entries {
			c.showEntry(entry)
		}
		if len(found.Entries) == 0 {
			c.err.line("No server was found.")
		} else {
			c.err.line("To add one: %s", c.suggest("servers", "add", "NAME", "--from", "ID"))
		}
		if !inRegistry && words != "" {
			c.err.line("With --registry, the words also go to a public registry, whose entries nobody has vetted.")
		}
		return nil
	}))
	cmd.Args = func(cmd *cobra.Command, args []string) error {
		return checkValues(cmd, slices.Repeat([]string{"WORDS"}, len(args)), args)
	}
	cmd.Flags().BoolVar(&inRegistry, "registry", false, `also send the words to the registry that "servers registry" shows`)
	return withHelp(c.withJSON(cmd), "It searches a short list that comes with Assent, offline. With no words it prints\nthe whole list.",
		"servers search calendar", "servers search weather --registry")
}

func (c *cli) showEntry(e directory.Entry) {
	c.out.line("%s%s: %s", e.ID, textIf(e.Unvetted, " (unvetted)"), e.Title)
	fact := func(label, value string) {
		if value != "" {
			c.out.line("  %-10s %s", label+":", strings.Join(strings.Fields(value), " "))
		}
	}
	fact("Does", e.Description)
	fact("Publisher", e.Publisher+textIf(e.Website != "", ", "+e.Website))
	if e.Candidate == nil {
		c.out.line("  %s", e.Unusable)
		return
	}
	fact("Runs", cmp.Or(textIf(e.Package == "", "at "+e.Candidate.Entry.URL), e.Package+" "+e.Version))
	fact("Needs", strings.Join(e.Needs, ", "))
	var keys []string
	for _, input := range e.Candidate.Inputs {
		keys = append(keys, input.Key+textIf(!input.Required, " (optional)"))
	}
	fact("Settings", strings.Join(keys, ", "))
}

func (c *cli) registry() *cobra.Command {
	var reset bool
	cmd := command("registry [URL]", "Print the address of the registry of servers, or change it", c.withService(func(s invocation) error {
		if len(s.args) > 0 && reset {
			return misused("give either a URL or --reset")
		}
		if len(s.args) > 0 || reset {
			if err := s.SetRegistry(strings.Join(s.args, "")); err != nil {
				return err
			}
		}
		address, err := s.Registry()
		if err == nil {
			c.out.line("%s", address)
		}
		return err
	}))
	cmd.Flags().BoolVar(&reset, "reset", false, "go back to the usual registry")
	return cmd
}

// addListed adds a directory's entry under a name. The flags' reach is added to the entry's own.
func (c *cli) addListed(s invocation, id string, answers map[string]string, reach store.Reach) error {
	entry, err := s.DirectoryEntry(s.ctx, id)
	if err != nil {
		return err
	}
	candidate := *entry.Candidate
	candidate.Name = s.args[0]
	own := candidate.Entry.Reach
	reach.AllRoots = reach.AllRoots || own.AllRoots
	if reach.NoNetwork = reach.NoNetwork || own.NoNetwork && !namesSites(reach); !reach.NoNetwork {
		reach.Sites = append(reach.Sites, own.Sites...)
	}
	candidate.Entry.Reach = reach
	chosen, err := c.choose(s.ctx, []importer.Candidate{candidate}, importOptions{answers: answers})
	if err == nil {
		err = s.Import(chosen)
	}
	if err != nil {
		return err
	}
	c.out.line("Added the server %s, from %s.%s", candidate.Name, entry.Publisher, textIf(entry.Unvetted, " Nobody has vetted it."))
	c.out.lines("  ", candidate.Notes)
	c.out.line("Next: %s", c.suggest("servers", "review", candidate.Name))
	return nil
}
