package chat_test

import (
	"strings"
	"testing"

	"assent/test/modeltest"

	"github.com/stretchr/testify/assert"
)

func TestASmallContextLeavesRoomToWork(t *testing.T) {
	for _, o := range []modeltest.Options{
		{Provider: "ollama", Context: 4096}, {Provider: "lmstudio", Context: 4096}, {Provider: "llamacpp", Context: 8192},
	} {
		t.Run(o.Provider, func(t *testing.T) {
			h := newHost(t, modeltest.StartAs(t, o))
			h.write("a.txt", strings.Repeat("apples and pears\n", 3000))
			h.say("Which fruit does a.txt name?", h.read("a.txt"), h.read("a.txt"), say("Apples and pears."))

			first, last := h.mock.Requests()[0], h.mock.Last()
			assert.Less(t, len(first.Body)/4, o.Context*45/100)
			for _, tool := range []string{"read_file", "write_file", "search_files"} {
				assert.NotEmpty(t, first.Tool(tool).Name, tool)
			}
			assert.Less(t, len(last.Body)/4, o.Context*4/5)
			assert.Contains(t, last.Messages[0].Text, "Which fruit")
			assert.Contains(t, last.Results()[1], "apples")
		})
	}
}

func TestAModelWithoutToolsCanStillTalk(t *testing.T) {
	h := newHost(t, modeltest.StartAs(t, modeltest.Options{Provider: "ollama", Context: 8192, NoTools: true}))
	h.say("Hello", say("Hello to you."))
	assert.Contains(t, h.mock.Last().System, "cannot use tools")
	h.say("More", say("More."))
	assert.Equal(t, []string{"Hello", "The model mock cannot use tools, so it can only talk.", "Hello to you.", "More", "More."}, h.course())
}

func TestAModelThatShortensANameIsToldTheWholeOne(t *testing.T) {
	h := newHost(t, modeltest.Start(t))
	h.say("Read a.txt", say(`<tool_call>{"name":"read_file","arguments":{"path":"a.txt"}}</tool_call>`), say("Sorry."))
	assert.Contains(t, h.mock.Last().Results()[0], "Did you mean folders__read_file?")
}
