package chat

import (
	"bufio"
	"fmt"
	"io"
	"slices"
	"strings"

	"assent/store"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// Format is a form of export.
type Format string

// The formats.
const (
	Markdown Format = "markdown"
	JSON     Format = "json"
)

// exported is a conversation as it leaves the app.
type exported struct {
	Title string         `json:"title"`
	Usage store.Usage    `json:"usage"`
	Items []exportedItem `json:"items"`
}

// exportedItem adds to a call's card the bounded, masked text that History has of it.
type exportedItem struct {
	Item
	Arguments string `json:"arguments,omitempty"`
	Result    string `json:"result,omitempty"`
}

// Export writes a whole conversation, with its secrets masked.
func (c *Chat) Export(w io.Writer, conversation string, format Format) error {
	all, err := c.gather(conversation)
	if err != nil {
		return err
	}
	out := bufio.NewWriter(w)
	if format == JSON {
		if err := json.MarshalWrite(out, all, jsontext.WithIndent("  "), lenient()); err != nil {
			return err
		}
		fmt.Fprintln(out)
		return out.Flush()
	}
	fmt.Fprintf(out, "# %s\n", escapeMarkdown(all.Title))
	for _, item := range joinContinued(all.Items) {
		item.writeMarkdown(out)
	}
	return out.Flush()
}

func (c *Chat) gather(id string) (exported, error) {
	conversation, err := c.store.Conversation(id)
	if err != nil {
		return exported{}, err
	}
	page, err := c.page(id, 0, 0)
	if err != nil {
		return exported{}, err
	}
	records := map[string]store.Record{}
	for r, err := range c.store.Records(store.Filter{Conversation: id, Kind: store.KindCall}) {
		if err != nil {
			return exported{}, err
		}
		records[r.ID] = r
	}
	mask, err := c.masker(conversation.Workspace, id)
	if err != nil {
		return exported{}, err
	}
	all := exported{Title: mask(conversation.Title)}
	if len(page.Items) > 0 && conversation.Title == Title(page.Items[0].Text) {
		all.Title = Title(mask(page.Items[0].Text)) // the cut may have left part of a secret, which no mask finds
	}
	for _, item := range page.Items {
		item.Text, item.Reasoning = mask(item.Text), mask(item.Reasoning)
		item.Checklist = slices.Clone(item.Checklist)
		for i, task := range item.Checklist {
			item.Checklist[i].Text = mask(task.Text)
		}
		item.Attachments, item.Notices = slices.Clone(item.Attachments), slices.Clone(item.Notices)
		for _, texts := range [][]string{item.Attachments, item.Notices} {
			for i, text := range texts {
				texts[i] = mask(text)
			}
		}
		all.Items = append(all.Items, exportedItem{item, records[item.Key].Arguments, records[item.Key].Result})
	}
	all.Usage, err = c.store.Usage(id)
	return all, err
}

// joinContinued makes one answer of each that was cut short and continued, since the cut may be inside a code block.
func joinContinued(items []exportedItem) (joined []exportedItem) {
	for _, item := range items {
		start := len(joined)
		for start > 0 && joined[start-1].Kind == ItemEnd && slices.Contains([]Reason{Length, Stopped, Failed}, joined[start-1].End.Reason) {
			start--
		}
		cutShort := start > 0 && joined[start-1].Kind == ItemAssistant && (start < len(joined) || joined[start-1].Partial)
		if item.Kind == ItemAssistant && cutShort {
			item.Text, joined = joined[start-1].Text+item.Text, joined[:start-1]
		}
		joined = append(joined, item)
	}
	return joined
}

func (item exportedItem) writeMarkdown(w io.Writer) {
	switch item.Kind {
	case ItemUser:
		fmt.Fprintf(w, "\n## You\n\n%s\n", inert(item.Text))
		for _, name := range item.Attachments {
			fmt.Fprintf(w, "\nAttached: %s\n", escapeMarkdown(name))
		}
		fmt.Fprint(w, "\n## Assistant\n")
	case ItemAssistant:
		if item.Text != "" {
			fmt.Fprintf(w, "\n%s\n", inert(item.Text))
		}
	case ItemCall:
		call := item.Call
		fmt.Fprintf(w, "\n**%s: %s** (%s, call %s)\n", escapeMarkdown(call.Server), escapeMarkdown(call.Tool), call.Status, call.ID)
		fmt.Fprint(w, fenced(item.Arguments), fenced(item.Result))
	case ItemChecklist:
		fmt.Fprintf(w, "\n%s\n", ChecklistText(item.Checklist, escapeMarkdown))
	case ItemCompaction:
		fmt.Fprint(w, "\n*The conversation so far was summarised for the model:*\n", fenced(item.Text))
	case ItemNotice:
		fmt.Fprintf(w, "\n*%s*\n", escapeMarkdown(item.Text))
	case ItemEnd:
		if item.End.Problem != nil {
			fmt.Fprintf(w, "\n*%s*\n", escapeMarkdown(item.End.Problem.Cause))
		}
	}
}

// escapeMarkdown escapes one line so that no Markdown viewer reads markup in it.
func escapeMarkdown(text string) string {
	var b strings.Builder
	for _, r := range strings.Join(strings.Fields(text), " ") {
		if strings.ContainsRune("\\`*_[]<>&#|~", r) {
			b.WriteByte('\\')
		}
		b.WriteRune(r)
	}
	return b.String()
}

// fenced returns text as a code block that nothing in it can close.
func fenced(text string) string {
	if text == "" {
		return ""
	}
	longest, run := 2, 0
	for _, r := range text {
		if run++; r != '`' {
			run = 0
		}
		longest = max(longest, run)
	}
	fence := strings.Repeat("`", longest+1)
	return "\n" + fence + "\n" + text + "\n" + fence + "\n"
}
