// Package cli is the command line: the front door for terminals and scripts.
//
// Results go to standard output; progress, questions and errors to standard
// error. All of it passes through a printer, which lets no text act on a terminal.
package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"os"
	"os/signal"
	"strings"
	"syscall"
	"unicode"

	"github.com/spf13/cobra"

	"assent/app"
	"assent/app/opener"
	"assent/mcphost/inbox"
	"assent/policy/problem"
	"assent/store"
)

// The exit statuses.
const (
	exitDone = iota
	exitFailed
	exitUsage
)

// cli is one run of the program.
type cli struct {
	out, err *printer
	in       *input
	// onEvent hears the service, where a command sets it before opening one.
	onEvent func(app.Event)

	workspace string
	json      bool
	// unattended says that the command must ask nothing.
	unattended bool
}

// Main runs the command that args, without the program's name, describe, and returns its exit status.
func Main(args []string) int {
	c := &cli{out: &printer{w: os.Stdout}, err: &printer{w: os.Stderr}, in: &input{file: os.Stdin}}
	c.onEvent = c.printNotice
	slog.SetLogLoggerLevel(slog.LevelError) // What background work warns of, closing the profile reports.
	root := c.root()
	root.SetArgs(append([]string{}, args...)) // Given nil, cobra would read os.Args.
	cmd, err := root.ExecuteC()
	if err == nil {
		return exitDone
	}
	c.err.prose("assent: " + err.Error() + "\n")
	if _, ran := errors.AsType[failure](err); ran {
		return exitFailed
	}
	c.err.line("Run \"%s --help\" for usage.", cmd.CommandPath())
	return exitUsage
}

func (c *cli) root() *cobra.Command {
	root := &cobra.Command{
		Use:   "assent",
		Short: "An assistant that uses MCP servers for you, and never does what you did not agree to",
		Long: `Assent uses MCP servers for you, and never does what you did not agree to.

With no command it opens the window. Commands share the window's settings and
history, and can run while it is open. ASSENT_DATA names another data folder.`,
		Example: `  assent models add local --api chat --url http://localhost:11434/v1 --model qwen3
  assent roots add ~/Documents
  assent run "Summarise my notes into SUMMARY.md"`,
		Version:       app.Version,
		SilenceErrors: true,
		SilenceUsage:  true,
		RunE:          c.action(func([]string) error { return openWindow() }),
	}
	root.PersistentFlags().StringVar(&c.workspace, "workspace", "", "use the workspace with this `NAME`, not the default one")
	for _, g := range []struct {
		title    string
		commands []*cobra.Command
	}{
		{"Do things:", []*cobra.Command{
			c.run(), c.call(), c.inbox(), c.serveCommand(), c.undo(), c.save(), c.tools(), c.resources(), c.prompts(), c.conversations(),
		}},
		{"Set up:", []*cobra.Command{
			c.models(), c.budget(), c.roots(), c.servers(), c.apps(), c.workspaces(), c.rules(), c.schedules(), c.skills(), c.notes(),
		}},
		{"Look back and look after:", []*cobra.Command{c.audit(), c.tasks(), c.stats(), c.doctor(), c.backup(), c.restore()}},
	} {
		root.AddGroup(&cobra.Group{ID: g.title, Title: g.title})
		for _, cmd := range g.commands {
			cmd.GroupID = g.title
			root.AddCommand(cmd)
		}
	}
	root.AddCommand(command("version", "Print the version", c.action(func([]string) error {
		c.out.line("assent version %s", app.Version)
		return nil
	})))
	return root
}

// failure wraps the error of a command whose arguments were valid. Any other error is reported as a usage error.
type failure struct{ error }

// misuse is wrong usage that only the command itself can see.
type misuse struct{ error }

func misused(format string, args ...any) error { return misuse{fmt.Errorf(format, args...)} }

type runner = func(*cobra.Command, []string) error

func (c *cli) action(do func(args []string) error) runner {
	return func(_ *cobra.Command, args []string) error {
		err := do(args)
		if err == nil {
			err = c.out.failure()
		}
		if _, wrong := errors.AsType[misuse](err); wrong || err == nil {
			return err
		}
		return failure{err}
	}
}

// invocation is what a command that uses the service works with.
type invocation struct {
	*app.Workspace
	// ctx ends on a signal, or when nobody reads the output any more.
	ctx  context.Context
	args []string
}

// withService makes a command's action from a function that needs the service.
func (c *cli) withService(do func(invocation) error) runner {
	return c.action(func(args []string) error { return c.serve(args, do) })
}

func (c *cli) serve(args []string, do func(invocation) error) error {
	ctx, stop := interruptible()
	defer stop()
	// A closed pipe must end the work in good order, not kill the process.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	c.out.onFailure = stop

	dir, err := store.DefaultDir()
	if err != nil {
		return err
	}
	service, err := app.Open(app.Options{Dir: dir, OnEvent: c.onEvent, OpenURL: c.openURL, Notify: c.announce, Unattended: c.unattended})
	if err != nil {
		return err
	}
	workspace, err := service.Named(c.workspace)
	if err == nil {
		err = do(invocation{workspace, ctx, args})
	}
	if errors.Is(err, context.Canceled) {
		err = errStopped
	}
	return closeProfile(err, service)
}

// closeProfile closes the profile. If a failing disk broke both the command and the closing, the error is reported once.
func closeProfile(err error, profile io.Closer) error {
	last := profile.Close()
	if last == nil || errors.Is(err, store.ErrStorage) && errors.Is(last, store.ErrStorage) {
		return err
	}
	return errors.Join(err, last)
}

var errStopped = errors.New("Stopped.")

// interruptible returns a context that the first signal cancels. A second signal ends the process. Closing the terminal does
// not count as a request to stop, so open questions stay in the inbox.
func interruptible() (context.Context, context.CancelFunc) {
	signals := make(chan os.Signal, 1)
	if signal.Notify(signals, os.Interrupt, syscall.SIGTERM); !signal.Ignored(syscall.SIGHUP) {
		signal.Notify(signals, syscall.SIGHUP)
	}
	ctx, cancel := context.WithCancelCause(context.Background())
	go func() {
		defer signal.Stop(signals)
		select {
		case received := <-signals:
			if received == syscall.SIGHUP {
				cancel(inbox.ErrClosing)
			}
			cancel(nil)
		case <-ctx.Done():
		}
	}()
	return ctx, func() { cancel(nil) }
}

// withStore makes a command's action from a function that needs only the stored profile. It
// starts nothing, and can be killed at any moment.
func (c *cli) withStore(do func(s *store.Store, workspace string, args []string) error) runner {
	return c.action(func(args []string) error {
		dir, err := store.DefaultDir()
		if err != nil {
			return err
		}
		s, err := store.Open(dir)
		if err != nil {
			return err
		}
		workspace := store.Workspace{ID: store.DefaultWorkspace}
		if c.workspace != "" {
			workspace, err = s.Workspace(c.workspace)
		}
		if err == nil {
			err = do(s, workspace.ID, args)
		}
		return closeProfile(err, s)
	})
}

// openURL shows the address too, since a command may have no browser within reach.
func (c *cli) openURL(address string) error {
	c.err.line("Open this address in your browser: %s", address)
	if c.in.interactive() && opener.Open(address) == nil {
		c.err.line("Assent has asked your browser to open it.")
	}
	return nil
}

// confirm prints a sentence for a change that worked.
func (c *cli) confirm(err error, format string, args ...any) error {
	if err == nil {
		c.out.line(format, args...)
	}
	return err
}

// suggest returns a command line that can be pasted into a shell, for the workspace in use.
func (c *cli) suggest(words ...string) string {
	if c.workspace != "" {
		words = append([]string{"--workspace", c.workspace}, words...)
	}
	line := "assent"
	for _, word := range words {
		if strings.ContainsFunc(word, func(r rune) bool {
			return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("-_./", r)
		}) {
			word = "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
		}
		line += " " + word
	}
	return line
}

func noSuch(what, name, listing string) error {
	return problem.New(fmt.Sprintf("\"assent %s\" lists them.", listing), "There is no %s %q.", what, name)
}
