package gateway

import (
	"encoding/base64"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"assent/mcphost/result"
	"assent/policy"
	"assent/policy/problem"
	"assent/policy/rawjson"
)

const (
	sayAwaitsAnswer = "Waiting for approval, not run. The user must answer in Assent's window, or with \"assent inbox\" in a terminal. " +
		"Tell them so, and do not answer for them. If they approve, it runs once. " +
		"Make the very same call again to wait on, or to get its result."
	sayAwaitsResult = "Not finished yet: Assent goes on with this call. " +
		"Make the very same call again to get its result. That does not run it a second time."
	sayAwaitsFollowUp = sayAwaitsResult + " A server is waiting for the user to answer a question in Assent. Tell them so."
	sayNothingStaged  = "Nothing is staged on this connection, so there is nothing to apply."
	sayStaged         = "Any change to files is staged, not real. When the whole task is done, call " + applyAlias + "."
)

func say(text string) *mcp.CallToolResult {
	return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: text}}}
}

func refuse(text string) *mcp.CallToolResult {
	refusal := say(text)
	refusal.IsError = true
	return refusal
}

// answer words an outcome for the app's model. Whatever did not succeed is an error, also a call that only waits.
func (o outcome) answer() *mcp.CallToolResult {
	switch {
	case o.unfinished == awaitsAnswer:
		return refuse(sayAwaitsAnswer)
	case o.unfinished == awaitsResult:
		return refuse(sayAwaitsResult)
	case o.unfinished == awaitsFollowUp:
		return refuse(sayAwaitsFollowUp)
	case len(o.replies) == 0 && o.err != nil:
		return refuse("Error: nothing was run for this request. " + problem.Of(o.err).Error())
	case len(o.replies) == 0:
		return say(sayNothingStaged)
	}
	reply := o.replies[len(o.replies)-1]
	if reply.Paused {
		return refuse(sayAwaitsAnswer)
	}
	var lines []string
	if !o.made.IsZero() {
		lines = append(lines, "A note from Assent: this is how the same call ended, which you made earlier and which was dealt with at "+
			o.made.Local().Format("15:04")+". It was not run again.")
	}
	for _, review := range reply.Reviews {
		lines = append(lines, "A note from Assent: the staged changes had to be reviewed before this call.", review.Text)
	}
	if lines = append(lines, reply.Text); reply.Staged {
		lines = append(lines, sayStaged)
	}
	if o.err != nil {
		lines = append(lines, "A note from Assent: "+problem.Of(o.err).Error())
	}
	if len(lines) > 1 || reply.Problem != nil {
		reply.Structured = "" // Some apps show their model that alone, and so would drop Assent's words. The text has all of it.
	}
	answer := say(strings.Join(lines, "\n"))
	answer.IsError = reply.Status != policy.Succeeded
	return withData(answer, reply)
}

// withData adds a reply's pictures, sounds and structured content. The older protocol takes only an object, and the text has the rest.
func withData(answer *mcp.CallToolResult, reply result.Reply) *mcp.CallToolResult {
	for _, image := range reply.Images {
		if data, err := base64.StdEncoding.DecodeString(image.Data); err == nil {
			answer.Content = append(answer.Content, &mcp.ImageContent{Data: data, MIMEType: image.MIME})
		}
	}
	for _, sound := range reply.Sounds {
		if data, err := base64.StdEncoding.DecodeString(sound.Data); err == nil {
			answer.Content = append(answer.Content, &mcp.AudioContent{Data: data, MIMEType: sound.MIME})
		}
	}
	if strings.HasPrefix(reply.Structured, "{") && jsontext.Value(reply.Structured).IsValid(rawjson.Lenient()) {
		answer.StructuredContent = jsontext.Value(reply.Structured)
	}
	return answer
}
