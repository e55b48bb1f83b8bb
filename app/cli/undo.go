package cli

import (
	"path/filepath"

	"github.com/spf13/cobra"

	"assent/app"
	"assent/mcphost/workspace/undo"
	"assent/policy/problem"
)

// namedConflicts bounds the paths in the closing error. The lines before it name them all.
const namedConflicts = 10

func (c *cli) undo() *cobra.Command {
	var request app.UndoRequest
	var look bool
	cmd := command("undo CALL_ID", "Take back what a call did to your files", c.withService(func(s invocation) (err error) {
		request.ID = s.args[0]
		if look {
			return c.listChanges(s, request.ID)
		}
		for i, path := range request.Skip {
			if request.Skip[i], err = filepath.Abs(path); err != nil {
				return err
			}
		}
		result, err := s.Undo(s.ctx, request)
		if err != nil {
			return err
		}
		return c.showUndone(result)
	}))
	cmd.Flags().BoolVar(&look, "list", false, "only list what would be taken back")
	cmd.Flags().StringArrayVar(&request.Skip, "skip", nil, "leave this `PATH` as it is (repeatable)")
	cmd.Flags().BoolVar(&request.KeepBoth, "keep-both", false, "put the earlier version beside a file that has changed since")
	cmd.MarkFlagsMutuallyExclusive("list", "skip")
	cmd.MarkFlagsMutuallyExclusive("list", "keep-both")
	return withHelp(c.withJSON(cmd), `A file that has changed since is left alone and named, and the exit status is 1.
The id of apply_changes takes back a whole change set, and that of one of its calls that call's files.
The id of a turn, or of an earlier undo, works too. "assent audit list" shows ids.`, "undo --list CALL_ID", "undo CALL_ID")
}

func (c *cli) listChanges(s invocation, id string) error {
	changes, err := s.Changes(id)
	if err != nil {
		return err
	}
	return list(c, changes, "No change to files is recorded for it.", "CHANGE,PATH,CONFLICT", func(change undo.Change) []string {
		return []string{string(change.Kind), change.Path, change.Conflict}
	})
}

func (c *cli) showUndone(result undo.Result) error {
	if c.json {
		c.emit(result)
	} else {
		c.out.lines("Restored ", result.Restored)
		for _, conflict := range result.Conflicts {
			c.out.line("Conflict at %s: %s", conflict.Path, conflict.Conflict)
		}
		c.out.line("%s", result.Sentence)
		if result.ID != "" {
			c.out.line("To take this back: assent undo %s", result.ID)
		}
	}
	if len(result.Conflicts) == 0 {
		return nil
	}
	var paths []string
	for _, conflict := range result.Conflicts[:min(len(result.Conflicts), namedConflicts)] {
		paths = append(paths, visible(conflict.Path))
	}
	if more := len(result.Conflicts) - len(paths); more > 0 {
		paths = append(paths, undo.Counted(more, "other"))
	}
	return problem.New("--keep-both puts the earlier version beside a file that has changed.",
		"Left alone because of a conflict: %s.", join(paths))
}
