package cli

import (
	"errors"

	"github.com/spf13/cobra"

	"assent/mcphost/chat"
	"assent/policy"
	"assent/policy/problem"
	"assent/store"
)

func (c *cli) tasks() *cobra.Command {
	const none = "No task was left running."
	return c.groupWithDefault("tasks", "Follow the tasks that servers were running when Assent ended",
		c.withJSON(command("list", "List the tasks that nothing follows", c.withService(func(s invocation) error {
			left, err := s.LeftTasks()
			if err != nil {
				return err
			}
			return list(c, left, none, "ID,SERVER,TOOL", func(r store.Record) []string { return []string{r.ID, r.Server, r.Tool} })
		}))),
		c.withJSON(command("resume", "Wait for each to end, and record its result", c.action(func(args []string) error {
			return c.work(args, func(s invocation, f *feed) (chat.End, error) {
				left, failures := s.LeftTasks()
				if failures == nil && len(left) == 0 {
					c.notice(none)
				}
				for _, record := range left {
					failures = errors.Join(failures, resumeTask(s, f, record))
				}
				return chat.End{Reason: chat.Finished}, failures
			})
		}))))
}

func resumeTask(s invocation, f *feed, left store.Record) error {
	// The tasks of one step are resumed together, so this one may have ended with the one before.
	if err := s.ResumeTask(s.ctx, left); err != nil && !errors.Is(err, store.ErrSettled) {
		return err
	}
	detail, err := s.CallDetail(left.ID)
	if err != nil {
		return err
	} else if detail.Record.Status == policy.Running {
		return problem.New("", "The task of %s is still running.", left.Server)
	}
	f.result(left.ID, detail)
	if r := detail.Record; r.Status != policy.Succeeded {
		return problem.New(`"assent audit show `+r.ID+`" has the details.`, "The task of %s ended as %q.", r.Server, r.Status)
	}
	return nil
}
