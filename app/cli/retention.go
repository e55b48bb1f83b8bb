package cli

import (
	"context"
	"strconv"

	"github.com/spf13/cobra"
)

func (c *cli) retention() *cobra.Command {
	cmd := command("retention [DAYS]", "Show or set for how many days records keep their content", c.action(func(args []string) error {
		days, err := strconv.ParseUint(join(args), 10, 16)
		if len(args) > 0 && err != nil {
			return misused("DAYS must be a whole number from 0 to 65535")
		}
		return c.serve(args, func(s invocation) error {
			o, err := s.Overview()
			if err == nil && len(args) > 0 {
				o.Settings.RetentionDays = int(days)
				err = s.SaveSettings(o.Settings)
			}
			if o.Settings.RetentionDays == 0 {
				return c.confirm(err, "History keeps everything.")
			}
			return c.confirm(err, "History keeps content for %d days.", o.Settings.RetentionDays)
		})
	}))
	return withHelp(cmd,
		"Older content is erased at once, in every workspace, and cannot be brought back.\nZero keeps everything.", "audit retention 90")
}

// applyRetention erases expired records before a command shows or copies any. A failure, as when the keychain is locked, does
// not keep the history from being read.
func (c *cli) applyRetention(profile interface{ ApplyRetention(context.Context) error }) {
	if err := profile.ApplyRetention(context.Background()); err != nil {
		c.err.line("Old history could not be erased. %v", err)
	}
}
