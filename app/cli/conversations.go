package cli

import (
	"io"
	"path/filepath"

	"github.com/spf13/cobra"

	"assent/store"
)

func (c *cli) conversations() *cobra.Command {
	return c.listing("conversations", "Find, export and delete conversations",
		c.withJSON(command("list", "List the workspace's conversations, the latest first", c.serving(func(s session) error {
			all, err := s.Conversations()
			if err != nil {
				return err
			}
			return list(c, all, `No conversations yet. "assent run PROMPT" starts one.`, "ID,UPDATED,TITLE", func(v store.Conversation) []string {
				return []string{v.ID, when(v.Updated), brief(v.Title)}
			})
		}))),
		c.withJSON(command("search TEXT", "Find the messages that hold all of some words", c.serving(func(s session) error {
			matches, err := s.SearchConversations(s.args[0])
			if err != nil {
				return err
			}
			return list(c, matches, "No message holds those words.", "CONVERSATION,MESSAGE", func(m store.Match) []string { return []string{m.Conversation, m.Snippet} })
		}))),
		command("export ID FILE", "Write a conversation to a new file, as Markdown or, to a .json file, as JSON", c.serving(func(s session) error {
			path, err := filepath.Abs(s.args[1])
			if err != nil {
				return err
			}
			// The service replaces a file, as the window's picker has agreed to. Here that can only be our own empty one.
			return c.create(path, func(io.Writer) error { return s.ExportConversation(s.args[0], path) })
		})),
		command("delete ID", "Erase a conversation, its results and the content of its records", c.serving(func(s session) error {
			return c.confirm(s.DeleteConversation(s.args[0]), "Deleted the conversation.")
		})))
}
