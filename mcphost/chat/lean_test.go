package chat_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"assent/test/mcptest"
	"assent/test/modeltest"
)

// addEightServers adds servers with about as many tools, and as much text, as published ones have.
func (h *host) addEightServers() map[string]*mcptest.Server {
	servers := map[string]*mcptest.Server{}
	for _, thing := range strings.Fields("ticket invoice recipe playlist flight plant parcel lesson") {
		script := mcptest.Script{Instructions: strings.Repeat("Mind each "+thing+". ", 30)}
		for _, verb := range strings.Fields("list get create update delete search share rate copy label") {
			script.Tools = append(script.Tools, mcptest.Tool{
				Name:        verb + "_" + thing,
				Description: fmt.Sprintf("Lets you %s a %s of yours. %s", verb, thing, strings.Repeat("It has details. ", 15)),
				Schema: `{"type":"object","properties":{"id":{"type":"string",` +
					`"description":"Which one"},"note":{"type":"string"}},"required":["id"]}`,
			})
		}
		servers[thing], _ = h.addServer(thing+"s", script)
	}
	return servers
}

// fullBudgetBytes is what the three requests of the conversation below came to while the budget for tools was always filled.
const fullBudgetBytes = 93_839

func TestWithManyServersOnlyWhatIsRelevantIsSent(t *testing.T) {
	h := newHost(t, modeltest.Start(t))
	servers := h.addEightServers()
	h.say("Is my parcel on its way?", use("get_parcel", `{"id":"7"}`), say("Yes."))
	h.say("Good.", say("Anything else?"))
	bytes := 0
	for _, r := range h.mock.Requests() {
		bytes += len(r.Body)
	}
	t.Log(bytes, "bytes")
	assert.LessOrEqual(t, bytes, fullBudgetBytes/2)
	first := h.mock.Requests()[0]
	assert.NotZero(t, first.Tool("run_command"))
	assert.Zero(t, first.Tool("get_recipe"))
	assert.Contains(t, first.Texts("user")[0], "Mind each parcel")
	assert.NotContains(t, first.Texts("user")[0], "Mind each recipe")
	assert.Regexp(t, `\nrecipes: (\w+_recipe, ){4}6 more\n`, first.Texts("user")[0])

	assert.JSONEq(t, `{"type":"object","properties":{"id":{"type":"string"}},"required":["id"]}`, string(first.Tool("label_parcel").Schema))
	h.say("Go on", use("label_parcel", `{}`), use("find_tools", `{"query":"send a fax"}`),
		use("find_tools", `{"query":"rate a recipe"}`), say("Done."))
	last := h.mock.Last()
	assert.Len(t, servers["parcel"].Calls(), 1)
	assert.Contains(t, string(last.Tool("label_parcel").Schema), "Which one", "a tool that was offered in outline is expanded when misused")
	assert.True(t, strings.HasPrefix(last.Results()[2], "None."), last.Results()[2])
	assert.Contains(t, last.Tool("rate_recipe").Description, "details")
	assert.Contains(t, last.Texts("user")[0], "Mind each recipe")
}
