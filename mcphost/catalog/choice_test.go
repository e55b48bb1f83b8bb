package catalog_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"assent/mcphost/catalog"
	"assent/policy"
	"assent/policy/limits"
)

const (
	fetch = `{"name":"fetch","description":"Fetch a page.",
		"inputSchema":{"type":"object","required":["url"],"properties":{"url":{"type":"string"}}}}`
	unclear = `{"name":"zap","description":"Zap a page.",
		"inputSchema":{"type":"object","properties":{"a":{"type":"string"},"b":{"type":"string"}}}}`
)

func TestEveryChoiceSurvivesAcceptAndASecondReview(t *testing.T) {
	for _, class := range policy.Classes {
		for bits := range 1 << 5 {
			bit := func(i int) bool { return bits&(1<<i) != 0 }
			choice := catalog.Choice{Off: bit(0), Repeatable: bit(1), Traits: policy.Traits{
				Class: class, Roles: policy.Roles{"a": policy.RolePath, "b": policy.RoleSite},
				VisitOnly: bit(2), InPage: bit(3), FileWrite: bit(4),
			}}
			pin := pinned(t, offer(unclear), catalog.Pick{Name: "zap", Choice: choice})
			require.Equal(t, choice, again(pin, unclear).Tools[0].Choice)
			pin, _, err := catalog.Compare(catalog.Subject{Pin: pin}, offer(unclear, getTime)).Accept(nil)
			require.NoError(t, err)
			require.Equal(t, choice, pin.Items[0].Choice)
		}
	}
}

func TestAMarkNeedsAnArgumentThatItIsAbout(t *testing.T) {
	draft := catalog.Compare(catalog.Subject{}, offer(unclear))
	for says, traits := range map[string]policy.Traits{
		"is a file or folder": {Class: policy.IrreversibleWrite, FileWrite: true},
		"is a site":           {Class: policy.ExternalCommunication, VisitOnly: true},
	} {
		_, _, err := draft.Accept([]catalog.Pick{{Name: "zap", Choice: catalog.Choice{Traits: traits}}})
		require.ErrorContains(t, err, says)
	}
}

func TestAChangedToolKeepsAMarkOffAndSaysWhatLapsed(t *testing.T) {
	changed := func(tool string, choice catalog.Choice) catalog.Line {
		pin := pinned(t, offer(tool), catalog.Pick{Name: again(nil, tool).Tools[0].Name, Choice: choice})
		return again(pin, strings.Replace(tool, "a page", "any page", 1)).Tools[0]
	}
	suggested := again(nil, fetch).Tools[0].Choice
	require.True(t, changed(fetch, suggested).VisitOnly)
	careful := catalog.Choice{Traits: policy.Traits{Class: suggested.Class, Roles: policy.Roles{"url": policy.RolePrivate}}}
	require.Equal(t, careful, changed(fetch, careful).Choice)

	marked := policy.Traits{Class: policy.IrreversibleWrite, Roles: policy.Roles{"a": policy.RolePath}, FileWrite: true}
	line := changed(unclear, catalog.Choice{Traits: marked})
	require.False(t, line.FileWrite)
	require.Contains(t, line.Changes, "zap is no longer marked as only changing files.")
}

func unmasked(text string) string { return text }

func TestAnOpinionNeverLowersAClassNorOverrulesTheUser(t *testing.T) {
	for _, opinion := range policy.Classes {
		draft := catalog.Compare(catalog.Subject{}, offer(fetch))
		pin, _, err := draft.WithOpinions(draft.OpinionRequests(unmasked)[0], "1 "+string(opinion)).Accept(nil)
		require.NoError(t, err)
		if opinion == policy.Administrative {
			require.Equal(t, policy.Traits{Class: opinion, Roles: draft.Review.Tools[0].Roles}, pin.Items[0].Choice.Traits)
		} else {
			require.Equal(t, draft.Review.Tools[0].Choice, pin.Items[0].Choice)
		}
		require.Nil(t, draft.Review.Tools[0].Opinion, "the draft that was shown stays as it was")

		chosen := catalog.Choice{Traits: policy.Traits{Class: policy.ReadOnly}}
		draft = catalog.Compare(catalog.Subject{Pin: pinned(t, offer(fetch), catalog.Pick{Name: "fetch", Choice: chosen})}, offer(fetch))
		line := draft.WithOpinions(draft.OpinionRequests(unmasked)[0], "1 "+string(opinion)).Review.Tools[0]
		require.Equal(t, chosen, line.Choice)
		require.Equal(t, opinion, line.Opinion.Class)
	}
}

func TestOpinionsAreAskedForInBoundedMaskedRequests(t *testing.T) {
	var tools []string
	for i := range limits.OpinionTools + 1 {
		const form = `{"name":"get_%d","description":"hunter2\n%s","inputSchema":{"type":"object"}}`
		tools = append(tools, fmt.Sprintf(form, i, strings.Repeat("x", 2000)))
	}
	draft := catalog.Compare(catalog.Subject{}, offer(tools...))
	for _, request := range draft.OpinionRequests(strings.NewReplacer("hunter2", "masked").Replace) {
		require.Less(t, len(request.Text), limits.OpinionRequestBytes+2*limits.OpinionDefinitionBytes)
		require.NotContains(t, request.Text, "hunter2")
		require.Equal(t, len(request.Tools), strings.Count(request.Text, "\n"))
		reply := "0 administrative\n999 administrative\n"
		for i := range request.Tools {
			reply += fmt.Sprintln(i+1, policy.SensitiveRead)
		}
		draft = draft.WithOpinions(request, reply)
	}
	require.Equal(t, policy.SensitiveRead, draft.Review.Tools[limits.OpinionTools-1].Class)
	rest := draft.OpinionRequests(unmasked)
	require.Len(t, rest, 1)
	require.Equal(t, []string{fmt.Sprint("get_", limits.OpinionTools)}, rest[0].Tools)
}
