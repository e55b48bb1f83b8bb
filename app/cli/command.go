package cli

import (
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"assent/app"
)

// command makes a command whose arguments are the words of use: NAME is needed, and [NAME] is not.
func command(use, short string, run runner) *cobra.Command {
	names := strings.Fields(use)[1:]
	return &cobra.Command{Use: use, Short: short, RunE: run, Args: func(cmd *cobra.Command, args []string) error {
		switch {
		case len(args) > len(names):
			return fmt.Errorf("unexpected argument %q; put quotes around text with spaces", args[len(names)])
		case len(args) < len(names) && !strings.HasPrefix(names[len(args)], "["):
			return fmt.Errorf("%s is missing", names[len(args)])
		}
		return checkValues(cmd, names, args)
	}}
}

// group makes a command that only holds others.
func group(name, short string, commands ...*cobra.Command) *cobra.Command {
	g := &cobra.Command{Use: name, Short: short, Args: cobra.NoArgs, RunE: func(*cobra.Command, []string) error {
		names := make([]string, len(commands))
		for i, cmd := range commands {
			names[i] = cmd.Name()
		}
		return fmt.Errorf("%s needs one of: %s", name, strings.Join(names, ", "))
	}}
	g.AddCommand(commands...)
	return g
}

// groupWithDefault makes a group that, given none of its commands, runs the first.
func (c *cli) groupWithDefault(name, short string, commands ...*cobra.Command) *cobra.Command {
	g := group(name, short, commands...)
	g.RunE = commands[0].RunE
	g.Args = cobra.MatchAll(g.Args, commands[0].Args)
	return c.withJSON(g)
}

// printNotice prints the service's notices, for the commands that do not show a whole turn.
func (c *cli) printNotice(e app.Event) {
	if e.Type == app.EventNotice {
		c.err.line("%s", e.Text)
	}
}

func (c *cli) withJSON(cmd *cobra.Command) *cobra.Command {
	cmd.Flags().BoolVar(&c.json, "json", false, "print JSON")
	return cmd
}

// withHelp adds more help, which may be empty, and examples to a command.
func withHelp(cmd *cobra.Command, more string, examples ...string) *cobra.Command {
	cmd.Long = strings.TrimSpace(cmd.Short + ".\n\n" + more)
	cmd.Example = "  assent " + strings.Join(examples, "\n  assent ")
	return cmd
}

// choice is a flag that takes one of a few words.
type choice[T ~string] struct {
	into    *T
	allowed []T
}

func (f choice[T]) String() string { return string(*f.into) }

func (f choice[T]) Type() string { return "WORD" }

func (f choice[T]) Set(word string) error {
	if !slices.Contains(f.allowed, T(word)) {
		return fmt.Errorf("choose one of %s", join(f.allowed))
	}
	*f.into = T(word)
	return nil
}

func join[T ~string](words []T) string {
	all := make([]string, len(words))
	for i, word := range words {
		all[i] = string(word)
	}
	return strings.Join(all, ", ")
}

// pairs is a flag that may be repeated, each time with a name, a separator and a value.
type pairs struct {
	into      *map[string]string
	separator string
}

func (f pairs) String() string { return "" }

func (f pairs) Type() string { return "PAIR" }

func (f pairs) Set(pair string) error {
	name, value, ok := strings.Cut(pair, f.separator)
	if name = strings.TrimSpace(name); !ok || name == "" {
		return fmt.Errorf("write a name, %q and a value", f.separator)
	}
	if f.separator == ":" {
		value = strings.TrimSpace(value) // As in HTTP.
	}
	if earlier, given := (*f.into)[name]; given && earlier != value {
		return fmt.Errorf("%s was already given another value", name)
	}
	if *f.into == nil {
		*f.into = map[string]string{}
	}
	(*f.into)[name] = value
	return nil
}
