package invariants

import (
	"bytes"
	"context"
	"errors"
	"net"
	"net/http"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"assent/app"
	"assent/mcphost/chat"
	"assent/mcphost/model"
	"assent/mcphost/model/chatgpt"
	"assent/store"
	"assent/test/apptest"
	"assent/test/mcptest"
	"assent/test/modeltest"
)

type planState = modeltest.ChatGPTState

// subscriber is a user with a ChatGPT plan, whose browser agrees at once.
type subscriber struct {
	*host
	service *modeltest.ChatGPT
	form    app.ModelForm
}

func newSubscriber(t *testing.T) *subscriber {
	mock := modeltest.StartAs(t, modeltest.Options{API: "responses", Provider: model.ChatGPT})
	t.Setenv("ASSENT_CHATGPT_URL", mock.ChatGPT.URL)
	options := app.Options{Dir: filepath.Join(t.TempDir(), "data"), OpenURL: mcptest.Browse}
	h := &host{Host: apptest.Open(t, options, ""), t: t, model: mock}
	return &subscriber{h, mock.ChatGPT, app.ModelForm{Model: mock.Model()}}
}

func (s *subscriber) signIn(account string) chatgpt.SignedIn {
	s.t.Helper()
	done, err := s.SignInToChatGPT(s.t.Context(), account)
	require.NoError(s.t, err)
	s.form.Account = done.Account.ID
	return done
}

func subscribed(t *testing.T) *subscriber {
	s := newSubscriber(t)
	require.True(t, s.signIn("").First)
	require.NoError(t, s.AddModel(s.form))
	return s
}

// test sends one request, which the model answers if it arrives.
func (s *subscriber) test() error {
	s.model.Script(modeltest.Say("OK."))
	return s.TestModel(s.t.Context(), s.form)
}

func TestAPlanPaysForAWholeTurn(t *testing.T) {
	s := subscribed(t)
	offered, err := s.ListModels(t.Context(), s.form)
	require.NoError(t, err)
	assert.Equal(t, []model.Listed{{ID: modeltest.ID, Name: "Mock One", Context: 272000}, {ID: "a-small-one", Name: "Small"}}, offered)

	s.AddMock("weather", lookUp)
	thought := modeltest.Use(lookUp.Name, `{"city":"Bergen"}`)
	thought.Reasoning = "And there?"
	outlasting := modeltest.Step{Func: func(modeltest.Request) modeltest.Step {
		s.service.Expire()
		return thought
	}}
	assert.Equal(t, all(succeeded, succeeded),
		s.ask("What is the weather in Oslo and Bergen?", modeltest.Use(lookUp.Name, `{"city":"Oslo"}`), outlasting))
	assert.Equal(t, 1, s.service.State().Refreshes)

	token := strings.TrimPrefix(s.model.Last().Header.Get("Authorization"), "Bearer ")
	s.AddMock("leaky", returning(mailbox, "It is "+token))
	s.Approves()
	s.ask("Read my emails.", modeltest.Use(mailbox.Name, `{}`))
	assert.Contains(t, s.lastResult(), "It is [masked")
}

func TestAPlansTokenGoesOnlyToOpenAI(t *testing.T) {
	s := subscribed(t)
	elsewhere := modeltest.StartAs(t, modeltest.Options{API: "responses"})
	s.form.URL = elsewhere.URL
	require.ErrorContains(t, s.UpdateModel(s.form), "only at")
	require.ErrorContains(t, s.TestModel(t.Context(), s.form), "only at")
	assert.Zero(t, elsewhere.Connections())
}

func TestProcessesShareAPlansRefresh(t *testing.T) {
	s := subscribed(t)
	s.service.Expire()
	var asking sync.WaitGroup
	for _, h := range []*host{s.host, s.host, s.beside(), s.beside()} {
		asking.Go(func() {
			_, err := h.ListModels(t.Context(), s.form)
			assert.NoError(t, err)
		})
	}
	asking.Wait()
	assert.Equal(t, 1, s.service.State().Refreshes)
}

func TestARestoredBackupLeavesAPlansSignInToItsComputer(t *testing.T) {
	s := subscribed(t)
	var backup bytes.Buffer
	from, err := store.Open(s.Dir)
	require.NoError(t, err)
	_, err = from.Backup(&backup, "passphrase")
	require.NoError(t, errors.Join(err, from.Close()))
	dir := filepath.Join(t.TempDir(), "data")
	to, err := store.Open(dir)
	require.NoError(t, err)
	_, err = to.Restore(&backup, "passphrase")
	require.NoError(t, errors.Join(err, to.Close()))

	s.service.Expire()
	require.ErrorContains(t, open(t, dir, "").TestModel(t.Context(), s.form), "signed out")
	require.NoError(t, s.test())
}

// A scheduled run starts just after waking, when the token has run out. It tries again only for this kind of failure.
func TestAPlanThatCannotBeRenewedOfflineIsUnreachable(t *testing.T) {
	s := newSubscriber(t)
	s.service.Change(func(g *planState) { g.Seconds = 1 })
	s.signIn("")
	online := http.DefaultTransport
	defer func() { http.DefaultTransport = online }()
	http.DefaultTransport = &http.Transport{DialContext: func(context.Context, string, string) (net.Conn, error) {
		return nil, &net.OpError{Op: "dial", Err: errors.New("the network is down")}
	}}
	require.ErrorIs(t, s.TestModel(t.Context(), s.form), model.ErrUnreachable)
}

func TestOnlyARefusalEndsAPlansSignIn(t *testing.T) {
	s := newSubscriber(t)
	s.service.Change(func(g *planState) { g.Seconds = 1 })
	s.signIn("")
	s.service.Change(func(g *planState) { g.Down, g.Seconds = true, 3600 })
	require.ErrorContains(t, s.test(), "could not be renewed")
	s.service.Change(func(g *planState) { g.Down = false })
	require.NoError(t, s.test())

	s.service.Disconnect()
	require.ErrorContains(t, s.test(), "You are signed out of ChatGPT (ann@example.com)")
	assert.False(t, s.signIn(s.form.Account).First)
	require.NoError(t, s.test())
	assert.Equal(t, 1, s.service.State().Registrations)
}

func TestSigningOutOfAPlanSaysWhetherItWasConfirmed(t *testing.T) {
	s := subscribed(t)
	for down, sentence := range map[bool]string{false: "You signed out of ChatGPT.", true: "did not confirm"} {
		s.service.Change(func(g *planState) { g.Down = down })
		said, err := s.beside().SignOutOfChatGPT(t.Context(), s.form.Account)
		require.NoError(t, err)
		assert.Contains(t, said, sentence)
		require.ErrorContains(t, s.test(), "signed out")
		s.service.Change(func(g *planState) { g.Down = false })
		s.signIn(s.form.Account)
	}
	assert.Equal(t, 1, s.service.State().Revocations)
}

func TestAPlanThatWasNotAllowedIsNotUsed(t *testing.T) {
	s := newSubscriber(t)
	s.service.Change(func(g *planState) { g.Denies = true })
	_, err := s.SignInToChatGPT(t.Context(), "")
	require.ErrorContains(t, err, "access_denied")

	s.service.Change(func(g *planState) { g.Denies, g.NoPlan = false, true })
	done := s.signIn("")
	assert.True(t, done.Account.SignedIn && !done.Account.Plan && !done.First)
	require.ErrorContains(t, s.test(), "was not allowed to use")

	s.service.Change(func(g *planState) { g.NoPlan = false })
	assert.True(t, s.signIn(s.form.Account).First)
	require.NoError(t, s.test())
}

func TestAPlansIdentityIsChecked(t *testing.T) {
	s := newSubscriber(t)
	for claim, value := range map[string]any{"iss": "https://other.example", "aud": "other", "nonce": "other", "exp": 1} {
		s.service.Change(func(g *planState) { g.Claims = map[string]any{claim: value} })
		_, err := s.SignInToChatGPT(t.Context(), "")
		require.ErrorContains(t, err, "could not be verified", claim)
	}
	s.service.Change(func(g *planState) { g.Claims = nil })
	first := s.signIn("").Account
	assert.Equal(t, 1, s.service.State().Registrations, "an unfinished sign-in's client is used again")
	second := s.signIn("").Account
	assert.Equal(t, "ann@example.com (2)", second.Label)

	s.service.Change(func(g *planState) { g.Subject = "bob" })
	_, err := s.SignInToChatGPT(t.Context(), first.ID)
	require.ErrorContains(t, err, "another account than ann@example.com")
	accounts, err := s.ChatGPTAccounts()
	require.NoError(t, err)
	assert.Equal(t, []chatgpt.Account{first, second}, accounts)
}

func TestAPlansRefusals(t *testing.T) {
	s := subscribed(t)
	refusing := func(status int, code string) modeltest.Step {
		header := map[string]string{"X-Request-Id": "req_1", "Retry-After": "0"}
		return modeltest.Step{Status: status, Header: header, Body: `{"error":{"code":"subscription_sharing_` + code + `"}}`}
	}
	const limit = "subscription_sharing_usage_limit_exceeded"
	for _, c := range []struct {
		step modeltest.Step
		said string
	}{
		{refusing(http.StatusTooManyRequests, "usage_limit_exceeded"), chatgpt.UsageURL},
		{modeltest.Step{Events: []string{`{"type":"response.failed","response":{"error":{"code":"` + limit + `"}}}`}}, chatgpt.UsageURL},
		{refusing(http.StatusForbidden, "user_not_eligible"), "cannot use its plan in other apps. (Status 403, request req_1.)"},
		{modeltest.Step{Status: http.StatusForbidden, Body: `{"detail":"Not in this region."}`}, "Not in this region."},
	} {
		s.model.Script(c.step) // A second request would find no step, and fail the test.
		end, err := s.Send(t.Context(), s.conversation(), chat.Message{Text: "Hello."})
		require.NoError(t, err)
		require.ErrorContains(t, end.Problem, c.said)
	}
	unsupported := `{"error":{"code":"subscription_sharing_unsupported_capability","param":"reasoning"}}`
	s.ask("Hello.", refusing(http.StatusServiceUnavailable, "usage_unavailable"),
		modeltest.Step{Status: http.StatusBadRequest, Body: unsupported})
	assert.NotContains(t, string(s.model.Last().Body), `"reasoning":`)
}

func TestAPlansSamplingIsCappedHere(t *testing.T) {
	s := subscribed(t)
	s.AddMock("notes", with(note, mcptest.Sample, `{"messages":[{"role":"user","content":{"type":"text","text":"Go."}}],"maxTokens":10}`))
	s.Approves()
	s.model.Script(modeltest.Say(strings.Repeat("word ", 60) + "END"))
	detail, err := s.CallDetail(s.Ends(succeeded, "notes", note.Name, `{}`).ID)
	require.NoError(t, err)
	assert.Contains(t, detail.Record.Result, "word word")
	assert.NotContains(t, detail.Record.Result, "END")
}
