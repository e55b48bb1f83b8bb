package cli

import (
	"context"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/spf13/cobra"

	"assent/app"
	"assent/mcphost/importer"
)

// importOptions is what "servers import" was asked for.
type importOptions struct {
	only    []string
	answers map[string]string
	native  bool
}

func (c *cli) importServers() *cobra.Command {
	var how importOptions
	cmd := command("import FILE", "Add the servers in another app's configuration file, or in a .mcpb bundle",
		c.withService(func(s invocation) error {
			path, err := filepath.Abs(s.args[0])
			if err != nil {
				return err
			}
			preview, err := s.ReadImport(path)
			if err != nil {
				return err
			}
			c.err.lines("", preview.Notes)
			chosen, err := c.choose(s.ctx, preview.Candidates, how)
			if err != nil {
				return err
			}
			if err := s.Import(chosen); err != nil {
				return err
			}
			for _, server := range chosen {
				c.out.line("Added the server %s%s.", server.Candidate.Name, textIf(server.Candidate.Off, ", switched off"))
				c.out.lines("  ", server.Candidate.Notes)
			}
			c.out.line("Nothing was started. Next, for each: %s", c.suggest("servers", "review", "NAME"))
			return nil
		}))
	cmd.Flags().StringArrayVar(&how.only, "only", nil, "add just the server with this `NAME` (repeatable)")
	cmd.Flags().Var(pairs{&how.answers, "="}, "set", "give a setting that a server asks for, as `KEY=VALUE` (repeatable)")
	cmd.Flags().BoolVar(&how.native, "native", false, "connect straight to the URL where an entry only bridges to one")
	return withHelp(cmd, `It adds all of them or none, starts nothing, and leaves the file as it is.
"assent servers find" lists such files on this computer.`,
		"servers import ~/.cursor/mcp.json", "servers import weather.mcpb --set units=metric")
}

func (c *cli) findHosts() *cobra.Command {
	return c.withJSON(command("find", "List other apps' configuration files that can be imported", c.withService(func(s invocation) error {
		return list(c, s.FindHosts(), "No other app's configuration was found.",
			"APP,FILE", func(f importer.Found) []string { return []string{f.Host, f.Path} })
	})))
}

func (c *cli) choose(ctx context.Context, candidates []importer.Candidate, how importOptions) (chosen []app.Imported, err error) {
	for _, name := range how.only {
		if !slices.ContainsFunc(candidates, func(candidate importer.Candidate) bool { return candidate.Name == name }) {
			return nil, misused("the file has no server %q", name)
		}
	}
	unasked := maps.Clone(how.answers)
	for _, candidate := range candidates {
		if len(how.only) > 0 && !slices.Contains(how.only, candidate.Name) {
			continue
		}
		answers := map[string]string{}
		maps.Copy(answers, how.answers)
		for _, in := range candidate.Inputs {
			delete(unasked, in.Key)
			if _, given := answers[in.Key]; !given && in.Required && in.Default == "" && c.in.interactive() {
				if answers[in.Key], err = c.askInput(ctx, candidate.Name, in); err != nil {
					return nil, err
				}
			}
		}
		for _, in := range candidate.Inputs {
			// The server will be started from other folders than this one.
			if answer := answers[in.Key]; slices.Contains([]string{"folder", "file", "path"}, in.Kind) && existsHere(answer) {
				if answers[in.Key], err = filepath.Abs(answer); err != nil {
					return nil, err
				}
			}
		}
		chosen = append(chosen, app.Imported{Candidate: candidate, Answers: answers, UseNative: how.native && candidate.Native != nil})
	}
	if len(unasked) > 0 {
		return nil, misused("no server asks for the setting %s", join(slices.Sorted(maps.Keys(unasked))))
	}
	return chosen, nil
}

func (c *cli) askInput(ctx context.Context, server string, in importer.Input) (string, error) {
	c.err.quote("", in.Help)
	if in.Secret {
		return c.secret(server + ": " + in.Label)
	}
	answer, ok := c.ask(ctx, server+": "+in.Label+":")
	if !ok {
		return "", errStopped
	}
	return answer, nil
}

func existsHere(path string) bool {
	_, err := os.Stat(path)
	return err == nil && !filepath.IsAbs(path)
}
