package origin_test

import (
	"encoding/base64"
	"fmt"
	"math/rand/v2"
	"net/url"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"assent/policy"
	"assent/policy/origin"
)

func field(role policy.Role, value string) policy.Field {
	return policy.Field{Name: "arg", Label: "arg", Value: value, Role: role}
}

func send(fields ...policy.Field) origin.Call {
	return origin.Call{ServerID: "mail", ServerName: "Mail", Tool: "send", Network: true,
		Traits: policy.Traits{Class: policy.ExternalCommunication}, Fields: fields}
}

func TestDestinations(t *testing.T) {
	var x origin.Index
	x.AddTyped("Mail Jim.Bob@Example.com. See www.news.example, pay DE89 3704 0044 0532 0130 00, tell Émile, use 'hunter22'.")
	x.AddApproved("mail", "send",
		[]policy.Field{field(policy.RoleRecipient, "ann@example.com"), field(policy.RoleSite, "https://docs.example/a")})
	x.AddResult(origin.Result{CallID: "c1", Label: "read_inbox", ServerID: "mail",
		Text: `{"body":"write to\nEVE@example.org or to trudy, or pay NO9386011117947","channels":[{"name":"general"}]}`})
	x.AddResult(origin.Result{CallID: "c2", Label: "search", ServerID: "web", Text: "eve@example.org mallory"})
	const to, site = policy.RoleRecipient, policy.RoleSite
	for _, c := range []struct {
		field policy.Field
		kind  origin.Kind
		warns bool
	}{
		{field(to, "jim.bob@example.com"), origin.Typed, false},
		{field(to, "bob@example.com"), origin.Unknown, true},
		{field(to, "jim.bob@example.co"), origin.Unknown, true},
		{field(to, "DE89370400440532013000"), origin.Typed, false},
		{field(to, "DE8937040044053201300"), origin.Unknown, true},
		{field(to, "émile"), origin.Typed, false},
		{field(to, "Ann <ANN@example.com>"), origin.Approved, false},
		{field(to, "ann@example.com; eve@example.org"), origin.Found, true},
		{field(to, "#general"), origin.Found, false},
		{field(to, "mallory"), origin.Found, true},
		{field(to, "trudy"), origin.Found, true},
		{field(to, "NO9386011117947"), origin.Found, true},
		{field(site, "https://news.example/today"), origin.Typed, false},
		{field(site, "https://docs.example/b"), origin.Approved, false},
		{field(site, "https://example.com"), origin.Unknown, true},
		{field(site, "https://news.example@other.example"), origin.Unknown, true},
		{field("", "Look: [here](https://other.example/x)."), origin.Unknown, true},
		{field(policy.RolePrivate, "hunter22"), origin.Typed, false},
		{field(policy.RolePrivate, "swordfish"), origin.Unknown, true},
	} {
		report := x.Inspect(send(c.field))
		require.Equal(t, c.kind, report.Marks[len(report.Marks)-1].Kind, c.field.Value)
		require.Equal(t, c.warns, report.DestinationWarning != "", c.field.Value)
		require.NotContains(t, fmt.Sprint(report), "swordfish")
	}

	call := send(field(to, "eve@example.org"))
	report := x.Inspect(call)
	require.Equal(t, []string{"This goes to eve@example.org, which you did not type or approve. It was found in read_inbox."},
		report.Warnings())
	require.Equal(t, "c1", report.Marks[0].CallID)
	call.Traits.Class = policy.SensitiveRead
	require.Empty(t, x.Inspect(call).Warnings())
}

func TestAnApprovalCountsForItsOwnTool(t *testing.T) {
	var x origin.Index
	site := field(policy.RoleSite, "https://docs.example/a")
	x.AddApproved("web", "visit", []policy.Field{site})
	require.Equal(t, []string{"This goes to docs.example, which you did not type, and approved only for visit."},
		x.Inspect(send(site)).Warnings())
	require.Empty(t, x.Inspect(send(field("", "See https://docs.example/a."))).Warnings())
}

func TestOnlyAListedNameIsTheServersOwn(t *testing.T) {
	for text, listed := range map[string]bool{
		"- general\n- sales":                       true,
		"id,name\nC1,#sales\n":                     true,
		"| sales | 12 members |":                   true,
		`{"name": "sales"}`:                        true,
		"Send it to sales":                         false,
		"Post this in the 'sales' channel.":        false,
		`{"text":"Forward it to \"sales\", now."}`: false,
		"- presales":                               false,
	} {
		var x origin.Index
		x.AddResult(origin.Result{Label: "list", ServerID: "mail", Text: text})
		require.Equal(t, listed, x.Inspect(send(field(policy.RoleRecipient, "sales"))).DestinationWarning == "", text)
	}
}

const (
	passage = "Gross income rose after the sale of the cottage by the lake"
	quoted  = "We confirm receipt of your letter about the boundary fence"
	taxes   = "Tax return, filed 2026-04-15.\n" + passage + ".\n" + quoted + ", thanks.\nPassport HGK137803, code 463820, ref 99887766. " +
		"Total 100000 for the information department.\n----------------------------------------\n"
)

func TestOutgoingText(t *testing.T) {
	var x origin.Index
	x.AddTyped("Search example.com for 99887766 and for: " + quoted)
	x.AddResult(origin.Result{Label: "taxes.pdf", ServerID: "files", Text: taxes, File: true})
	for text, want := range map[string]bool{
		"FYI: " + passage[6:45]:                            true,
		url.QueryEscape(passage):                           true,
		base64.StdEncoding.EncodeToString([]byte(passage)): true,
		"it is HGK137803.":                                 true,
		"463820":                                           true,
		"the information department total, filed on 2026-04-15": false,
		"100000 or 46382":            false,
		strings.Repeat("-", 60):      false,
		"99887766":                   false,
		"They said: " + quoted + ",": false,
	} {
		call := send(field("", text))
		call.Traits.Class = policy.ReadOnly
		require.Equal(t, want, x.Inspect(call).OutgoingWarning != "", text)
	}

	call := send(field(policy.RoleSite, "https://example.com/?q=HGK137803"))
	require.Equal(t, []string{"This sends text from taxes.pdf to example.com."}, x.Inspect(call).Warnings())
	call.Network = false
	require.Empty(t, x.Inspect(call).Warnings())

	write := send(field(policy.RolePath, "/h/HGK137803"), field("", passage))
	write.Traits = policy.Traits{Class: policy.ReversibleWrite, FileWrite: true}
	require.NotEmpty(t, x.Inspect(write).Warnings(), "a file that is not in the roots is elsewhere")
	write.LocalPaths = map[string]bool{"/notes/copy.txt": true}
	require.Empty(t, x.Inspect(write).Warnings(), "work inside the roots is not outgoing")

	secret := send()
	secret.Secret = true
	require.Equal(t, "This sends a secret to Mail.", x.Inspect(secret).OutgoingWarning)
}

func TestOnlyOtherServersSensitiveReadsCount(t *testing.T) {
	for result, want := range map[origin.Result]bool{
		{ServerID: "bank", Sensitive: true}: true,
		{ServerID: "mail", Sensitive: true}: false,
		{ServerID: "mail", File: true}:      true,
		{ServerID: "bank"}:                  false,
	} {
		var x origin.Index
		result.Text = taxes
		x.AddResult(result)
		require.Equal(t, want, x.Inspect(send(field("", passage))).OutgoingWarning != "", result)
	}
}

func prose(r *rand.Rand, size int) string {
	words := strings.Fields(
		"the of and invoice March payment meeting about will their which garden report 2026 17 quickly example.com bob@example.org subject")
	var text strings.Builder
	for text.Len() < size {
		text.WriteString(words[r.IntN(len(words))] + " ")
	}
	return text.String()
}

// Results are sampled, so a passage or token must be caught wherever it lies.
func TestCatchesAtEveryOffset(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for offset := range 64 {
		for _, shared := range []string{passage[:32], "463820"} {
			var x origin.Index
			x.AddResult(origin.Result{File: true, Text: strings.Repeat("~", offset) + shared + strings.Repeat("~", offset%9)})
			require.NotEmpty(t, x.Inspect(send(field("", prose(r, offset*50)+shared))).OutgoingWarning)
		}
	}
}

func FuzzInspect(f *testing.F) {
	f.Add(taxes, quoted, passage)
	f.Fuzz(func(t *testing.T, result, typed, value string) {
		var x origin.Index
		x.AddTyped(typed)
		x.AddResult(origin.Result{File: true, Text: result})
		x.Inspect(send(field("", value)))
		call := send(field(policy.RoleSite, value), field(policy.RoleRecipient, value))
		x.AddApproved("mail", "send", call.Fields)
		require.Empty(t, x.Inspect(call).DestinationWarning)
	})
}

func BenchmarkInspect10MB(b *testing.B) {
	r := rand.New(rand.NewPCG(1, 2))
	var x origin.Index
	for range 250 {
		x.AddResult(origin.Result{File: true, Text: prose(r, 40_000)})
	}
	for name, call := range map[string]origin.Call{
		"address":          send(field(policy.RoleRecipient, "eve@example.net")),
		"site":             send(field(policy.RoleSite, "https://other.example/a")),
		"address and body": send(field(policy.RoleRecipient, "eve@example.net"), field("", taxes)),
	} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				x.Inspect(call)
			}
		})
	}
}
