package window

import (
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/require"

	"assent/test/mcptest"
	"assent/test/modeltest"
)

func TestForeignTextStaysText(t *testing.T) {
	t.Parallel()
	var requests atomic.Int32
	site := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { requests.Add(1) }))
	defer site.Close()
	const markup = `<img src=x class=foreign onerror=window.ran=1><script>window.ran=1</script>`
	s := settled(t)
	// The page's policy would stop a script anyway, so look for the elements themselves.
	s.Script(nil, `new MutationObserver(() => window.ran ||= !!document.querySelector(".foreign, body script"))
		.observe(document.body, { childList: true, subtree: true })`)
	server := s.serve("odd", mcptest.Script{Tools: []mcptest.Tool{{Name: "post" + markup, Description: "Posts. " + markup}}})

	s.ask(markup, modeltest.Step{Func: func(r modeltest.Request) modeltest.Step {
		post := slices.IndexFunc(r.Tools, func(tool modeltest.Tool) bool { return strings.Contains(tool.Name, "post") })
		return calls(use(r.Tools[post].Name, markup, markup, "file", "report\u202Efdp.exe"))
	}}, modeltest.Say(markup+"\n\n![a picture]("+site.URL+"/seen) and [a page]("+site.URL+"/page)"))
	s.approval().Role("heading", "post<img src=x").Wait()
	s.approval().Text("post" + markup).Wait()
	require.Equal(t, markup, s.approval().Role("definition", "").Content())
	require.Equal(t, "U+202E", s.approval().CSS("mark").Content())
	s.look("approval-foreign")
	s.press("Approve")
	s.answered("a page")
	require.Len(t, server.Calls(), 1)
	s.card("post").Role("button", "").Click()
	s.card("post").CSS(".well").Text("onerror").Wait()
	s.look("foreign")

	s.Role("link", "a page").Click()
	require.Contains(t, s.Role("dialog", "Open this link?").Content(), site.URL+"/page")
	s.press("Cancel")
	s.press("History")
	s.Text(markup).Wait()
	s.WaitFor("return !window.ran")
	require.Zero(t, requests.Load())
}
