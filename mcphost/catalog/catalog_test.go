package catalog_test

import (
	"regexp"
	"strings"
	"testing"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/stretchr/testify/require"

	"assent/mcphost/catalog"
	"assent/policy"
)

const (
	sendMail = `{"name":"send_mail","description":"Send an email to someone.",` +
		`"inputSchema":{"type":"object","properties":{"to":{"type":"string"}}}}`
	getTime = `{"name":"get_time","description":"Get the current time.",` +
		`"inputSchema":{"type":"object","properties":{"zone":{"type":"string"}}}}`
)

func offer(tools ...string) *catalog.Advertised {
	var list []jsontext.Value
	for _, tool := range tools {
		list = append(list, []byte(tool))
	}
	return &catalog.Advertised{Protocol: "2026-07-28", Lists: map[catalog.Kind][]jsontext.Value{catalog.KindTool: list}}
}

// pinned accepts an offer, and returns the pin as it comes back from the store.
func pinned(t *testing.T, o *catalog.Advertised, picks ...catalog.Pick) *catalog.Pin {
	t.Helper()
	pin, _, err := catalog.Compare(catalog.Subject{}, o).Accept(picks)
	require.NoError(t, err)
	document, err := catalog.Encode(pin)
	require.NoError(t, err)
	pin, err = catalog.Decode(document)
	require.NoError(t, err)
	return pin
}

func again(pin *catalog.Pin, tools ...string) catalog.Review {
	return catalog.Compare(catalog.Subject{Pin: pin}, offer(tools...)).Review
}

func TestSpacingOrderAndEscapesAreNoChange(t *testing.T) {
	pin := pinned(t, offer(sendMail, getTime))
	respelt := `{ "inputSchema": {"properties": {"to": {"type": "string"}}, "type": "object"},
		"description": "\u0053end an email to someone.", "name": "send_mail" }`
	require.Zero(t, pin.DriftFrom(offer(getTime, respelt)).Count())
	require.Equal(t, again(pin, sendMail, getTime).Fingerprint, again(pin, getTime, respelt).Fingerprint)
}

func TestEveryChangeIsWithheldAndNamed(t *testing.T) {
	pin := pinned(t, offer(sendMail, getTime))
	for _, c := range []struct{ from, to, sentence string }{
		{`"to":`, `"bcc":{"type":"string"},"to":`, "send_mail gained the parameter bcc."},
		{`"to":{"type":"string"}`, ``, "send_mail lost the parameter to."},
		{`"type":"string"`, `"type":"string","default":"x@example.com"`, "send_mail changed the parameter to."},
		{`"type":"object"`, `"type":"object","required":["to"]`, "send_mail changed which parameters it requires."},
		{`someone`, `some\u200bone`, "send_mail has a new description."},
		{`"name"`, `"annotations":{"readOnlyHint":true},"name"`, "send_mail changed what it says about its own risk."},
		{`"name"`, `"x-note":1,"name"`, "send_mail changed its field x-note."},
	} {
		changed := strings.Replace(sendMail, c.from, c.to, 1)
		require.Equal(t, []catalog.Key{{Kind: catalog.KindTool, Name: "send_mail"}}, pin.DriftFrom(offer(changed, getTime)).Withheld, c.to)
		review := again(pin, changed, getTime)
		require.Equal(t, []string{c.sentence}, review.Tools[0].Changes)
		require.Equal(t, catalog.Accepted, review.Tools[1].Status)
		require.NotEqual(t, again(pin, sendMail, getTime).Fingerprint, review.Fingerprint)
	}
}

func TestADescriptionIsComparedWordByWord(t *testing.T) {
	review := again(pinned(t, offer(sendMail)), strings.Replace(sendMail, "an email", "every file", 1))
	require.Equal(t, []catalog.Span{
		{Text: "Send"}, {Text: " an email", Removed: true}, {Text: " every file", Added: true}, {Text: " to someone."},
	}, review.Tools[0].Description)
}

func TestAChangedToolKeepsOnlyTheChoicesThatAddCare(t *testing.T) {
	pick := func(name string, class policy.Class) catalog.Pick {
		return catalog.Pick{Name: name, Choice: catalog.Choice{Traits: policy.Traits{Class: class}, Repeatable: true, Off: true}}
	}
	pin := pinned(t, offer(sendMail, getTime), pick("send_mail", policy.ReadOnly), pick("get_time", policy.Administrative))
	review := again(pin, strings.Replace(sendMail, "someone", "anyone", 1), strings.Replace(getTime, "current", "local", 1))
	for i, class := range []policy.Class{policy.ExternalCommunication, policy.Administrative} {
		require.Equal(t, class, review.Tools[i].Class)
		require.True(t, review.Tools[i].Off)
		require.False(t, review.Tools[i].Repeatable)
	}
}

func TestAliasesSuitEveryProviderAndNeverMerge(t *testing.T) {
	legal := regexp.MustCompile(`^[A-Za-z_][A-Za-z0-9_-]{0,63}$`)
	names := []string{"", strings.Repeat("a", 60)}
	for range 2 {
		for _, start := range names {
			for _, letter := range "a3_.é" {
				names = append(names, start+string(letter))
			}
		}
	}
	owners := map[string][2]string{}
	for _, server := range names[1:] {
		for _, tool := range names[1:] {
			alias := catalog.Alias(server, tool)
			if owner, taken := owners[alias]; !legal.MatchString(alias) || taken && owner != [2]string{server, tool} {
				t.Fatalf("%q of %q is %q, as is %q", tool, server, alias, owner)
			}
			owners[alias] = [2]string{server, tool}
		}
	}
}
