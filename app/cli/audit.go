package cli

import (
	"cmp"
	"fmt"
	"io"
	"path/filepath"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"assent/policy"
	"assent/policy/problem"
	"assent/store"
)

func (c *cli) audit() *cobra.Command {
	return group("audit", "Read, export and verify the history",
		c.listRecords(), c.showRecord(), c.exportRecords(), c.verify(), c.retention(),
		withHelp(command("checkpoint", "Print a checkpoint of the history, to keep off this computer",
			c.withStore(func(s *store.Store, _ string, _ []string) error {
				text, err := s.Checkpoint()
				c.out.prose(string(text))
				return err
			})), "It holds no secret.", "audit checkpoint > checkpoint.json", "audit verify --checkpoint checkpoint.json"),
		command("resolve ID happened|not_happened", "Say what became of a call whose completion is unknown",
			c.withService(func(s invocation) error {
				var resolution store.Resolution
				if err := (choice[store.Resolution]{&resolution, []store.Resolution{store.Happened, store.NotHappened}}).Set(s.args[1]); err != nil {
					return misuse{err}
				}
				return c.confirm(s.Resolve(s.args[0], resolution), "Recorded.")
			})))
}

// day is a flag that takes a local date.
type day struct{ into *time.Time }

func (d day) String() string { return when(*d.into) }

func (d day) Type() string { return "DATE" }

func (d day) Set(text string) (err error) {
	if *d.into, err = time.ParseInLocation(time.DateOnly, text, time.Local); err != nil {
		return misused("write a date as YYYY-MM-DD")
	}
	return nil
}

// withHistoryFilters makes a command that takes the history's filters as flags.
func (c *cli) withHistoryFilters(use, short string, do func(s *store.Store, f store.Filter, args []string) error) *cobra.Command {
	var f store.Filter
	var all bool
	cmd := command(use, short, c.withStore(func(s *store.Store, workspace string, args []string) error {
		c.applyRetention(s)
		f.Workspace = textIf(!all, workspace)
		return do(s, f, args)
	}))
	cmd.PreRunE = func(*cobra.Command, []string) error {
		if !f.Until.IsZero() && !f.Since.Before(f.Until) {
			return misused("--since must be an earlier day than --before")
		}
		return nil
	}
	kinds := []store.Kind{store.KindCall, store.KindQuestion, store.KindReview,
		store.KindRule, store.KindSetting, store.KindReveal, store.KindUndo, store.KindErase}
	statuses := []policy.Status{policy.Running, policy.Succeeded, policy.Failed, policy.Invalid,
		policy.Blocked, policy.Denied, policy.Expired, policy.Waiting, policy.Cancelled, policy.Unknown}
	flags := cmd.Flags()
	flags.BoolVar(&all, "all", false, "take every workspace's records")
	flags.Var(choice[store.Kind]{&f.Kind, kinds}, "kind", "only this `KIND`, such as call, review or setting")
	flags.Var(choice[policy.Status]{&f.Status, statuses}, "status", "only this `STATUS`, such as denied or unknown")
	flags.StringVar(&f.Server, "server", "", "only this `SERVER`")
	flags.StringVar(&f.Tool, "tool", "", "only this `TOOL`")
	flags.StringVar(&f.Conversation, "conversation", "", "only the conversation with this `ID`")
	flags.StringVar(&f.Text, "search", "", "only records that hold these `WORDS`")
	flags.Var(day{&f.Since}, "since", "only from this `DATE` on (YYYY-MM-DD)")
	flags.Var(day{&f.Until}, "before", "only before this `DATE`")
	flags.IntVar(&f.Limit, "last", 0, "only the latest `N`")
	return cmd
}

func (c *cli) listRecords() *cobra.Command {
	cmd := c.withHistoryFilters("list", "List the workspace's records, oldest first", func(s *store.Store, f store.Filter, _ []string) error {
		found := false
		for r, err := range s.Records(f) {
			if err := cmp.Or(err, c.out.failure()); err != nil {
				return err
			}
			if found = true; c.json {
				c.emit(r)
			} else {
				c.out.line("%s  %s  %-9s  %s%s", r.ID, when(r.Time), cmp.Or(string(r.Status), string(r.Kind)),
					textIf(r.Tool != "", r.Server+" "+r.Tool+": "), summary(r))
			}
		}
		if !found && !c.json {
			c.err.line("There are no such records.")
		}
		return nil
	})
	return withHelp(c.withJSON(cmd), "Secrets are masked. With --json there is one record a line.",
		"audit list --last 20", "audit list --status unknown")
}

func summary(r store.Record) string { return cmp.Or(textIf(r.Erased, "(content erased)"), r.Summary) }

func (c *cli) showRecord() *cobra.Command {
	var reveal bool
	cmd := command("show ID", "Show one record, and why it was allowed", c.withService(func(s invocation) error {
		c.applyRetention(s)
		if reveal {
			proposal, err := s.Proposal(s.args[0])
			c.out.prose(proposal)
			c.out.endLine()
			return err
		}
		detail, err := s.CallDetail(s.args[0])
		if err != nil {
			return err
		} else if c.json {
			return c.out.json(detail)
		}
		r := detail.Record
		for _, field := range [][2]string{
			{"What", summary(r)}, {"When", when(r.Time)}, {"Kind", string(r.Kind)},
			{"Server", r.Server}, {"Tool", r.Tool}, {"Class", string(r.Class)},
			{"Arguments", r.Arguments}, {"Why", r.Why}, {"Rule", r.Rule}, {"Warnings", strings.Join(r.Warnings, "\n")}, {"Status", string(r.Status)},
			{"You found", string(r.Resolution)}, {"Took", textIf(r.RunMS > 0, milliseconds(r.RunMS))}, {"Result", r.Result},
			{"Conversation", r.Conversation}, {"Turn", r.Turn},
		} {
			if field[1] != "" {
				c.out.field("", field[0], field[1])
			}
		}
		return nil
	}))
	cmd.Flags().BoolVar(&reveal, "proposal", false, "print the call's original arguments instead, with nothing masked")
	return c.withJSON(cmd)
}

func milliseconds(ms float64) string { return fmt.Sprintf("%.1f ms", ms) }

func (c *cli) exportRecords() *cobra.Command {
	cmd := c.withHistoryFilters("export FILE", "Write records as JSON Lines, or as CSV to a .csv file",
		func(s *store.Store, f store.Filter, args []string) error {
			format := store.JSONLines
			if strings.EqualFold(filepath.Ext(args[0]), ".csv") {
				format = store.CSV
			}
			return c.create(args[0], func(w io.Writer) error { return s.Export(w, format, f) })
		})
	return withHelp(cmd, "", "audit export history.jsonl", "audit export --since 2026-01-01 --kind call calls.csv")
}

func (c *cli) verify() *cobra.Command {
	var file string
	cmd := command("verify", "Check that the history has not been altered", c.withStore(func(s *store.Store, _ string, _ []string) error {
		checkpoint, err := readCheckpoint(file)
		if err != nil {
			return err
		}
		verdict, err := s.Verify(checkpoint)
		if err != nil {
			return err
		}
		if c.json {
			c.emit(verdict)
		}
		switch verdict.Integrity {
		case store.Altered:
			return problem.New("Keep a copy of the data folder, and compare it with a backup.", "%s", verdict.Message)
		case store.Unverifiable:
			return problem.New("", "Assent cannot verify the history. %s", verdict.Message)
		}
		c.report().line("%s", verdict.Message)
		return nil
	}))
	cmd.Flags().StringVar(&file, "checkpoint", "", "also check it against the checkpoint in `FILE`")
	return withHelp(c.withJSON(cmd), `This detects changes made by anyone without your keychain. A program running as
you may be able to rewrite entries made since your last exported checkpoint.
The exit status is 1 if the history was altered or cannot be verified.`, "audit verify")
}

func readCheckpoint(path string) ([]byte, error) {
	const plenty = 4096
	if path == "" {
		return nil, nil
	}
	return readStart(path, plenty)
}
