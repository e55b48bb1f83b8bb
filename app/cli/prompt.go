package cli

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"text/tabwriter"
	"unicode"

	"assent/mcphost/inbox"
	"assent/policy"
)

var riskWords = map[policy.Class]string{
	policy.ReadOnly:              "only reads",
	policy.SensitiveRead:         "reads something private",
	policy.ReversibleWrite:       "makes a change",
	policy.IrreversibleWrite:     "makes a change that may be permanent",
	policy.ExternalCommunication: "sends something outside this computer",
	policy.Administrative:        "runs code or changes access",
}

// askPerson shows a question on the terminal. Only a typed yes agrees. Skip names what to leave out of a change set.
func (c *cli) askPerson(ctx context.Context, s invocation, q inbox.Question, skip ...string) inbox.Answer {
	c.in.discardTypedAhead(ctx)
	c.out.endLine()
	c.err.line("")
	if q.Failure != nil {
		return c.askAgain(ctx, q.Failure)
	} else if q.IsReview() {
		return c.askReview(ctx, s, q, skip)
	} else if q.Approval != nil {
		c.showApproval(q)
		return c.askApproval(ctx, q)
	}
	c.err.line("The server %s asks, in its own words:", q.Server)
	c.err.quote("  ", q.Message)
	request := "Answer it?"
	switch q.Kind {
	case inbox.AskAddress:
		c.err.field("  ", "Address", q.URL)
		request = "Open this address?"
	case inbox.AskSampling:
		request = "Send this to your model, and give the server its reply?"
	}
	if reply, open := c.ask(ctx, request+" [y/N]"); !open {
		return inputClosed
	} else if !isYes(reply) {
		return inbox.Answer{}
	}
	if q.Kind == inbox.AskForm {
		return c.fillForm(ctx, q.Schema)
	}
	return inbox.Answer{Choice: inbox.Approve}
}

// showApproval puts what matters most last, where long arguments cannot push it out of sight.
func (c *cli) showApproval(q inbox.Question) {
	a := q.Approval
	c.err.line("Approval needed: %s %s", q.Server, q.Tool)
	for _, field := range a.Fields {
		c.err.field("  ", field.Name, field.Value)
	}
	for _, table := range a.Tables {
		c.showTable(table)
	}
	if a.Diff != "" {
		c.err.field("", "The change", a.Diff)
	}
	c.err.line("")
	c.err.line("%s", a.Sentence)
	if a.Setting {
		c.err.line("  This changes what Assent does from now on, so it always asks.")
	} else {
		c.err.line("  This tool %s (%s).", riskWords[a.Class], a.Class)
	}
	for _, target := range a.Targets {
		c.err.line("  Target: %s%s", target.Value, textIf(target.Origin != "", " ("+target.Origin+")"))
	}
	if note := strings.TrimSpace(a.Why + " " + a.UndoNote); note != "" {
		c.err.line("  %s", note)
	}
	c.err.lines("  WARNING: ", a.Warnings)
}

func (c *cli) showTable(table inbox.Table) {
	var text strings.Builder
	w := tabwriter.NewWriter(&text, 0, 0, 1, ' ', 0)
	for _, row := range slices.Concat([][]string{table.Columns}, table.Rows) {
		cells := slices.Clone(row)
		for i, cell := range cells {
			if strings.ContainsFunc(cell, func(r rune) bool { return r == '|' || !unicode.IsPrint(r) }) { // It could pass for two cells.
				cells[i] = strconv.Quote(cell)
			}
		}
		if len(cells) > 0 {
			fmt.Fprintln(w, strings.Join(cells, "\t| "))
		}
	}
	_ = w.Flush() // It writes to memory.
	c.err.field("  ", table.Name, strings.TrimSuffix(text.String(), "\n"))
}

func (c *cli) askApproval(ctx context.Context, q inbox.Question) inbox.Answer {
	yes, no := "Allow this once", "Deny (add a note for the model after a space)"
	if q.Connection {
		yes, no = "Allow this site from now on", "Refuse it from now on"
	}
	c.err.line("  y  %s", yes)
	c.err.line("  n  %s", no)
	offers := q.Approval.Offers
	for i, offer := range offers {
		c.err.line("  %d  %s", i+1, offer.Label)
	}
	for {
		reply, open := c.ask(ctx, "Your answer [n]:")
		word, note, _ := strings.Cut(reply, " ")
		number, _ := strconv.Atoi(reply)
		switch {
		case !open:
			return inputClosed
		case isYes(reply):
			return inbox.Answer{Choice: inbox.Approve}
		case word == "" || strings.EqualFold(word, "n") || strings.EqualFold(word, "no"):
			return inbox.Answer{Note: note}
		case number < 1 || number > len(offers):
		case offers[number-1].Block:
			return inbox.Answer{Offer: offers[number-1].ID}
		default:
			return inbox.Answer{Choice: inbox.Approve, Offer: offers[number-1].ID}
		}
	}
}
