package model

import (
	"cmp"
	"regexp"
	"strings"
	"sync"

	"github.com/go-json-experiment/json/jsontext"
)

const (
	thinkOpen, thinkClose = "<think>", "</think>"
	callOpen, callClose   = "<tool_call>", "</tool_call>"
)

// tagReader finds the thinking and the calls that a model wrote as text, which a server
// passes on when it does not know the model's format. Thinking counts only at the very
// start, and a call only outside Markdown code.
//
// Some models' prompts end with the opening tag, so their replies have only the closing one. Until that
// comes, nothing tells thinking from an answer. The reader then guesses, and finish puts a wrong guess right.
type tagReader struct {
	draft *draft
	// tools says that the request offered tools, without which there can be no call.
	tools bool

	// opened is the guess that a reply without the opening tag begins with thinking. After finish, it is what this reply showed.
	opened bool

	// guessed says that the start had no tag, and that the server had not sent the thinking apart. whole is then all the text.
	guessed bool
	whole   strings.Builder

	begun, thinking, trimming, inCode bool
	// held is the end of what has come, while it may be the start of a tag.
	held string
	// calls is everything from the first call on.
	calls strings.Builder
}

func (r *tagReader) add(piece string) {
	const longestIndent = 64
	if r.guessed {
		r.whole.WriteString(piece)
	}
	if r.calls.Len() > 0 {
		r.calls.WriteString(piece)
		return
	}
	text := r.held + piece
	if r.held = ""; !r.begun {
		start := strings.TrimLeft(text, " \r\n")
		if len(start) < len(thinkOpen) && strings.HasPrefix(thinkOpen, start) && len(text) < longestIndent {
			r.held = text
			return
		}
		if r.begun = true; strings.HasPrefix(start, thinkOpen) {
			text, r.thinking = start[len(thinkOpen):], true
		} else if r.draft.reasoning.Len() == 0 {
			r.guessed, r.thinking = true, r.opened
			r.whole.WriteString(text)
		}
	}
	if r.thinking {
		thought, rest, closed := strings.Cut(text, thinkClose)
		if !closed {
			r.draft.addReasoning(r.hold(text, thinkClose))
			return
		}
		r.draft.addReasoning(thought)
		text, r.thinking, r.trimming = rest, false, true
	}
	if r.trimming {
		text = strings.TrimLeft(text, "\r\n")
		r.trimming = text == ""
	}
	r.answer(text)
}

// answer passes text on, up to the first call.
func (r *tagReader) answer(text string) {
	for r.tools {
		before, rest, found := strings.Cut(text, callOpen)
		if !found {
			text = r.hold(text, callOpen)
			break
		}
		if r.show(before); !r.inCode {
			r.calls.WriteString(callOpen + rest)
			return
		}
		r.show(callOpen)
		text = rest
	}
	r.show(text)
}

func (r *tagReader) show(text string) {
	r.inCode = r.inCode != (strings.Count(text, "`")%2 == 1)
	addPiece(&r.draft.text, r.draft.watcher.Text, text)
}

// hold keeps back the end of text if a tag could begin there, and returns the rest.
func (r *tagReader) hold(text, tag string) string {
	i := strings.LastIndexByte(text, '<')
	if i < 0 || !strings.HasPrefix(tag, text[i:]) {
		return text
	}
	r.held = text[i:]
	return text[:i]
}

// correctGuess reads the text again if it did not begin as was guessed.
func (r *tagReader) correctGuess() {
	d, text := r.draft, r.whole.String()
	if r.opened && r.thinking && d.ending == endComplete {
		d.reasoning.Reset()
		*r = tagReader{draft: d, tools: r.tools, begun: true}
		r.add(text)
	} else if end := endOfThinking(text); !r.opened && end >= 0 {
		d.text.Reset()
		d.reasoning.WriteString(text[:end])
		d.watcher = Watcher{} // It has been given this text already.
		*r = tagReader{draft: d, tools: r.tools, opened: true, begun: true, trimming: true}
		r.add(text[end+len(thinkClose):])
	}
}

// endOfThinking finds a closing tag that has no opening one, or returns -1. A tag does not count where
// the model only speaks of it: as a word, in quotes, in Markdown code or within a call.
func endOfThinking(text string) int {
	before, _, found := strings.Cut(text, thinkClose)
	if !found || strings.Contains(before, thinkOpen) || strings.TrimRight(before, " \t\"'“‘(") != before ||
		strings.Count(before, "`")%2 == 1 || strings.LastIndex(before, callOpen) > strings.LastIndex(before, callClose) {
		return -1
	}
	return len(before)
}

// finish gives the draft what was kept back.
func (r *tagReader) finish() {
	if r.guessed {
		r.correctGuess()
	}
	d := r.draft
	if r.thinking {
		d.addReasoning(r.held)
	} else {
		r.show(r.held)
	}
	sent := len(d.calls) > 0 // Some servers send a call properly and leave its text in as well.
	for _, block := range strings.Split(r.calls.String(), callOpen)[1:] {
		body, after, _ := strings.Cut(block, callClose)
		body = strings.TrimSpace(body)
		call, ok := writtenCall(body)
		switch {
		case r.inCode, !strings.HasPrefix(body, "{") && !strings.HasPrefix(body, "<function="): // The model only speaks of the tag.
			after = callOpen + block
		case sent, d.ending != endComplete:
		case ok:
			d.calls = append(d.calls, call)
		default:
			d.ending = endBadCall
		}
		if !blank(after) {
			r.show(after)
		}
	}
}

var (
	functionTag  = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?s)^<function=([^>\s]+)>(.*)</function>$`) })
	parameterTag = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?s)<parameter=([^>\s]+)>\n?(.*?)\n?</parameter>`) })
)

// writtenCall reads a call in JSON, as most open models write it, or in the tags that Qwen's coding models use.
func writtenCall(body string) (Call, bool) {
	if function := functionTag().FindStringSubmatch(body); function != nil {
		arguments := []byte("{")
		for _, parameter := range parameterTag().FindAllStringSubmatch(function[2], -1) {
			arguments = quoted(quoted(arguments, "", parameter[1], ":"), "", parameter[2], ",")
		}
		return Call{Name: function[1], Arguments: string(closeList(arguments, "}"))}, blank(parameterTag().ReplaceAllString(function[2], ""))
	}
	var call struct {
		Name       string         `json:"name"`
		Arguments  jsontext.Value `json:"arguments"`
		Parameters jsontext.Value `json:"parameters"`
	}
	err := decode([]byte(body), &call)
	return Call{Name: call.Name, Arguments: cmp.Or(string(call.Arguments), string(call.Parameters))}, err == nil && call.Name != ""
}
