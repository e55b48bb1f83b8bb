package window

import (
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"assent/store"
	"assent/test/mcptest"
	"assent/test/modeltest"
	"assent/test/registrytest"
)

func TestFindingAServer(t *testing.T) {
	t.Parallel()
	s := settled(t)
	mock := registrytest.New(t,
		registrytest.Item("active",
			`{"name":"io.github.acme/calendar","title":"Acme Calendar","description":"Books <b>rooms</b>.","version":"1.2.0",
			"repository":{"url":"https://example.com/acme"},
			"packages":[{"registryType":"npm","identifier":"@acme/calendar","version":"1.2.0",
			"packageArguments":[{"type":"named","name":"--days","format":"number"},{"type":"named","name":"--quiet","format":"boolean"}],
			"environmentVariables":[{"name":"ACME_KEY","description":"From your Acme account.","isRequired":true,"isSecret":true}]}]}`),
		registrytest.Item("active", `{"name":"com.example/calendar","description":"Keeps dates.","version":"1.0.0",
			"packages":[{"registryType":"nuget","identifier":"Dates","version":"1.0.0"}]}`))
	s.Call(nil, "SetRegistry", registrytest.New(t).URL)
	s.press("Servers")
	s.press("Add a server")
	s.Role("button", "Excel").Wait()
	s.look("directory-start")

	t.Log("a word is searched for, and not taken for a program")
	s.Role("textbox", "Command").Fill("calendar")
	s.press("Continue")
	s.dialog().Text("CalDAV calendar").Wait()
	s.press("Use another registry")
	s.Role("textbox", "Address").Fill(mock.URL)
	s.press("Save")
	s.Role("dialog", "Use another registry").WaitGone()
	s.look("directory-found")
	require.Empty(t, mock.Requests())

	t.Log("a listed server has a form, and the search outlasts a look at it")
	s.press("Calendar")
	s.Role("textbox", "CalDAV address").Wait()
	s.look("directory-entry")
	s.press("Back")

	t.Log("the registry is asked on request, and its entries are unvetted")
	s.press("Search the registry")
	s.dialog().Text("Books <b>rooms</b>.").Wait()
	s.dialog().Text("It cannot be added from here").Wait()
	s.look("directory-registry")
	s.press("Acme Calendar")
	s.Role("alert", "").Text("Unvetted").Wait()
	s.CSS("[type=password]").Fill("a-dummy-key")
	s.Role("combobox", "quiet").Choose("Yes")
	s.Role("textbox", "days").Fill("a week")
	s.look("directory-unvetted")
	s.press("Add and review")
	s.dialog().Text("Give a number").Wait()
	s.Role("textbox", "days").Fill("7")
	s.press("Add and review")
	s.dialog().Text("npx -y @acme/calendar@1.2.0 --days 7 --quiet").Wait()
	s.dialog().Text("It is unvetted").Wait()
	s.look("directory-review")
	require.Len(t, mock.Requests(), 1)
}

func TestCorrectingAServer(t *testing.T) {
	t.Parallel()
	s := settled(t)
	s.write("wrong/a", "")
	s.write("right/a", "")
	wrong, right := s.path("wrong"), s.path("right")
	s.Call(nil, "AddServer", "notes", store.Entry{Command: "/bin/cat", Args: []string{wrong}})
	s.press("Servers")

	t.Log("an edit during review moves the grant, and a time limit must be whole")
	s.press("Review notes")
	s.dialog().Text("It can read and change " + wrong).Wait()
	s.press("Edit…")
	s.Role("textbox", "Arguments").Fill(right)
	s.dialog().Text("Time limits").Click()
	s.Role("textbox", "To start").Type("1.5")
	s.press("Save")
	s.dialog().Text("is not a whole number").Wait()
	s.Role("textbox", "To start").Fill("90")
	s.press("Save")
	s.dialog().Text("It can read and change " + right).Wait()
	require.NotContains(t, s.dialog().Content(), wrong)
	s.press("Not now")

	t.Log("a deleted folder is marked, and the server can be renamed")
	require.NoError(t, os.RemoveAll(right))
	s.Call(nil, "RenameServer", "notes", "diary")
	s.Text("Folder missing").Wait()
	s.press("diary")
	s.choose("More actions", "Rename…")
	s.Role("textbox", "Name").Fill("journal")
	s.press("Rename")
	s.Role("heading", "journal").Wait()
	s.look("folder-missing")

	t.Log("“Not now” ends a start that hangs")
	asked, dropped := make(chan bool, 8), make(chan bool, 8)
	hanging := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(io.Discard, r.Body)
		asked <- true
		<-r.Context().Done()
		dropped <- true
	}))
	t.Cleanup(func() { hanging.CloseClientConnections(); hanging.Close() })
	s.Call(nil, "AddServer", "slow", store.Entry{URL: hanging.URL, StartSeconds: 3600})
	s.press("Servers")
	s.press("Review slow")
	s.press("Connect and see its tools")
	s.Until("the server is asked", func() error { return expect(len(asked) > 0) })
	s.press("Not now")
	s.Until("every request is dropped", func() error { return expect(len(dropped) == len(asked)) })
}

func TestAServerIsOfferedTheFolderThatItNeeds(t *testing.T) {
	t.Parallel()
	s := settled(t)
	word := mcptest.New(t, mcptest.Script{Tools: []mcptest.Tool{{
		Name: "create_document", Description: "Create a new Word document.",
		Schema: `{"type":"object","properties":{"filename":{"type":"string"}}}`,
	}}})
	entry := word.Stdio()
	entry.Reach = store.Reach{Extra: []store.Root{{Path: word.Dir}}}
	s.Call(nil, "AddServer", "word", entry)
	var review struct{ Fingerprint string }
	s.Call(&review, "ReviewTools", "word", entry.Reach)
	s.Call(nil, "AcceptReview", "word", review.Fingerprint, []object{})

	s.ask("Write a letter.", calls(use("create_document", "filename", s.path("letter.docx"))), modeltest.Say("It has no such folder."))
	s.answered("It has no such folder.")
	require.Empty(t, word.Calls())
	s.Role("button", "Give it the folder "+filepath.Base(s.folder)).Wait()
	s.look("folder-offer")
	s.press("Give it the folder")
	s.dialog().Text("It can read and change " + s.folder).Wait()
}

func TestAServersFormWhileRunningByHand(t *testing.T) {
	t.Parallel()
	s := settled(t)
	s.serve("plain", mcptest.Script{Tools: []mcptest.Tool{{Name: "get_nothing"}}})
	shop := s.serve("shop", mcptest.Script{
		Resources: map[string]string{"shop://prices": "60 a tin."},
		Tools: []mcptest.Tool{{
			Name: "get_quote", Schema: `{"type":"object","properties":{"room":{"type":"string"}}}`, Do: mcptest.Elicit,
			JSON: `{"message":"Where shall it go?","requestedSchema":{"type":"object","required":["name"],"properties":{
				"name":{"type":"string","title":"Your name"},"mail":{"type":"string","title":"Mail","format":"email"}}}}`,
		}},
	})
	s.choose("Add to message", "resource")
	s.dialog().Text("shop://prices").Wait()
	s.press("Cancel")

	s.press("Servers")
	s.press("shop")
	s.press("get_quote")
	s.Role("textbox", "room").Fill("hall")
	s.Role("tab", "JSON").Click()
	s.press("Run")
	question := s.Role("dialog", "Question from shop")
	question.Role("textbox", "Mail").Fill("ada")
	s.press("Send answer")
	question.Text("“Your name” is required").Wait()
	question.Role("textbox", "Your name").Fill("Ada")
	s.press("Send answer")
	question.Text("valid email address").Wait()
	s.look("form-refused")
	s.press("Decide later")
	s.press("Answer its question")
	require.Equal(t, "Ada", question.Role("textbox", "Your name").Content())
	question.Role("textbox", "Mail").Fill("ada@example.com")
	s.press("Send answer")
	s.card("get_quote").Text("Done").Wait()
	require.JSONEq(t, `{"room":"hall"}`, string(shop.Calls()[0].Arguments))
}
