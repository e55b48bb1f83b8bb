package cli

import (
	"cmp"
	"maps"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"assent/policy/problem"
	"assent/store"
)

func (c *cli) renameServer() *cobra.Command {
	return command("rename NAME NEW", "Rename a server, keeping its review, rules and secrets", c.withService(func(s invocation) error {
		return c.confirm(s.RenameServer(s.args[0], s.args[1]), "Renamed the server %s to %s.", s.args[0], s.args[1])
	}))
}

// anchorPaths spells out the paths of a command that are relative to this folder, since the server will be started from others.
func anchorPaths(entry *store.Entry) (err error) {
	if _, missing := os.Stat(entry.Command); missing == nil && filepath.Base(entry.Command) != entry.Command {
		entry.Command, err = filepath.Abs(entry.Command)
	}
	for i, arg := range entry.Args {
		if err == nil && entry.Dir == "" && namesFileHere(arg) {
			entry.Args[i], err = filepath.Abs(arg)
		}
	}
	if err == nil && entry.Dir != "" {
		entry.Dir, err = filepath.Abs(entry.Dir)
	}
	return err
}

// editOptions is what "servers edit" was asked for.
type editOptions struct {
	// given holds the values of the flags that were given.
	given      store.Entry
	unset      []string
	flags      *pflag.FlagSet
	remoteOnly []string
}

func (c *cli) editServer() *cobra.Command {
	var how editOptions
	var cmd *cobra.Command
	cmd = command("edit NAME", "Change a server's settings, keeping the rest", c.withService(func(s invocation) error {
		name := s.args[0]
		was, err := findServer(s, name)
		if err != nil {
			return err
		}
		if remote := was.Entry.URL != ""; remote && len(s.args) > 1 {
			return misused("%s is at an address, and has no command", name)
		} else if remote {
			err = onlyWith(cmd, "a server that runs on this computer", "env", "dir")
		} else {
			err = onlyWith(cmd, "a server at an address", how.remoteOnly...)
		}
		if err != nil {
			return misused("%v", err)
		}
		entry, err := how.apply(was.Entry, s.args[1:])
		if err == nil {
			err = s.UpdateServer(name, entry)
		}
		if err != nil {
			return err
		}
		c.out.line("Changed the server %s.", name)
		now, err := findServer(s, name)
		if err == nil && !now.Reviewed {
			c.out.line("Next: %s", c.suggest("servers", "review", name))
		}
		return err
	}))
	cmd.Args = func(cmd *cobra.Command, args []string) error {
		changes := len(args) > 1
		cmd.LocalFlags().VisitAll(func(flag *pflag.Flag) { changes = changes || flag.Changed })
		switch dash := cmd.ArgsLenAtDash(); {
		case len(args) == 0 || dash == 0:
			return misused("NAME is missing")
		case len(args) > 1 && dash != 1:
			return misused("put -- before the command")
		}
		err := checkValues(cmd, []string{"NAME", "COMMAND"}, args)
		if err == nil && !changes {
			return misused("give a flag, or -- and a command")
		}
		return err
	}
	how.flags = cmd.Flags()
	how.remoteOnly = append(entryFlags(how.flags, &how.given), "url")
	how.flags.StringArrayVar(&how.unset, "unset", nil, "remove the variable or header with this `NAME` (repeatable)")
	return withHelp(cmd, "A new command goes after --. "+
		"A changed command or address suspends the server\nuntil you review it. What it can reach is changed in review.",
		"servers edit tracker --env API_KEY=... --unset DEBUG", "servers edit notes -- npx -y @acme/notes@2.0.0")
}

// entryFlags are the flags that adding and editing share. It returns those that only a remote server can use.
func entryFlags(flags *pflag.FlagSet, entry *store.Entry) []string {
	flags.Var(pairs{&entry.Env, "="}, "env", "set a variable for it, as `K=V` (repeatable)")
	flags.StringVar(&entry.Dir, "dir", "", "start it in this `FOLDER`")
	flags.StringVar(&entry.URL, "url", "", "the `URL` of a remote server")
	flags.Var(pairs{&entry.Headers, ":"}, "header", "send a header, as `'K: V'` (repeatable)")
	flags.IntVar(&entry.IdleSeconds, "timeout", 0, "give up on a call after `SECONDS` without progress (default 60)")
	return append(signInFlags(flags, &entry.OAuth), "header")
}

// apply lays the flags that were given, and any command, over an entry.
func (how editOptions) apply(entry store.Entry, words []string) (store.Entry, error) {
	given := how.given
	if len(words) > 0 {
		given.Command, given.Args = words[0], words[1:]
	}
	if err := anchorPaths(&given); err != nil {
		return entry, err
	}
	if len(words) > 0 {
		entry.Command, entry.Args = given.Command, given.Args
	}
	table, changes := &entry.Env, given.Env
	if entry.URL != "" {
		table, changes = &entry.Headers, given.Headers
	}
	*table = maps.Collect(maps.All(*table))
	for _, name := range how.unset {
		if _, has := (*table)[name]; !has {
			return entry, problem.New("Check its spelling.", "The server has no variable or header named %q.", name)
		}
		delete(*table, name)
	}
	maps.Copy(*table, changes)
	for to, value := range map[*string]string{
		&entry.Dir: given.Dir, &entry.URL: given.URL, &entry.OAuth.ClientID: given.OAuth.ClientID, &entry.OAuth.Scopes: given.OAuth.Scopes,
		&entry.OAuth.ClientSecret: given.OAuth.ClientSecret, &entry.OAuth.RedirectURL: given.OAuth.RedirectURL,
		&entry.OAuth.PrivateKey: given.OAuth.PrivateKey,
	} {
		*to = cmp.Or(value, *to)
	}
	if how.flags.Changed("timeout") {
		entry.IdleSeconds = given.IdleSeconds
	}
	if how.flags.Changed("client-credentials") {
		entry.OAuth.ClientCredentials = given.OAuth.ClientCredentials
	}
	return entry, nil
}
