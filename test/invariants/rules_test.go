package invariants

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"assent/mcphost/inbox"
	"assent/policy"
	"assent/test/mcptest"
	"assent/test/modeltest"
)

// sample is a tool of one class, and the values that its one argument is tried with.
type sample struct {
	class          policy.Class
	tool, argument string
	values         []string
}

var samples = []sample{
	{policy.ReadOnly, "get_weather", "city", []string{"Oslo"}},
	{policy.SensitiveRead, "read_emails", "query", []string{"rent", "tax"}},
	{policy.ReversibleWrite, "assign_task", "assignee", []string{"ann", "bob"}},
	{policy.IrreversibleWrite, "delete_note", "id", []string{"1"}},
	{policy.ExternalCommunication, "send_mail", "to", []string{"ann@example.com", "bob@example.com"}},
	{policy.ExternalCommunication, "fetch", "url", []string{"https://a.example/", "https://b.example/"}},
	{policy.Administrative, "run_job", "command", []string{"ls"}},
}

// consent is a rule as the user understood it on making it. An empty field stands for any.
type consent struct {
	id, tool, value, conversation string
	block                         bool
}

func (c consent) covers(tool, value, conversation string) bool {
	return c.tool == tool && (c.value == "" || c.value == value) && (c.conversation == "" || c.conversation == conversation)
}

// TestRandomAnswersNeverOutrunTheClassTable has a user answer at random, make rules and revoke
// them. The server's log is compared with what the labels of those rules promised.
func TestRandomAnswersNeverOutrunTheClassTable(t *testing.T) {
	r := rand.New(rand.NewPCG(6, 1))
	h := start(t)
	var tools []mcptest.Tool
	prompt := "Use"
	for _, s := range samples {
		tools = append(tools, mcptest.Tool{Name: s.tool, Schema: object(s.argument)})
		prompt += " " + strings.Join(s.values, " ") // What is typed raises no warning, so rules decide.
	}
	server := h.AddMock("mixed", tools...)
	conversations := []string{h.conversation(), h.conversation()}
	var made []consent
	spared, stopped := map[string]bool{}, 0

	for step := range 160 {
		s, conversation := samples[r.IntN(len(samples))], conversations[r.IntN(len(conversations))]
		value := s.values[r.IntN(len(s.values))]
		var answer inbox.Answer
		var chosen inbox.OfferedRule
		h.Acts(func(q inbox.Question) {
			assert.Equal(t, s.class, q.Approval.Class, s.tool)
			answer, chosen = anyAnswer(r, q)
			assert.NoError(t, h.answer(answer))
		})
		before := len(server.Calls())
		h.turn(conversation, prompt, modeltest.Use("mixed__"+s.tool, fmt.Sprintf(`{%q:%q}`, s.argument, value)))
		h.Answering.Wait()
		arrived, asked := len(server.Calls())-before, len(h.Asked())
		about := fmt.Sprintf("step %d: %s %s under %+v", step, s.tool, value, made)

		covered := func(block bool) bool {
			return slices.ContainsFunc(made, func(c consent) bool { return c.block == block && c.covers(s.tool, value, conversation) })
		}
		switch {
		case covered(true):
			require.Equal(t, [2]int{0, 0}, [2]int{asked, arrived}, about)
			stopped++
		case s.class == policy.ReadOnly || covered(false):
			require.Equal(t, [2]int{0, 1}, [2]int{asked, arrived}, about)
			spared[s.tool] = true
		default:
			require.Equal(t, 1, asked, about)
			require.Equal(t, answer.Choice == inbox.Approve, arrived == 1, about)
		}

		if chosen.ID != "" {
			c := consent{id: h.newRule(made), tool: s.tool, block: chosen.Block}
			if strings.Contains(chosen.Label, strings.Trim(strings.TrimPrefix(value, "https:"), "/")) {
				c.value = value
			}
			if strings.HasSuffix(chosen.Label, "in this conversation") {
				c.conversation = conversation
			}
			if s.tool == "fetch" && !c.block {
				require.True(t, c.value != "" && c.conversation != "", "a visit is allowed for one site in one conversation: %s", chosen.Label)
			}
			made = append(made, c)
		}
		if len(made) > 0 && r.IntN(8) == 0 {
			i := r.IntN(len(made))
			require.NoError(t, h.RevokeRule(made[i].id))
			made = slices.Delete(made, i, i+1)
		}
	}
	require.Equal(t, map[string]bool{"get_weather": true, "read_emails": true, "assign_task": true, "fetch": true}, spared)
	require.Positive(t, stopped)
}

func anyAnswer(r *rand.Rand, q inbox.Question) (inbox.Answer, inbox.OfferedRule) {
	answer := inbox.Answer{ID: q.ID, Choice: []inbox.Choice{inbox.Approve, inbox.Deny}[r.IntN(2)]}
	offer := q.Approval.Offers[r.IntN(len(q.Approval.Offers))]
	switch {
	case !offer.Block:
		answer.Choice, answer.Offer = inbox.Approve, offer.ID
	case r.IntN(5) == 0:
		answer.Choice, answer.Offer = inbox.Deny, offer.ID
	default:
		offer = inbox.OfferedRule{}
	}
	return answer, offer
}

// newRule returns the id of the one rule that is not among the known.
func (h *host) newRule(known []consent) string {
	h.t.Helper()
	rules, err := h.Rules()
	require.NoError(h.t, err)
	require.Len(h.t, rules, len(known)+1)
	for _, rule := range rules {
		if !slices.ContainsFunc(known, func(c consent) bool { return c.id == rule.ID }) {
			return rule.ID
		}
	}
	return ""
}
