package cli

import (
	"os"
	"os/exec"
	"runtime"
	"sync"

	"github.com/spf13/cobra"

	"assent/app"
	"assent/app/desktop"
	"assent/mcphost/gateway"
	"assent/store"
)

const ballastBytes = 12 << 20

func (c *cli) serveCommand() *cobra.Command {
	var options gateway.Options
	var noWindow bool
	cmd := command("serve", "Offer the reviewed tools to another app, as an MCP server", c.action(func(args []string) error {
		if options.Wait < 0 || options.Idle < 0 {
			return misused("--wait and --idle cannot be negative")
		}
		// The SDK leaves some 100 kB of garbage for each call, so a heap this small would be collected every few calls.
		// The ballast is never touched, and only lets as much more garbage gather first.
		defer runtime.KeepAlive(make([]byte, ballastBytes))
		var summoning sync.Mutex
		c.onEvent = func(e app.Event) {
			if c.printNotice(e); e.Type == app.EventQuestion && !noWindow && summoning.TryLock() {
				defer summoning.Unlock()
				if err := summonWindow(); err != nil {
					c.err.line("A question waits in the inbox, but the window could not be brought up. %v", err)
				}
			}
		}
		if c.in.interactive() {
			c.err.line("This speaks MCP on its input and output, and is for another app to start. See: %s", c.suggest("apps", "list"))
		}
		return c.serve(args, func(s invocation) error { return s.Serve(s.ctx, os.Stdin, os.Stdout, options) })
	}))
	cmd.Flags().StringVar(&options.As, "as", "", "mark questions with this `APP`, and keep to its limits")
	cmd.Flags().DurationVar(&options.Wait, "wait", 0, "answer that a call is still waiting after this `TIME`, such as 30s")
	cmd.Flags().DurationVar(&options.Idle, "idle", gateway.DefaultIdle, "take a turn as ended after this `TIME` without a call")
	cmd.Flags().BoolVar(&noWindow, "no-window", false, "never bring up the window")
	return withHelp(cmd, `The app starts this itself, and speaks to it on standard input and output.
Its calls pass the same checks as Assent's own, and its questions go to the
inbox. The app's own tools, such as its shell, are outside Assent.`, "serve --as claude-code")
}

// summonWindow raises the profile's window, or starts one that outlives this process.
func summonWindow() error {
	profile, err := store.DefaultDir()
	if err != nil || desktop.Raise(profile) {
		return err
	}
	if runtime.GOOS == "linux" && os.Getenv("DISPLAY")+os.Getenv("WAYLAND_DISPLAY") == "" {
		return nil // There is no screen, so the question is for the command line.
	}
	path, err := windowPath()
	if err != nil {
		return err
	}
	window := exec.Command(path)
	window.SysProcAttr = detached()
	if err := window.Start(); err != nil {
		return err
	}
	go func() { _ = window.Wait() }() // One that finds another window open ends at once.
	return nil
}
