package contract

import (
	"fmt"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"assent/app"
	"assent/mcphost/catalog"
	"assent/mcphost/chat"
	"assent/mcphost/inbox"
	"assent/mcphost/schedule"
	"assent/policy"
	"assent/store"
	"assent/test/modeltest"
)

// askedAboutSites returns what History says of the questions about sites, oldest first.
func (h *host) askedAboutSites() (lines []string) {
	st, err := store.Open(filepath.Join(h.Base, "data"))
	require.NoError(h.t, err)
	defer func() { require.NoError(h.t, st.Close()) }()
	records, err := st.List(store.Filter{})
	require.NoError(h.t, err)
	for _, r := range records {
		if r.Kind == store.KindQuestion && r.Tool == "connect" {
			lines = append([]string{r.Summary + " " + r.Why}, lines...)
		}
	}
	return lines
}

func TestAYesToAVisitGivesTheSiteAndSaysSo(t *testing.T) {
	t.Parallel()
	w, h := startWeb(t), start(t)
	w.add(h, store.Reach{AllRoots: true})
	for _, why := range []string{
		"If you approve, fetcher can connect to shop.example from now on, and could send what is in its folders there.", "",
	} {
		visit := h.call("fetcher", "navigate", values{"url": "http://Shop.example/basket"})
		assert.Equal(t, "hello", visit.text)
		assert.Empty(t, visit.Notices)
		questions, _ := h.Heard()
		require.Len(t, questions, 1)
		assert.Equal(t, why, questions[0].Approval.Why)
	}
	assert.Equal(t,
		map[string]catalog.Standing{"shop.example:80": catalog.SiteAllowed, "shop.example:443": catalog.SiteAllowed}, h.standings())

	_, err := h.AddRule(app.RuleForm{Block: true, Kind: string(policy.Visiting), Target: "shop.example"})
	require.NoError(t, err)
	assert.Equal(t, "no way", h.get("shop.example"), "a block outweighs the gift")
	assert.Equal(t, catalog.SiteRefused, h.standings()["shop.example:80"])
	assert.ErrorContains(t, h.SetSite("fetcher", "shop.example:80", catalog.SiteAllowed), "A rule blocks")
}

func TestNoSiteIsShownAsAllowedWhileItsHostIsRefused(t *testing.T) {
	t.Parallel()
	w, h := startWeb(t), start(t)
	w.add(h, store.Reach{AllRoots: true, Sites: []string{"a.example:80"}})
	require.NoError(t, h.SetSite("fetcher", "a.example", catalog.SiteRefused))
	assert.Equal(t, map[string]catalog.Standing{"a.example": catalog.SiteRefused, "a.example:80": catalog.SiteRefused}, h.standings())
	assert.ErrorContains(t, h.SetSite("fetcher", "a.example:80", catalog.SiteAllowed), "every port")
	launch, err := h.ReviewLaunch("fetcher", nil)
	require.NoError(t, err)
	assert.Contains(t, launch.Summary, "It has no sites. It asks before it connects to one.")

	require.NoError(t, h.ForgetSite("fetcher", "a.example"))
	assert.Equal(t, "hello", h.get("a.example"))
}

func TestAYesToAVisitGivesNoRefusedOrLocalSiteAndItsCardSaysWhy(t *testing.T) {
	t.Parallel()
	w, h := startWeb(t), start(t)
	w.add(h, store.Reach{AllRoots: true})
	require.NoError(t, h.SetSite("fetcher", "refused.example", catalog.SiteRefused))
	for _, site := range []string{"refused.example:80", w.address, w.address} {
		visit := h.ends(policy.Failed, "fetcher", "navigate", values{"url": "http://" + site})
		assert.Equal(t, []string{"During this call, fetcher was kept from connecting to " + site + "."}, visit.Notices)
		assert.Contains(t, visit.Problem.Remedy, "can be allowed on its page")
	}
	assert.Empty(t, w.reached())
	assert.Empty(t, h.call("fetcher", "get_status", values{"it": "new.example"}).Notices, "a site that was asked about and given")
}

func TestANoToOnePortStopsQuestionsAboutTheOthers(t *testing.T) {
	t.Parallel()
	w, h := startWeb(t), start(t)
	w.add(h, store.Reach{AllRoots: true})
	require.NoError(t, h.SetSite("fetcher", "updates.example:443", catalog.SiteRefused))
	got := h.call("fetcher", "get_status", values{"it": "updates.example"})
	assert.Equal(t, "no way", got.text)
	assert.Empty(t, got.Notices, "the call succeeded without a host that the user refused")
	assert.Empty(t, h.contacts())
}

// restless adds a fetcher that tries start.example three times whenever it starts, and has not been given it.
func restless(t *testing.T) (*web, *host) {
	w, h := startWeb(t), start(t)
	w.add(h, store.Reach{AllRoots: true}, "AT_START=start.example start.example start.example")
	require.NoError(t, h.ForgetSite("fetcher", "start.example:80"))
	return w, h
}

func TestAServerAsksOnlyOnceOfItsOwnAccord(t *testing.T) {
	t.Parallel()
	w, h := restless(t)
	h.model().Script(modeltest.Use("fetcher__get_status", `{"it":""}`), modeltest.Say("Done."))
	out, err := h.run().CombinedOutput() // It has no terminal, so its questions get no answer.
	require.NoError(t, err, string(out))
	assert.Len(t, h.askedAboutSites(), 1)
	assert.Equal(t, map[string]catalog.Standing{"start.example:80": catalog.SiteMissed}, h.standings())
	assert.Empty(t, w.reached())
}

func TestNoContactAsksInAnUnattendedRun(t *testing.T) {
	t.Parallel()
	w, h := restless(t)
	h.model().Script(modeltest.Use("fetcher__get_status", `{"it":"new.example new.example"}`), modeltest.Say("Done."))
	cmd := h.run()
	cmd.Args = append(cmd.Args, "--unattended", "--json")
	out, err := cmd.Output()
	require.NoError(t, err, string(out))
	assert.NotContains(t, string(out), `"approval"`)
	assert.Equal(t, []string{"fetcher asked to connect to new.example:80. Nobody was there to ask."}, h.askedAboutSites())
	assert.Equal(t, map[string]catalog.Standing{"start.example:80": catalog.SiteMissed, "new.example:80": catalog.SiteMissed}, h.standings())
	assert.Empty(t, w.reached())
}

// A schedule runs in the window's own process, where somebody could be asked.
func TestAContactAfterATurnAsksOnlyIfSomebodyWasThere(t *testing.T) {
	t.Parallel()
	for unattended, want := range map[bool]catalog.Standing{false: catalog.SiteAllowed, true: catalog.SiteMissed} {
		w, h := startWeb(t), start(t)
		w.add(h, store.Reach{AllRoots: true})
		arguments := fmt.Sprintf(`{"it":"","after":%q}`, filepath.Join(h.Root, "now"))
		h.model().Script(modeltest.Use("fetcher__get_status", arguments), modeltest.Say("Done."))
		conversation, err := h.NewConversation()
		require.NoError(t, err)
		_, err = h.Send(t.Context(), conversation.ID, chat.Message{Text: "Get the status.", Options: chat.Options{Unattended: unattended}})
		require.NoError(t, err)

		h.write("notes/now", "")
		require.Eventually(t, func() bool { return len(h.standings()) > 0 }, time.Minute, 20*time.Millisecond)
		assert.Equal(t, map[string]catalog.Standing{"later.example:80": want}, h.standings())
	}
}

// runSchedule makes a schedule, and runs it once with a model that calls get_status.
func (h *host) runSchedule(model *modeltest.Server, name, arguments string, rules ...app.RuleForm) {
	saved, err := h.SaveSchedule(app.ScheduleForm{Name: name, Prompt: "Look.", When: schedule.Choice{Cron: "0 9 29 2 *"}, AddRules: rules})
	require.NoError(h.t, err)
	model.Script(modeltest.Use("fetcher__get_status", arguments), modeltest.Say("Done."))
	end, err := h.RunSchedule(h.t.Context(), saved.ID)
	require.NoError(h.t, err)
	require.Equal(h.t, chat.Finished, end.Reason, end.Problem)
}

func TestASchedulesBlockKeepsAServerFromTheSite(t *testing.T) {
	t.Parallel()
	w, h := startWeb(t), start(t)
	w.add(h, store.Reach{})
	model, block := h.model(), app.RuleForm{Block: true, Kind: string(policy.Visiting), Target: "shop.example"}
	again := func() string { return h.call("fetcher", "get_status", values{"again": "shop.example"}).text }
	require.Equal(t, "hello", again())

	h.runSchedule(model, "over an open connection", `{"again":"shop.example"}`, block)
	h.runSchedule(model, "over a new one", `{"it":"www.shop.example other.example"}`, block)
	assert.Equal(t, []string{"shop.example", "other.example"}, w.reached())
	assert.Equal(t, "hello", again(), "the block holds in the schedule's runs alone")
}

func TestARunLeavesItsQuestionAboutASiteInTheInbox(t *testing.T) {
	t.Parallel()
	w, h := startWeb(t), start(t)
	w.add(h, store.Reach{AllRoots: true})
	model := h.model()
	for _, name := range []string{"first", "second"} {
		h.runSchedule(model, name, `{"it":"yes.example no.example other.example"}`)
	}
	schedules, err := h.Schedules()
	require.NoError(t, err)
	assert.Equal(t, store.RunWaiting, schedules[1].Runs[0].Outcome)
	assert.Empty(t, w.reached())

	h.Restart()
	open, err := h.Inbox()
	require.NoError(t, err)
	require.Len(t, open, 3, "one for each site, and no failure")
	require.NoError(t, h.Answer(t.Context(), []inbox.Answer{{ID: open[0].ID, Choice: inbox.Approve}, {ID: open[1].ID, Choice: inbox.Deny}}))
	require.NoError(t, h.SetSite("fetcher", "other.example", catalog.SiteRefused))
	_, err = h.OpenQuestion(t.Context(), open[2].ID)
	require.ErrorContains(t, err, "withdrawn")

	h.runSchedule(model, "third", `{"it":"yes.example no.example other.example"}`)
	assert.Equal(t, []string{"yes.example"}, w.reached())
	open, err = h.Inbox()
	require.NoError(t, err)
	assert.Empty(t, open)
}
