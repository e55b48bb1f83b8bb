package policy_test

import (
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"assent/policy"
)

func now() time.Time { return time.Unix(1_800_000_000, 0).UTC() }

// abs makes a path absolute on any system.
func abs(path string) string {
	full, _ := filepath.Abs(filepath.FromSlash(path))
	return full
}

// request builds a call from pairs of argument and value.
func request(class policy.Class, pairs ...string) policy.Request {
	known := policy.Roles{"path": policy.RolePath, "dest": policy.RolePath, "url": policy.RoleSite, "to": policy.RoleRecipient}
	known["from"], known["cc"] = policy.RolePath, policy.RoleRecipient
	req := policy.Request{
		ServerID: "s", Tool: "tool", Fingerprint: "f", Conversation: "c", Now: now(), Traits: policy.Traits{Class: class, Roles: policy.Roles{}},
	}
	req.ServerName, req.ServerFingerprint = "files", "p"
	for pair := range slices.Chunk(pairs, 2) {
		name, value, role := pair[0], pair[1], known[pair[0]]
		if role == policy.RolePath {
			value = abs(value)
		}
		if role != "" {
			req.Traits.Roles[name] = role
		}
		req.Fields = append(req.Fields, policy.Field{Name: name, Label: name, Value: value, Role: role})
	}
	return req
}

func rule(block bool, argument string, kind policy.ConditionKind, values ...string) policy.Rule {
	r := policy.Rule{ID: "r", ServerID: "s", Tool: "tool", Fingerprint: "f", Conversation: "c", Block: block}
	if kind == policy.UnderFolder {
		values = []string{abs(values[0])}
	}
	if argument != "" {
		r.Conditions = []policy.Condition{{Argument: argument, Kind: kind, Values: values}}
	}
	return r
}

func decide(req policy.Request, rules ...policy.Rule) policy.Decision {
	return policy.Decide(req, policy.NewRuleSet("", rules))
}

func visit(url string) policy.Request {
	req := request(policy.ExternalCommunication, "url", url)
	req.Traits.VisitOnly = true
	return req
}

func TestConditions(t *testing.T) {
	const write, send = policy.ReversibleWrite, policy.ExternalCommunication
	var (
		folder, noFolder = rule(false, "path", policy.UnderFolder, "/h/Invoices"), rule(true, "path", policy.UnderFolder, "/h/Invoices")
		site, noSite     = rule(false, "url", policy.OnSite, "example.com"), rule(true, "url", policy.OnSite, "example.com")
		noEve            = rule(true, "to", policy.Exactly, "eve@example.com")
	)
	for name, c := range map[string]struct {
		req  policy.Request
		rule policy.Rule
		want policy.Verdict
	}{
		"inside":               {request(write, "path", "/h/Invoices/a/b"), folder, policy.Run},
		"same prefix":          {request(write, "path", "/h/Invoices2/a"), folder, policy.Ask},
		"one outside":          {request(write, "path", "/h/Invoices/a", "path", "/h/b"), folder, policy.Ask},
		"another target":       {request(write, "path", "/h/Invoices/a", "dest", "/h/b"), folder, policy.Ask},
		"argument absent":      {request(write), folder, policy.Ask},
		"not narrowed":         {request(write, "path", "/h/a"), rule(false, "", ""), policy.Ask},
		"nothing to narrow by": {request(write, "text", "x"), rule(false, "", ""), policy.Run},
		"one of a set":         {request(write, "repo", "b"), rule(false, "repo", policy.OneOf, "a", "b"), policy.Run},
		"site":                 {visit("HTTPS://Example.com:443/x"), site, policy.Run},
		"subdomain":            {visit("https://x.example.com"), site, policy.Ask},
		"port":                 {visit("https://example.com:8443"), site, policy.Ask},
		"user part":            {visit("https://example.com@other.example"), site, policy.Ask},
		"backslash":            {visit(`https://other.example\@example.com`), site, policy.Ask},
		"sending to a site":    {request(send, "url", "https://example.com"), site, policy.Ask},
		"block in a list":      {request(send, "to", "ann@example.com", "to", "EVE@example.com"), noEve, policy.Block},
		"block in one string":  {request(send, "to", "ann@example.com, Eve <eve@example.com>"), noEve, policy.Block},
		"block spares others":  {request(send, "to", "steve@example.com"), noEve, policy.Ask},
		"block, other case":    {request(write, "path", "/h/INVOICES/a"), noFolder, policy.Block},
		"block, parent moved":  {request(write, "path", "/h"), noFolder, policy.Block},
		"block, parent listed": {request(policy.ReadOnly, "path", "/h"), noFolder, policy.Block},
		"block a subdomain":    {visit("http://a.example.com.:81/"), noSite, policy.Block},
		"block the unreadable": {visit("http://0x7f.1/"), noSite, policy.Block},
		"block, same ending":   {visit("https://myexample.com"), noSite, policy.Ask},
	} {
		require.Equal(t, c.want, decide(c.req, c.rule).Verdict, name)
	}
}

func TestRuleScope(t *testing.T) {
	req := request(policy.SensitiveRead)
	require.Equal(t, policy.Decision{
		Verdict: policy.Run, Class: policy.SensitiveRead, Reason: "Your rule allows this: Allow tool, in one conversation.", Rule: "r",
	}, decide(req, rule(false, "", "")))
	for name, change := range map[string]func(*policy.Rule){
		"ended":        func(r *policy.Rule) { r.Ends = now() },
		"conversation": func(r *policy.Rule) { r.Conversation = "other" },
		"workspace":    func(r *policy.Rule) { r.Workspace = "other" },
		"server":       func(r *policy.Rule) { r.ServerID = "other" },
		"tool changed": func(r *policy.Rule) { r.Fingerprint = "other" },
	} {
		allow, block := rule(false, "", ""), rule(true, "", "")
		change(&allow)
		change(&block)
		require.Equal(t, policy.Ask, decide(req, allow).Verdict, name)
		require.Equal(t, name == "tool changed", decide(req, block).Verdict == policy.Block, name)
	}
	require.Empty(t, policy.Decide(policy.Request{}, nil).Verdict)
}

func TestFileWriteClass(t *testing.T) {
	req := request(policy.ReversibleWrite, "path", "/h/a")
	req.Traits.FileWrite = true
	require.Equal(t, policy.IrreversibleWrite, decide(req).Class)
	req.CreatesOnly = true
	require.Equal(t, policy.ReversibleWrite, decide(req).Class)
	req.Traits.Class, req.Covered = policy.IrreversibleWrite, true
	require.Equal(t, policy.ReversibleWrite, decide(req).Class)
	req.Traits.Class = policy.Administrative
	require.Equal(t, policy.Administrative, decide(req).Class)
}

func TestOffers(t *testing.T) {
	lasting := func(label string) []string {
		return []string{label + ", in this conversation", label + ", for a week", label + ", until you revoke it"}
	}
	write := request(policy.IrreversibleWrite, "path", "/h/Invoices/a.txt", "text", "x")
	write.Tool, write.Traits.FileWrite, write.Covered = "write_file", true, true
	list := request(policy.SensitiveRead, "path", "/h/Taxes")
	list.Folders = []string{abs("/h/Taxes")}
	for _, c := range []struct {
		req  policy.Request
		want []string
	}{
		{write, append(lasting("Allow writing under Invoices"), "Block writing under Invoices")},
		{list, slices.Concat(lasting("Allow reading under Taxes"),
			lasting("Allow all private reads from files")[:2], []string{"Block reading under Taxes"})},
		{visit("https://example.com/a"), []string{"Allow visiting example.com, in this conversation", "Block visiting example.com"}},
		{request(policy.ReversibleWrite, "repo", "web"), append(lasting("Allow tool for repo web"),
			"Allow tool, in this conversation", "Block tool")},
		{request(policy.ExternalCommunication, "to", "eve"), []string{"Block sending to eve"}},
		{request(policy.ReversibleWrite, "path", "/a"), []string{"Block tool"}},
	} {
		var labels []string
		for _, offer := range policy.RuleOffers(c.req) {
			labels = append(labels, offer.Label)
		}
		require.Equal(t, c.want, labels)
	}
}

func pick[T any](r *rand.Rand, from ...T) T { return from[r.IntN(len(from))] }

func anyValue(r *rand.Rand, argument string) string {
	switch argument {
	case "path", "dest":
		return pick(r, "/h", "/h/a", "/h/a/b", "/h/ab/c")
	case "url":
		return pick(r, "example.com", "a.example.com", "example.org", "file:///h")
	}
	return pick(r, "ann", "bob")
}

func anyRequest(r *rand.Rand) policy.Request {
	var pairs []string
	for range r.IntN(3) {
		argument := pick(r, "path", "dest", "url", "to", "repo")
		pairs = append(pairs, argument, anyValue(r, argument))
	}
	req := request(pick(r, policy.Classes...), pairs...)
	req.Traits.VisitOnly, req.Traits.FileWrite, req.Covered = pick(r, true, false), pick(r, true, false), pick(r, true, false)
	req.Warnings, req.MustAsk = pick(r, nil, nil, nil, []string{"Careful."}), pick(r, "", "", "", policy.AskUnknown)
	return req
}

func anyRule(r *rand.Rand, block bool) policy.Rule {
	made := rule(block, "", "")
	made.Conversation = pick(r, "", "c", "other")
	for range r.IntN(3) {
		argument := pick(r, "path", "dest", "url", "to", "repo")
		kind := pick(r, policy.UnderFolder, policy.OnSite, policy.Exactly, policy.OneOf)
		made.Conditions = append(made.Conditions, rule(block, argument, kind, anyValue(r, argument)).Conditions...)
	}
	return made
}

func TestProperties(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	ran := map[policy.Class]int{}
	for range 20_000 {
		req := anyRequest(r)
		var rules []policy.Rule
		for i := range r.IntN(12) {
			made := anyRule(r, r.IntN(10) == 0)
			made.ID = fmt.Sprint(i)
			rules = append(rules, made)
		}
		before := decide(req, rules...)

		after := decide(req, slices.Insert(slices.Clone(rules), r.IntN(len(rules)+1), anyRule(r, true))...)
		require.Contains(t, []policy.Verdict{before.Verdict, policy.Block}, after.Verdict, "a block rule never allows more")

		if before.Verdict == policy.Run {
			ran[before.Class]++
			requireClassTableAllows(t, req, before, rules)
		}
		req.Warnings = nil
		for _, offer := range policy.RuleOffers(req) {
			require.Equal(t, map[bool]policy.Verdict{false: policy.Run, true: policy.Block}[offer.Rule.Block],
				decide(req, offer.Rule).Verdict, "an offer does what it says")
		}
	}
	require.Len(t, ran, 4, "each class that can skip its dialog did")
}

func requireClassTableAllows(t *testing.T, req policy.Request, d policy.Decision, rules []policy.Rule) {
	t.Helper()
	require.Empty(t, req.Warnings)
	require.Empty(t, req.MustAsk)
	if req.Traits.Class == policy.ReadOnly {
		return
	}
	used := rules[slices.IndexFunc(rules, func(r policy.Rule) bool { return r.ID == d.Rule })]
	require.False(t, used.Block)
	switch req.Traits.Class {
	case policy.SensitiveRead:
	case policy.ReversibleWrite, policy.IrreversibleWrite:
		require.True(t, (req.Traits.FileWrite && req.Covered) || (!req.Traits.FileWrite && req.Traits.Class == policy.ReversibleWrite))
		require.GreaterOrEqual(t, len(used.Conditions), len(req.Traits.Roles))
	case policy.ExternalCommunication:
		require.True(t, req.Traits.VisitOnly)
		require.Equal(t, req.Conversation, used.Conversation)
		require.True(t, slices.ContainsFunc(used.Conditions, func(c policy.Condition) bool { return c.Kind == policy.OnSite }))
	default:
		require.Fail(t, "ran unasked", req.Traits.Class)
	}
}

func TestGuardedPaths(t *testing.T) {
	for path, want := range map[string][2]bool{
		"/h/.SSH/config":               {true, true},
		"/h/.ssh/id_ed25519.pub":       {false, true},
		"/h/app/.env.local":            {true, false},
		"/h/app/.env.example":          {false, false},
		`C:\Users\a\.aws\credentials`:  {true, false},
		`C:\app\.env::$DATA`:           {true, false},
		`C:\app\.Git. \hooks\x`:        {false, true},
		"/h/.zshrc":                    {false, true},
		"/h/Library/LaunchAgents/a":    {false, true},
		"/h/p/.cursor/MCP.json":        {true, true},
		"/h/p/.vscode":                 {false, true},
		"/h/p/.vscode/notes.txt":       {false, false},
		"/h/p/.gitignore":              {false, false},
		"/h/environment/keynote.txt":   {false, false},
		"/h/docs/credentials-guide.md": {false, false},
		"":                             {false, false},
	} {
		require.Equal(t, want, [2]bool{policy.HoldsCredentials(path), policy.RunsLater(path)}, path)
	}
}

func FuzzSiteOf(f *testing.F) {
	for _, address := range []string{"example.com/a?b=http://c", "http://[::1]:80/", "https://Bücher.example.", "a://"} {
		f.Add(address)
	}
	f.Fuzz(func(t *testing.T, address string) {
		require.NotRegexp(t, `[/\\@?# A-Z]`, policy.SiteOf(address))
	})
}

func BenchmarkDecide1000RulesOnOneTool(b *testing.B) {
	var rules []policy.Rule
	for i := range 1000 {
		rules = append(rules, rule(i%2 == 0, "path", policy.UnderFolder, fmt.Sprint("/h/", i)))
	}
	set, req := policy.NewRuleSet("", rules), request(policy.ReversibleWrite, "path", "/h/999/a")
	for b.Loop() {
		policy.Decide(req, set)
	}
}
