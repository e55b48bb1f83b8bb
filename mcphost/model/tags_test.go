package model

import (
	"slices"
	"strings"
	"testing"

	"assent/test/modeltest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// readTags returns what a text comes to when it arrives in pieces of a size.
func readTags(text string, size int) []string {
	d := &draft{ending: endComplete}
	d.tags = &tagReader{draft: d, tools: true}
	for piece := range slices.Chunk([]byte(text), size) {
		d.addText(string(piece))
	}
	d.tags.finish()
	got := []string{d.reasoning.String(), d.text.String()}
	if d.ending == endBadCall {
		return append(got, "unreadable")
	}
	for _, call := range d.calls {
		got = append(got, call.Name+call.Arguments)
	}
	return got
}

const writtenRead = `<tool_call>{"name":"read","arguments":{"path":"a"}}</tool_call>`

func TestThinkingAndCallsWrittenAsText(t *testing.T) {
	for text, want := range map[string][]string{
		"\n<think>1 < 2</think>\n\nYes.":                      {"1 < 2", "Yes."},
		"<think>No end </thi":                                 {"No end </thi", ""},
		"1 < 2.\n</think>\n\nYes.":                            {"1 < 2.\n", "Yes."},
		writtenRead + "</think>No.":                           {writtenRead, "No."},
		"Hm.</think>" + writtenRead:                           {"Hm.", "", `read{"path":"a"}`},
		"End with </think>.":                                  {"", "End with </think>."},
		"```\n</think>\n```":                                  {"", "```\n</think>\n```"},
		`<tool_call>{"name":"say","arguments":["a</think>"]}`: {"", "", `say["a</think>"]`},
		"<th":                                   {"", "<th"},
		"Write <think>, or <tool":               {"", "Write <think>, or <tool"},
		"<think>" + writtenRead + "</think>No.": {writtenRead, "No."},
		"Looking." + writtenRead + "\n" + writtenRead:         {"", "Looking.", `read{"path":"a"}`, `read{"path":"a"}`},
		`<tool_call> {"name":"read","parameters":{}}`:         {"", "", "read{}"},
		"```\n" + writtenRead + "\n```":                       {"", "```\n" + writtenRead + "\n```"},
		"The <tool_call> tag: `" + writtenRead + "`":          {"", "The <tool_call> tag: `" + writtenRead + "`"},
		`<tool_call>{"name":"read","arguments":{</tool_call>`: {"", "", "unreadable"},

		"<tool_call>\n<function=read>\n<parameter=path>\na\n</parameter>\n</function>\n</tool_call>": {"", "", `read{"path":"a"}`},
		"<tool_call><function=read><parameter=path>a</function></tool_call>":                         {"", "", "unreadable"},
	} {
		for _, size := range []int{1, 3, 1000} {
			assert.Equal(t, want, readTags(text, size), "%q in pieces of %d", text, size)
		}
	}
}

func TestThinkingWithOnlyItsClosingTag(t *testing.T) {
	const thought, plain = "Let me see.\n</think>\n\nYes.", "Yes."
	// Each reply is given with what is streamed as its answer.
	for id, replies := range map[string][][2]string{
		"DeepSeek-R1-Distill": {{thought, plain}, {plain, plain}, {plain, plain}},
		"unheard-of":          {{thought, thought}, {thought, plain}},
	} {
		mock := modeltest.StartAs(t, modeltest.Options{ID: id})
		c, err := New(mock.Model(), "dummy")
		require.NoError(t, err)
		defer c.Close()
		for _, r := range replies {
			mock.Script(modeltest.Say(r[0]))
			thread, streamed := c.Thread(ThreadOptions{}), ""
			thread.Add(Message{Role: User, Text: "Go."})
			reply, err := thread.Reply(t.Context(), Watcher{Text: func(piece string) { streamed += piece }})
			require.NoError(t, err)
			assert.Equal(t, plain, reply.Message.Text, id)
			assert.Equal(t, r[0] == thought, reply.Message.Reasoning != "", id)
			assert.Equal(t, r[1], streamed, id)
		}
	}
}

func TestAWrittenCallCountsOnlyInAWholeReplyOfAnOpenModel(t *testing.T) {
	calls := func(o modeltest.Options, end modeltest.End, withTools bool) int {
		mock := modeltest.StartAs(t, o, modeltest.Step{Text: writtenRead, End: end})
		c, err := New(mock.Model(), "dummy")
		require.NoError(t, err)
		defer c.Close()
		var options ThreadOptions
		if withTools {
			options.Tools = []Tool{c.Define("read", "Reads.", nil)}
		}
		thread := c.Measured(t.Context()).Thread(options)
		thread.Add(Message{Role: User, Text: "Go."})
		reply, _ := thread.Reply(t.Context(), Watcher{})
		return len(reply.Message.Calls)
	}
	assert.Equal(t, 1, calls(modeltest.Options{}, modeltest.Complete, true))
	assert.Equal(t, 1, calls(modeltest.Options{Provider: "ollama", Context: 4096}, modeltest.Complete, true))
	assert.Zero(t, calls(modeltest.Options{}, modeltest.Length, true))
	assert.Zero(t, calls(modeltest.Options{}, modeltest.Complete, false))
	assert.Zero(t, calls(modeltest.Options{Provider: "openai"}, modeltest.Complete, true))
}

// FuzzTags checks that how a text is split changes nothing, and that one without tags stays as it is.
func FuzzTags(f *testing.F) {
	f.Add("<think>a</think>`b`"+writtenRead, uint8(2))
	f.Fuzz(func(t *testing.T, text string, size uint8) {
		got := readTags(text, int(size)+1)
		if !strings.Contains(text, "think>") && !strings.Contains(text, callOpen) {
			require.Equal(t, []string{"", text}, got)
		}
		if len(text)-len(strings.TrimLeft(text, " \r\n")) < 50 { // A longer indent is not waited out.
			require.Equal(t, readTags(text, len(text)+1), got)
		}
	})
}
