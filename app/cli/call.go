package cli

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"assent/app"
	"assent/mcphost/catalog"
	"assent/mcphost/chat"
	"assent/mcphost/gate"
	"assent/mcphost/result"
	"assent/policy"
	"assent/policy/limits"
	"assent/policy/problem"
)

// byHand is an action that sends one request through the gate and prints its result.
func (c *cli) byHand(send func(invocation) (result.Card, error)) runner {
	return c.action(func(args []string) error {
		return c.work(args, func(s invocation, f *feed) (chat.End, error) {
			call, err := send(s)
			if err != nil {
				return chat.End{}, err
			}
			f.call(call)
			if call.Status == policy.Succeeded || call.Status == policy.Failed {
				if detail, err := s.CallDetail(call.ID); err == nil {
					f.result(call.ID, detail)
				} else if call.Problem == nil { // Otherwise that problem may be why there is no record.
					return chat.End{}, err
				}
			}
			return endOf(s, call), nil
		})
	})
}

func endOf(s invocation, call result.Card) chat.End {
	end := chat.End{Reason: chat.Finished}
	if call.Status == policy.Succeeded {
		return end
	}
	if call.Status == policy.Expired {
		end.Reason = chat.Expired
	} else if s.ctx.Err() != nil {
		end.Reason = chat.Stopped
	}
	cause := fmt.Sprintf("The call ended as %q.", call.Status)
	if call.Status == policy.Denied || call.Status == policy.Expired {
		cause += " " + call.Why
	}
	end.Problem = cmp.Or(call.Problem, problem.New(`"assent audit show `+call.ID+`" has the details.`, "%s", cause))
	return end
}

func (c *cli) call() *cobra.Command {
	cmd := command("call SERVER TOOL ARGUMENTS_JSON",
		"Run one tool yourself, with no model", c.byHand(func(s invocation) (result.Card, error) {
			arguments := s.args[2]
			if path, inFile := strings.CutPrefix(arguments, "@"); inFile {
				text, err := readStart(path, limits.ArgumentBytes+1) // The gate refuses what is too long.
				if err != nil {
					return result.Card{}, err
				}
				arguments = string(text)
			}
			return s.CallTool(s.ctx, s.args[0], s.args[1], arguments)
		}))
	return withHelp(c.withJSON(cmd), askingHelp+"\nThe exit status is 1 unless the call succeeded.",
		`call folders read_file '{"path":"notes.txt"}'`, "call folders write_file @arguments.json")
}

func (c *cli) tools() *cobra.Command {
	cmd := command("tools [SERVER]", "List the tools that are ready to use", c.withService(func(s invocation) error {
		return c.listOffered(s, catalog.KindTool, `No tools are ready. "assent servers review NAME" accepts a server's.`)
	}))
	return withHelp(c.withJSON(cmd), "With --json each has its input schema.", "tools", "tools folders --json")
}

func (c *cli) listOffered(s invocation, kind catalog.Kind, empty string) error {
	offered, err := s.ReviewedItems()
	if err == nil && len(s.args) > 0 {
		_, err = findServer(s, s.args[0])
	}
	if err != nil {
		return err
	}
	offered = slices.DeleteFunc(offered, func(o app.ReviewedItem) bool { return o.Kind != kind || len(s.args) > 0 && o.Server != s.args[0] })
	return list(c, offered, empty, "SERVER,NAME,CLASS,DESCRIPTION", func(o app.ReviewedItem) []string {
		return []string{o.Server, cmp.Or(o.URITemplate, o.Name), string(o.Class), brief(o.Description)}
	})
}

func (c *cli) resources() *cobra.Command {
	return group("resources", "List and read a server's resources",
		c.withJSON(command("list SERVER", "List a server's resources", c.withService(func(s invocation) error {
			resources, err := s.Resources(s.ctx, s.args[0])
			if err != nil {
				return err
			}
			return list(c, resources, "This server lists no resources.", "URI,NAME,DESCRIPTION", func(r gate.Resource) []string {
				return []string{r.URI, r.Name, brief(r.Description)}
			})
		}))),
		c.withJSON(command("templates [SERVER]", "List the reviewed resource templates", c.withService(func(s invocation) error {
			return c.listOffered(s, catalog.KindTemplate, "No resource templates are ready.")
		}))),
		c.withJSON(command("read SERVER URI", "Read a resource", c.byHand(func(s invocation) (result.Card, error) {
			return s.ReadResource(s.ctx, s.args[0], s.args[1])
		}))))
}

func (c *cli) prompts() *cobra.Command {
	var arguments map[string]string
	get := command("get SERVER PROMPT", "Print a server's prompt", c.byHand(func(s invocation) (result.Card, error) {
		return s.GetPrompt(s.ctx, s.args[0], s.args[1], arguments)
	}))
	get.Flags().Var(pairs{&arguments, "="}, "arg", "give an argument as `NAME=VALUE` (repeatable)")
	return c.groupWithDefault("prompts", "List and fetch servers' prompts",
		c.withJSON(command("list [SERVER]", "List the reviewed prompts", c.withService(func(s invocation) error {
			return c.listOffered(s, catalog.KindPrompt, "No prompts are ready.")
		}))),
		withHelp(c.withJSON(get), "", "prompts get weather forecast --arg city=Oslo"))
}
