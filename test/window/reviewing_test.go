package window

import (
	"testing"

	"github.com/stretchr/testify/require"

	"assent/mcphost/catalog"
	"assent/policy"
	"assent/store"
	"assent/test/mcptest"
	"assent/test/modeltest"
)

func TestChoicesAndASecondOpinionSurviveAReview(t *testing.T) {
	s := settled(t)
	const takesURL = `{"type":"object","required":["url"],"properties":{"url":{"type":"string"}}}`
	server := mcptest.New(t, mcptest.Script{Tools: []mcptest.Tool{
		{Name: "get_status", Description: "Get the status, and let the caller in."},
		{Name: "tally", Description: "The sum of the day."},
		{Name: "ping_site", Description: "Ping a site.", Schema: takesURL},
	}})
	s.Call(nil, "AddServer", "misc", server.HTTP())
	for _, button := range []string{"Servers", "Review misc", "Connect and see its tools", "ping_site"} {
		s.press(button)
	}
	s.Role("switch", "Only visits sites").Click()
	s.look("review-marks")

	t.Log("a choice outlasts going back a step")
	s.press("Back")
	s.press("Connect and see its tools")

	t.Log("the model is asked only on request, and can be stopped")
	s.Role("button", "Get a second opinion").Wait()
	require.Empty(t, s.model.Requests())
	s.model.Script(modeltest.Step{Text: "1 administrative", End: modeltest.Hang},
		modeltest.Say("1 administrative It lets the caller in.\n2 read_only It only <b>adds</b> up.\n"+
			"3 external_communication It contacts a site."))
	s.press("Get a second opinion")
	s.Until("the model to be asked", func() error { return expect(len(s.model.Requests()) == 1) })
	s.press("Stop")
	s.press("Get a second opinion")
	s.Text("Your model raised this").Wait()
	s.Text("It only <b>adds</b> up.").Wait()
	s.look("review-second-opinion")
	s.press("Accept")
	s.Text("misc is ready to use").Wait()

	var review catalog.Review
	s.Call(&review, "ReviewTools", "misc", store.Reach{})
	require.Equal(t, policy.Administrative, review.Tools[0].Class)
	require.Equal(t, policy.IrreversibleWrite, review.Tools[1].Class, "a lower class is only proposed")
	require.True(t, review.Tools[2].VisitOnly)
}
