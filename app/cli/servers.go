package cli

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"assent/app"
	"assent/policy/problem"
	"assent/store"
)

func (c *cli) servers() *cobra.Command {
	change := func(use, short, done string, do func(s invocation, name string) error) *cobra.Command {
		return command(use+" NAME", short, c.withService(func(s invocation) error { return c.confirm(do(s, s.args[0]), done, s.args[0]) }))
	}
	show := func(use, short string, get func(*app.Workspace, string) (string, error)) *cobra.Command {
		return command(use+" NAME", short, c.withService(func(s invocation) error {
			text, err := get(s.Workspace, s.args[0])
			c.out.prose(text)
			c.out.endLine()
			return err
		}))
	}
	return c.groupWithDefault("servers", "Add, review and manage MCP servers",
		c.withJSON(command("list", "List the servers and their states", c.withService(c.listServers))),
		c.searchServers(), c.registry(), c.addServer(), c.importServers(), c.findHosts(),
		c.editServer(), c.renameServer(), c.review(), c.serverSites(),
		change("remove", "Remove a server with its rules and secrets", "Removed the server %s.",
			func(s invocation, name string) error { return s.RemoveServer(name) }),
		change("on", "Switch a server on", "The server %s is on.", func(s invocation, name string) error { return s.SwitchServer(name, true) }),
		change("off", "Switch a server off, keeping its review", "The server %s is off.",
			func(s invocation, name string) error { return s.SwitchServer(name, false) }),
		change("restart", "Start a server afresh, to see that it works", "The server %s started.",
			func(s invocation, name string) error { return s.RestartServer(s.ctx, name) }),
		change("sign-in", "Sign in to a remote server, in your browser", "Signed in to %s.",
			func(s invocation, name string) error { return s.SignIn(s.ctx, name) }),
		command("sign-out NAME", "Forget a remote server's sign-in", c.withService(c.signOut)),
		show("log", "Print what a server has logged", (*app.Workspace).ServerLog),
		show("key", "Print the public key with which a server can check approval receipts", (*app.Workspace).ReceiptKey))
}

// serverRow is a server as "servers list --json" prints it.
type serverRow struct {
	Name           string           `json:"name"`
	State          app.ServerState  `json:"state"`
	Command        string           `json:"command"`
	Args           []string         `json:"args"`
	URL            string           `json:"url"`
	Tools          int              `json:"tools"`
	Withheld       int              `json:"withheld"`
	BuiltIn        bool             `json:"builtIn,omitzero"`
	Unconfined     bool             `json:"unconfined,omitzero"`
	SignedIn       bool             `json:"signedIn,omitzero"`
	Problem        *problem.Problem `json:"problem,omitzero"`
	MissingFolders []string         `json:"missingFolders,omitempty"`
}

func (c *cli) listServers(in invocation) error {
	o, err := in.Overview()
	if err != nil {
		return err
	}
	rows := make([]serverRow, len(o.Servers))
	for i, s := range o.Servers {
		rows[i] = serverRow{
			s.Name, s.State, s.Entry.Command, s.Entry.Args, s.Entry.URL, s.Tools, s.Withheld,
			s.BuiltIn, s.Unconfined, signedIn(in, s), s.Problem, s.MissingFolders,
		}
	}
	err = list(c, rows, "", "NAME,STATE,TOOLS,COMMAND OR URL", func(r serverRow) []string {
		return []string{
			r.Name, string(r.State) + textIf(r.Unconfined, ", unconfined") + textIf(r.SignedIn, ", signed in"),
			strconv.Itoa(r.Tools) + textIf(r.Withheld > 0, fmt.Sprintf(" (%d to review)", r.Withheld)),
			cmp.Or(textIf(r.BuiltIn, "(built in)"), r.URL, brief(r.Command+" "+strings.Join(r.Args, " "))),
		}
	})
	for _, r := range rows {
		if r.Problem != nil && !c.json {
			c.out.line("%s%s", textIf(!strings.HasPrefix(r.Problem.Cause, r.Name+" "), r.Name+": "), r.Problem)
		}
		if len(r.MissingFolders) > 0 && !c.json {
			c.out.line("%s: %s does not exist.", r.Name, strings.Join(r.MissingFolders, " does not exist. "))
		}
	}
	return err
}

func findServer(s invocation, name string) (app.ServerRow, error) {
	o, err := s.Overview()
	if err != nil {
		return app.ServerRow{}, err
	}
	for _, server := range o.Servers {
		if server.Name == name {
			return server, nil
		}
	}
	return app.ServerRow{}, noSuch("server", name, "servers list")
}

// reachFlags are the flags that say what a local server is given.
func reachFlags(flags *pflag.FlagSet, reach *store.Reach) {
	flags.BoolVar(&reach.AllRoots, "folders", false, "give it the workspace's folders")
	flags.BoolVar(&reach.NoNetwork, "no-network", false, "keep it off the network")
	flags.Var(siteList{&reach.Sites}, "site", "let it connect to `HOST[:PORT]` (repeatable)")
	flags.BoolVar(&reach.AnySite, "any-site", false, "let it connect to any public site without asking, even with folders")
	flags.BoolVar(&reach.NoSandbox, "no-sandbox", false, "run it unconfined: it can reach anything that you can")
}

func namesSites(reach store.Reach) bool { return len(reach.Sites) > 0 || reach.AnySite }

// namesFileHere reports whether an argument is plainly a relative path, and not a word that a file happens to share.
func namesFileHere(arg string) bool {
	info, err := os.Stat(arg)
	first, _, nested := strings.Cut(filepath.ToSlash(arg), "/")
	return !filepath.IsAbs(arg) &&
		(first == "." || first == ".." || err == nil && (nested || info.Mode().IsRegular() && filepath.Ext(arg) != ""))
}

func (c *cli) addServer() *cobra.Command {
	var entry store.Entry
	var remoteOnly []string
	var from string
	var answers map[string]string
	use := "add NAME {--from ID | --url URL | -- COMMAND [ARG...]}"
	cmd := command(use, "Add a server, without starting it", c.withService(func(s invocation) error {
		if from != "" {
			return c.addListed(s, from, answers, entry.Reach)
		}
		if len(s.args) > 1 {
			entry.Command, entry.Args = s.args[1], s.args[2:]
		}
		if err := anchorPaths(&entry); err != nil {
			return err
		}
		return c.confirm(s.AddServer(s.args[0], entry), "Added the server %s. Next: %s", s.args[0], c.suggest("servers", "review", s.args[0]))
	}))
	cmd.Args = func(cmd *cobra.Command, args []string) error {
		remote := cmd.Flags().Changed("url")
		if err := checkValues(cmd, nil, nil); err != nil {
			return err
		}
		switch dash := cmd.ArgsLenAtDash(); {
		case len(args) == 0 || dash == 0:
			return misused("NAME is missing")
		case entry.Reach.NoNetwork && namesSites(entry.Reach) && !remote:
			return misused("--site and --any-site do not go with --no-network")
		case cmd.Flags().Changed("from") && len(args) == 1 && !remote:
			return cmp.Or(checkValues(cmd, []string{"NAME"}, args), onlyWith(cmd, "--url", remoteOnly...),
				onlyWith(cmd, "a command", "env", "dir", "timeout"))
		case cmd.Flags().Changed("from"):
			return misused("--from goes with neither --url nor a command")
		case len(answers) > 0:
			return misused("--set goes with --from")
		case remote == (len(args) > 1), len(args) > 1 && dash != 1:
			return misused("after NAME, give either --url, or -- and a command")
		case remote:
			return cmp.Or(checkValues(cmd, []string{"NAME"}, args),
				onlyWith(cmd, "a command", "env", "dir", "folders", "no-network", "no-sandbox", "site", "any-site"))
		}
		return cmp.Or(checkValues(cmd, []string{"NAME", "COMMAND"}, args), onlyWith(cmd, "--url", remoteOnly...))
	}
	flags := cmd.Flags()
	reachFlags(flags, &entry.Reach)
	flags.StringVar(&from, "from", "", "add the entry with this `ID`, as \"servers search\" prints it")
	flags.Var(pairs{&answers, "="}, "set", "give a setting that the entry asks for, as `KEY=VALUE` (repeatable)")
	remoteOnly = entryFlags(flags, &entry)
	return withHelp(cmd, "Keys among the variables and headers move to the secret store. "+
		"A value of\n${env:NAME} is read from your environment each time that the server starts.",
		"servers add excel --from excel",
		"servers add files --folders -- npx -y @modelcontextprotocol/server-filesystem ~/Documents",
		"servers add tracker --url https://example.com/mcp --header 'Authorization: Bearer ${env:TOKEN}'")
}
