package cli

import (
	"cmp"
	"io"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"assent/mcphost/chat"
	"assent/store"
)

func (c *cli) conversations() *cobra.Command {
	return c.groupWithDefault("conversations", "Find, export and delete conversations",
		c.withJSON(command("list", "List the workspace's conversations, the latest first", c.withService(func(s invocation) error {
			all, err := s.Conversations()
			if err != nil {
				return err
			}
			return list(c, all, `No conversations yet. "assent run PROMPT" starts one.`, "ID,UPDATED,TITLE", func(v store.Conversation) []string {
				return []string{v.ID, when(v.Updated), brief(v.Title)}
			})
		}))),
		c.withJSON(command("search TEXT", "Find the conversations that hold all of some words", c.withService(func(s invocation) error {
			matches, err := s.SearchConversations(s.args[0], 0)
			if err != nil {
				return err
			}
			return list(c, matches, "No conversation holds those words.", "CONVERSATION,MESSAGE", func(m store.Match) []string {
				return []string{m.Conversation, cmp.Or(m.Snippet, m.Title)}
			})
		}))),
		command("export ID FILE", "Write a conversation to a new file, as Markdown or, to a .json file, as JSON",
			c.withService(func(s invocation) error {
				path, err := filepath.Abs(s.args[1])
				if err != nil {
					return err
				}
				format := chat.Markdown
				if strings.EqualFold(filepath.Ext(path), ".json") {
					format = chat.JSON
				}
				// The service replaces a file, as the window's picker has agreed to. Here that can only be our own empty one.
				return c.create(path, func(io.Writer) error { return s.ExportConversation(s.args[0], path, format) })
			})),
		command("delete ID", "Erase a conversation, its results and the content of its records", c.withService(func(s invocation) error {
			return c.confirm(s.DeleteConversation(s.args[0]), "Deleted the conversation.")
		})))
}
