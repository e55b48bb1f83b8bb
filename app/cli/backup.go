package cli

import (
	"io"
	"os"

	"github.com/spf13/cobra"

	"assent/policy/problem"
	"assent/store"
)

const passphraseHelp = "A terminal is asked for the passphrase. A script gives it as a line on standard input."

func (c *cli) backup() *cobra.Command {
	cmd := command("backup FILE", "Write this profile, keys included, to a file under a passphrase",
		c.withStore(func(s *store.Store, _ string, args []string) error {
			c.applyRetention(s)
			return c.create(args[0], func(w io.Writer) error {
				passphrase, err := c.newPassphrase()
				if err != nil {
					return err
				}
				notes, err := s.Backup(w, passphrase)
				c.err.lines("", notes)
				return err
			})
		}))
	return withHelp(cmd, passphraseHelp+`
What servers stored for themselves is in it. Your folders, the copies kept for
undo, changes that wait for review and installed packages are not.`, "backup assent.backup")
}

func (c *cli) newPassphrase() (string, error) {
	passphrase, err := c.secret("Passphrase")
	if err != nil || !c.in.interactive() {
		return passphrase, err
	}
	again, err := c.secret("The same again")
	if err == nil && again != passphrase {
		err = problem.New("Try again.", "The two passphrases differ.")
	}
	return passphrase, err
}

func (c *cli) restore() *cobra.Command {
	cmd := command("restore FILE", "Fill a new profile from a backup", c.withStore(func(s *store.Store, _ string, args []string) error {
		f, err := os.Open(args[0])
		if err != nil {
			return unreadable(err)
		}
		defer f.Close()
		passphrase, err := c.secret("Passphrase")
		if err != nil {
			return err
		}
		notes, err := s.Restore(f, passphrase)
		c.err.lines("", notes)
		return c.confirm(err, `Restored the profile to %s. "assent doctor" checks its folders and servers.`, s.Dir())
	}))
	return withHelp(cmd, passphraseHelp+"\nA profile that already has data is never replaced.", "restore assent.backup")
}
