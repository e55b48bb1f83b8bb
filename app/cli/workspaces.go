package cli

import (
	"path/filepath"

	"github.com/spf13/cobra"

	"assent/app"
	"assent/store"
)

// overview is an action on the profile's present state.
func (c *cli) overview(do func(app.Overview) error) runner {
	return c.withService(func(s invocation) error {
		o, err := s.Overview()
		if err != nil {
			return err
		}
		return do(o)
	})
}

func (c *cli) workspaces() *cobra.Command {
	return c.groupWithDefault("workspaces", "Keep folders, servers and rules for different work apart",
		c.withJSON(command("list", "List the workspaces", c.overview(func(o app.Overview) error {
			return list(c, o.Workspaces, "", "NAME,INSTRUCTIONS",
				func(w store.Workspace) []string { return []string{w.Name, brief(w.Instructions)} })
		}))),
		withHelp(command("add NAME", "Add a workspace", c.withService(func(s invocation) error {
			return c.confirm(s.AddWorkspace(s.args[0]), "Added the workspace %s. Pick it with --workspace.", s.args[0])
		})), "", "workspaces add taxes", "--workspace taxes roots add ~/Taxes"),
		command("remove NAME", "Remove a workspace and erase its conversations; its folders are not touched",
			c.withService(func(s invocation) error {
				return c.confirm(s.RemoveWorkspace(s.args[0]), "Removed the workspace %s.", s.args[0])
			})),
		withHelp(command("instruct TEXT", "Set what the model is told in every conversation of a workspace",
			c.withService(func(s invocation) error {
				return c.confirm(s.SetInstructions(s.args[0]), "Saved the instructions.")
			})), "", `--workspace taxes workspaces instruct "Amounts are in euros."`))
}

func (c *cli) roots() *cobra.Command {
	onFolder := func(do func(s invocation, path string) error) runner {
		return c.withService(func(s invocation) error {
			path, err := filepath.Abs(s.args[0])
			if err != nil {
				return err
			}
			return do(s, path)
		})
	}
	var readOnly bool
	add := command("add FOLDER", "Let Assent work in a folder", onFolder(func(s invocation, path string) error {
		err := c.confirm(s.AddRoot(path, readOnly), "Added %s%s.", path, textIf(readOnly, ", read-only"))
		if err == nil {
			c.offerAgents(s, path)
		}
		return err
	}))
	add.Flags().BoolVar(&readOnly, "read-only", false, "allow no changes in it")
	return c.groupWithDefault("roots", "Choose the folders that Assent may use",
		c.withJSON(command("list", "List the workspace's folders", c.overview(func(o app.Overview) error {
			return list(c, o.Roots, `No folders yet. "assent roots add FOLDER" adds one.`, "FOLDER,ACCESS,SERVERS", func(r app.Root) []string {
				return []string{r.Path + textIf(r.Missing, " (missing)"), access(r.Root), join(r.Servers)}
			})
		}))),
		withHelp(add, "Its files can then be read without asking. Changes still ask.",
			"roots add ~/Documents", "roots add ~/Photos --read-only"),
		command("remove FOLDER", "Take a folder away; its files are not touched", onFolder(func(s invocation, path string) error {
			return c.removeRoot(s, path)
		})))
}

func (c *cli) removeRoot(s invocation, path string) error {
	ways, err := s.StillReached(path)
	if err != nil {
		return err
	}
	if err := c.confirm(s.RemoveRoot(path), "Removed %s.", path); err != nil || len(ways) == 0 {
		return err
	}
	for _, sentence := range ways {
		c.out.line("%s", sentence)
	}
	c.out.line("To block it: %s", c.suggest("rules", "add", "block", "reading", path))
	return nil
}

func access(root store.Root) string {
	if root.ReadOnly {
		return "read-only"
	}
	return "read and write"
}
