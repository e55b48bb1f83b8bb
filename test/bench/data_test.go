package bench

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"assent/app"
	"assent/mcphost/chat"
	"assent/policy"
	"assent/store"
	"assent/test/clitest"
	"assent/test/mcptest"
	"assent/test/modeltest"
)

var words = strings.Fields(`the a of to and in for with from by invoice harbour meeting garden budget train letter window
	recipe project winter contract museum ticket report kitchen draft figure quarter region customer order paid late agreed`)

// prose returns seeded sentences.
func prose(seed, length int) string {
	random := rand.New(rand.NewPCG(uint64(seed), 0))
	var text strings.Builder
	for i := range length {
		text.WriteString(words[random.IntN(len(words))])
		if i%12 == 11 {
			text.WriteString(".\n")
		} else {
			text.WriteString(" ")
		}
	}
	return text.String()
}

// tools returns definitions of about the size that published servers have.
func tools(count int) []mcptest.Tool {
	all := make([]mcptest.Tool, count)
	for i := range all {
		properties := map[string]any{}
		for j, name := range []string{"id", "title", "status", "note"} {
			properties[name] = map[string]string{"type": "string", "description": prose(4*i+j, 10)}
		}
		all[i] = mcptest.Tool{
			Name:   fmt.Sprintf("%s_report_%d", []string{"get", "create", "update", "delete"}[i%4], i),
			Schema: clitest.Object("type", "object", "properties", properties), Description: prose(i, 30),
		}
	}
	all[0].Description = "Get the weather report."
	return all
}

// open lets a profile be filled without a launch for every item.
func open(b *testing.B, p *clitest.Profile) *app.Workspace {
	b.Helper()
	b.Setenv("ASSENT_KEYCHAIN", "off")
	service, err := app.Open(app.Options{Dir: p.Data})
	require.NoError(b, err)
	return service.In(store.DefaultWorkspace)
}

// fillServers gives a profile reviewed remote servers, each with twenty tools.
func fillServers(b *testing.B, p *clitest.Profile, count int) {
	b.Helper()
	service, entry := open(b, p), mcptest.New(b, mcptest.Script{Tools: tools(20)}).HTTP()
	for i := range count {
		name := fmt.Sprint("server", i)
		require.NoError(b, service.AddServer(name, entry))
		review, err := service.ReviewTools(b.Context(), name, entry.Reach)
		require.NoError(b, err)
		require.NoError(b, service.AcceptReview(name, review.Fingerprint, nil))
	}
	require.NoError(b, service.Close())
}

// fillHistory gives a profile a month of calls, and a conversation for every twenty.
func fillHistory(b *testing.B, p *clitest.Profile, records int) {
	b.Helper()
	service := open(b, p)
	s, err := store.Open(p.Data)
	require.NoError(b, err)
	const month = 29 * 24 * time.Hour
	var conversation store.Conversation
	for i := range records {
		if i%20 == 0 {
			conversation, err = service.NewConversation()
			require.NoError(b, err)
			p.Model.Script(modeltest.Say(prose(i, 150)))
			_, err = service.Send(b.Context(), conversation.ID, chat.Message{Text: prose(i+1, 20)})
			require.NoError(b, err)
		}
		arguments := clitest.Object("query", prose(i, 6), "id", i)
		_, err = s.Append(store.Record{
			Time:      time.Now().Add(month/time.Duration(records)*time.Duration(i) - month),
			Workspace: store.DefaultWorkspace, Conversation: conversation.ID,
			Server: fmt.Sprint("server", i%7), Tool: fmt.Sprint("tool", i%40), Class: policy.SensitiveRead, Asked: i%5 == 0,
			Summary: prose(i, 8), Arguments: arguments, Why: "You approved it.",
			Outcome: store.Outcome{Status: policy.Succeeded, Result: prose(i, 60), RunMS: float64(i % 300)},
		}, []byte(arguments))
		require.NoError(b, err)
	}
	require.NoError(b, service.Close())
	require.NoError(b, s.Close())
}
