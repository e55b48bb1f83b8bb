package policy_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"assent/policy"
)

const (
	run   = policy.Run
	ask   = policy.Ask
	block = policy.Block
)

func about(blocks bool, activity policy.Activity, target string) policy.Rule {
	if activity.Role() == policy.RolePath {
		target = abs(target)
	}
	return policy.Rule{ID: "r", Conversation: "c", Block: blocks, Activity: activity, Targets: []string{target}}
}

func named(tool string, req policy.Request) policy.Request {
	req.Tool = tool
	return req
}

// fileWrite is a call that undo covers.
func fileWrite(tool string, pairs ...string) policy.Request {
	req := named(tool, request(policy.IrreversibleWrite, pairs...))
	req.Traits.FileWrite, req.Covered = true, true
	return req
}

func builtIn(req policy.Request, folders ...string) policy.Request {
	req.HidesBlocked, req.Roots = true, []string{abs("/h")}
	for _, folder := range folders {
		req.Folders = append(req.Folders, abs(folder))
	}
	return req
}

// changeSet takes each change as its kind, its path and, for a move, where from.
func changeSet(changes ...[]string) policy.Request {
	req := builtIn(fileWrite(policy.ApplyChanges))
	for i, change := range changes {
		for j, value := range change {
			member := []string{"kind", "path", "from"}[j]
			f := policy.Field{Name: "changes." + member, Label: fmt.Sprintf("changes[%d].%s", i+1, member), Value: value}
			if j > 0 {
				f.Value, f.Role = abs(value), policy.RolePath
			}
			req.Fields = append(req.Fields, f)
		}
	}
	return req
}

func TestRulesAboutAFolder(t *testing.T) {
	const in, out = "/h/p/Invoices/a", "/h/b"
	// The columns are the blocks on reading, writing, deleting and moving, then what allows writing, deleting, moving and changing.
	for want, calls := range map[string][]policy.Request{
		"B... ....": {
			request(policy.SensitiveRead, "path", in), request(policy.SensitiveRead, "path", "/h"),
			visit("file://" + abs(in)), named("send_mail", request(policy.ExternalCommunication, "to", "ann", "path", in)),
			fileWrite("copy_file", "from", in, "dest", out),
		},
		"BB.. R..R": {fileWrite("write_file", "path", in), fileWrite("editFile", "path", in), changeSet([]string{"changed", in})},
		"BB.. ....": {
			named("git_commit", request(policy.ReversibleWrite, "path", in)), fileWrite("write_file", "path", "/h/p/INVOICES/a"),
			builtIn(fileWrite("copy", "from", "/h/Invoices", "dest", "/h/p"), "/h/p"),
			changeSet([]string{"created", in}, []string{"deleted", out}),
		},
		"BBB. .R.R": {fileWrite("remove_files", "path", in), changeSet([]string{"deleted", in})},
		"BBB. ...R": {changeSet([]string{"created", in}, []string{"deleted", in + "b"})},
		"BBB. ....": {builtIn(fileWrite("delete", "path", "/h/p"))},
		"BB.B ..RR": {
			fileWrite("move_file", "path", in, "dest", in+"b"), changeSet([]string{"created", in}, []string{"moved", in + "/b", in + "b"}),
		},
		"BB.B ....": {fileWrite("rename", "path", out, "dest", in)},
		"BBBB ....": {fileWrite("move", "path", in, "dest", out), changeSet([]string{"moved", "/h/q", "/h/p"})},
		"BBBB ...R": {
			fileWrite("tidy", "path", in), fileWrite("delete_paragraph", "path", in), fileWrite("edit_file", "path", in, "action", "delete"),
		},
		".... ....": {
			builtIn(request(policy.SensitiveRead, "path", "/h")), builtIn(fileWrite("move", "from", out, "dest", "/h/p"), "/h/p"),
			changeSet([]string{"created", "/h/p"}), request(policy.SensitiveRead, "path", "/"), fileWrite("delete", "path", "/h/p/Invoices2"),
		},
	} {
		for _, req := range calls {
			got := ""
			for i, activity := range []policy.Activity{"reading", "writing", "deleting", "moving", "writing", "deleting", "moving", "changing"} {
				got += map[policy.Verdict]string{run: "R", ask: ".", block: "B"}[decide(req, about(i < 4, activity, "/h/p/Invoices")).Verdict]
			}
			require.Equal(t, want, got[:4]+" "+got[4:], "%s %v", req.Tool, req.Fields)
		}
	}
}

func TestAPathWithinAServiceIsNoFolderHere(t *testing.T) {
	req := request(policy.ReadOnly)
	req.Fields = []policy.Field{{Name: "path", Value: "src/main.go", Role: policy.RolePath}}
	require.Equal(t, run, decide(req, about(true, policy.Reading, "/h")).Verdict)
}

func TestSeveralRulesCoverOneCallAndABlockWins(t *testing.T) {
	req := changeSet([]string{"created", "/h/a/1"}, []string{"deleted", "/h/b/1"})
	rules := []policy.Rule{about(false, policy.Writing, "/h/a"), about(false, policy.Deleting, "/h/b")}
	require.Equal(t, run, decide(req, rules...).Verdict)
	require.Equal(t, block, decide(req, append(rules, about(true, policy.Deleting, "/h"))...).Verdict)
	req.Covered = false
	require.Equal(t, ask, decide(req, rules...).Verdict)
}

func TestBlockedRecipients(t *testing.T) {
	for value, want := range map[string]policy.Verdict{
		"EVE@example.com": block, "ann@example.com; Eve <eve@example.com>": block, "eve+bills@example.com": block, "eve@example.com.": block,
		`["ann@example.com",'eve@example.com']`: block, "team:eve@example.com;": block, "mailto:eve@example.com?subject=x": block,
		"#general": block, "+1 (555) 010-0100": block, "steve@example.com": ask, "eve@example.com.au": ask, "general-chat": ask,
	} {
		rule := policy.Rule{Block: true, Activity: policy.Sending, Targets: []string{"Eve <eve@example.com>", "general", "15550100100"}}
		require.Equal(t, want, decide(request(policy.ExternalCommunication, "to", "bob@example.com", "cc", value), rule).Verdict, value)
		require.Equal(t, run, decide(request(policy.ReadOnly, "to", value), rule).Verdict, "a search sends nothing")
	}
}

func TestBlockedSites(t *testing.T) {
	for address, want := range map[string]policy.Verdict{
		"https://A.example.com:8443/": block, "ftp://example.com": block, "//example.com": block, `/\example.com`: block,
		"view-source:https://example.com": block, "about:blank": run, "/issues/1": run, "https://example.org": run,
	} {
		require.Equal(t, want, decide(request(policy.ReadOnly, "url", address), about(true, policy.Visiting, "example.com")).Verdict, address)
	}
}

func grantOf(t *testing.T, req policy.Request, label string) policy.Rule {
	t.Helper()
	grants := slices.DeleteFunc(policy.RuleOffers(req), func(o policy.RuleOffer) bool { return !o.Grant })
	require.Len(t, grants, 1)
	require.Equal(t, label, grants[0].Label)
	return grants[0].Rule
}

func TestAGrantToWorkOnOneSite(t *testing.T) {
	navigate, click := visit("https://example.com/a"), named("click", request(policy.ExternalCommunication, "element", "Buy"))
	navigate.Browser, click.Browser, click.Traits.InPage, click.Page = true, true, true, "example.com"
	const label = "Allow visiting, clicking and typing on example.com with files, in this conversation"
	grant := grantOf(t, navigate, label)
	require.Equal(t, grant, grantOf(t, click, label))
	require.Equal(t, run, decide(click, grant).Verdict)
	require.Equal(t, ask, decide(click, about(false, policy.Visiting, "example.com")).Verdict)
	require.Equal(t, block, decide(click, grant, about(true, policy.Visiting, "example.com")).Verdict)
	for name, change := range map[string]func(*policy.Request){
		"another site":    func(r *policy.Request) { r.Page = "example.org" },
		"an unknown page": func(r *policy.Request) { r.Page = "" },
		"another server":  func(r *policy.Request) { r.ServerID = "other" },
		"changed tools":   func(r *policy.Request) { r.ServerFingerprint = "other" },
		"not in the page": func(r *policy.Request) { r.Traits.InPage = false },
		"running code":    func(r *policy.Request) { r.Traits.Class = policy.Administrative },
		"an upload":       func(r *policy.Request) { r.Fields = request("", "path", "/h/a").Fields },
	} {
		other := click
		change(&other)
		require.Equal(t, ask, decide(other, grant).Verdict, name)
	}
	grant.Conversation = ""
	require.Equal(t, ask, decide(click, grant).Verdict, "no lasting rule sends anything")
}

func TestOffersForAChangeSet(t *testing.T) {
	req := changeSet([]string{"created", "/h/Taxes/2026/a"}, []string{"moved", "/h/Taxes/old/b", "/h/Taxes/b"})
	grantOf(t, req, "Allow writing, moving and deleting under h, in this conversation")
	offers := policy.RuleOffers(req)
	require.Equal(t, "Always apply changes under Taxes, deletions included", offers[1].Label)
	require.Equal(t, "Block writing under Taxes", offers[2].Label)
	require.Equal(t, run, decide(changeSet([]string{"deleted", "/h/Taxes/c"}), offers[1].Rule).Verdict)
	require.Equal(t, ask, decide(changeSet([]string{"moved", "/h/Taxes/c", "/h/c"}), offers[1].Rule).Verdict)
}

func TestStoredBlocksWidenToTheirLabels(t *testing.T) {
	reads, writes := policy.Traits{Class: policy.SensitiveRead}, policy.Traits{Class: policy.IrreversibleWrite, FileWrite: true}
	for tool, c := range map[string]struct {
		traits policy.Traits
		want   policy.Activity
	}{
		"read_file": {reads, policy.Reading}, "write_file": {writes, policy.Writing}, "remove_file": {writes, policy.Deleting},
		"move": {writes, policy.Moving}, "git_commit": {policy.Traits{Class: policy.ReversibleWrite}, ""}, "gone": {want: policy.Reading},
	} {
		stored := rule(true, "path", policy.UnderFolder, "/h")
		stored.Tool = tool
		wide, _ := stored.Widened(c.traits)
		require.Equal(t, c.want, wide.Activity, tool)
		_, widened := wide.Widened(policy.Traits{})
		require.False(t, widened, "it keeps its meaning when its tool goes")
		stored.Block = false
		_, widened = stored.Widened(c.traits)
		require.False(t, widened, "an allow rule never widens")
	}
	inCopy := request(policy.ExternalCommunication, "to", "ann@example.com", "cc", "eve@example.com")
	require.Equal(t, block, decide(inCopy, rule(true, "to", policy.Exactly, "eve@example.com")).Verdict)
}

func FuzzABlockOnARecipientHolds(f *testing.F) {
	for _, recipient := range []string{"Eve <eve@example.com>", "+", "@", "a:b@c,'"} {
		f.Add(recipient)
	}
	f.Fuzz(func(t *testing.T, recipient string) {
		req := request(policy.ExternalCommunication, "to", recipient)
		require.Equal(t, block, decide(req, policy.RuleOffers(req)[0].Rule).Verdict)
	})
}

func BenchmarkDecide10000Changes(b *testing.B) {
	var changes [][]string
	for i := range 10_000 {
		changes = append(changes, []string{"moved", fmt.Sprint("/h/a/sorted/", i), fmt.Sprint("/h/a/", i)})
	}
	rules := []policy.Rule{about(false, policy.Changing, "/h/a")}
	for i := range 20 {
		rules = append(rules, about(true, policy.Reading, fmt.Sprint("/h/", i)))
	}
	req, set := changeSet(changes...), policy.NewRuleSet("", rules)
	for b.Loop() {
		policy.Decide(req, set)
	}
}
