package model_test

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"assent/mcphost/model"
	"assent/test/modeltest"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// offered returns a tool as a provider's mock received and accepted it.
func offered(t *testing.T, mock *modeltest.Server, client *model.Client, schema string) modeltest.Tool {
	t.Helper()
	mock.Script(modeltest.Say("OK"))
	th := client.Thread(model.ThreadOptions{Tools: []model.Tool{
		client.Define("tool", "Does it.", []byte(schema)), client.Abridge("short", schema, []byte(schema)),
	}})
	th.Add(user("Go."))
	ask(t, th)
	return mock.Last().Tool("tool")
}

func parameter(schema string) string { return `{"type":"object","properties":{"p":` + schema + `}}` }

type mapping struct{ provider, from, to, note string }

func mappings() map[string]mapping {
	one := func(provider, from, to string) mapping { return mapping{provider, parameter(from), parameter(to), ""} }
	return map[string]mapping{
		"a choice at the top": {
			"anthropic",
			`{"oneOf":[{"properties":{"id":{"type":"integer"},"by":{"const":"id"}},"required":["id"]},
				{"properties":{"slug":{"type":"string"},"by":{"const":"slug"}},"required":["slug"]}]}`,
			`{"type":"object","properties":{"id":{"type":"integer"},"by":{"type":"string","enum":["id","slug"]},"slug":{"type":"string"}}}`,
			"Give one of: id; or slug.",
		},
		"allOf and a reference at the top": {
			"anthropic", `{"allOf":[{"$ref":"#/$defs/a~1b"},{"required":["p","ghost"]}],"$defs":{"a/b":{"properties":{"p":{"type":"string"}}}}}`,
			`{"type":"object","properties":{"p":{"type":"string"}},"required":["p"]}`, "",
		},
		"a parameter name that Anthropic refuses": {
			"anthropic", `{"properties":{"$top":{"type":"integer"},"p":{"type":"string"}},"required":["$top"]}`,
			parameter(`{"type":"string"}`), `{"$top":{"type":"integer"}},"required":["$top"]`,
		},
		"a parameter name that Gemini refuses": {
			"gemini", `{"properties":{"page-id":{"type":"integer"},"2fa":{"type":"string"},"p":{"type":"string"}}}`,
			parameter(`{"type":"string"}`), `"page-id":{"type":"integer"},"2fa"`,
		},
		"repeats": one("anthropic", `{"type":["string","string"]}`, `{"type":"string"}`),
		"keywords at depth, and properties named like them": one("gemini",
			`{"type":"array","items":{"$schema":"x","additionalProperties":false,"propertyNames":{},
				"properties":{"additionalProperties":{"type":"number","exclusiveMinimum":0},"const":{"type":"string","format":"uri"}}}}`,
			`{"type":"array","items":{"type":"object","properties":{"additionalProperties":{"type":"number"},"const":{"type":"string"}}}}`),
		"a nullable type":      one("gemini", `{"type":["string","null"]}`, `{"nullable":true,"type":"string"}`),
		"a choice with null":   one("gemini", `{"anyOf":[{"type":"integer"},{"type":"null"}]}`, `{"nullable":true,"type":"integer"}`),
		"several types":        one("gemini", `{"type":["string","integer"]}`, `{"anyOf":[{"type":"string"},{"type":"integer"}]}`),
		"an enum of numbers":   one("gemini", `{"type":"integer","enum":[1,2]}`, `{"type":"integer"}`),
		"lookahead":            one("openai", `{"type":"string","pattern":"^(?!tmp-)[a-z-]+$"}`, `{"type":"string"}`),
		"a backreference":      one("openai", `{"type":"string","pattern":"(a)\\1"}`, `{"type":"string"}`),
		"a plain pattern":      one("openai", `{"type":"string","pattern":"^(?:a|b)\\d$"}`, `{"type":"string","pattern":"^(?:a|b)\\d$"}`),
		"a list without items": one("openai", `{"type":"array"}`, `{"type":"array","items":{}}`),
		"a tuple": one("openai", `{"items":[{"type":"string"},{"type":"number"}]}`,
			`{"type":"array","items":{"anyOf":[{"type":"string"},{"type":"number"}]}}`),
		"digits": one("openai", `{"type":"integer","maximum":12345678901234567890}`,
			`{"type":"integer","maximum":12345678901234567890}`),
		"wrong kinds of value":  one("openai", `{"type":"text","required":true,"minLength":"1","description":3}`, `{}`),
		"a remote reference":    one("openai", `{"$ref":"other.json#/a","description":"D"}`, `{"description":"D"}`),
		"what breaks a grammar": one("llamacpp", `{"type":"string","pattern":"\\d+","maxLength":100000}`, `{"type":"string"}`),
		"recursion": one("openai", `{"$ref":"#"}`,
			`{"type":"object","properties":{"p":{"type":"object"}}}`),
		"no parameters": {"gemini", `{"type":"object","properties":{}}`, `{"type":"object"}`, ""},
		"a map":         one("gemini", `{"type":"object","additionalProperties":{"type":"string"}}`, `{"type":"object"}`),
		"nothing":       {"openai", ``, `{"type":"object","properties":{}}`, ""},
		"not JSON":      {"openai", `{"type":`, `{"type":"object","properties":{}}`, ""},
	}
}

func TestSchemaMapping(t *testing.T) {
	for name, m := range mappings() {
		t.Run(name, func(t *testing.T) {
			mock, client := connect(t, modeltest.Options{Provider: m.provider})
			tool := offered(t, mock, client, m.from)
			assert.Equal(t, m.to, string(tool.Schema))
			assert.Contains(t, tool.Description, m.note)
		})
	}
}

func TestAnAbridgedToolKeepsEveryParameter(t *testing.T) {
	mock, client := connect(t, modeltest.Options{}, modeltest.Say("OK"))
	wordy := strings.Repeat("More on that. ", 20)
	schema := `{"properties":{"to":{"type":"array","items":{"type":"string"},"description":"` + wordy +
		`"},"as":{"enum":["a","b"]}},"required":["to"]}`
	th := client.Thread(model.ThreadOptions{Tools: []model.Tool{
		client.Abridge("long", "Note.\n\nSends a letter\n  by post. "+wordy, []byte(schema)), client.Abridge("brief", "Waits. Then stops.", nil),
	}})
	th.Add(user("Go."))
	ask(t, th)
	long := mock.Last().Tool("long")
	assert.Equal(t, "Note. Sends a letter by post. (abridged)", long.Description)
	assert.JSONEq(t, `{"type":"object","properties":{"to":{"type":"array","items":{"type":"string"}},`+
		`"as":{"type":"string","enum":["a","b"]}},"required":["to"]}`, string(long.Schema))
	assert.Equal(t, "Waits. Then stops.", mock.Last().Tool("brief").Description)
}

func TestDoublingReferencesStaySmall(t *testing.T) {
	var defs []string
	for i := range 60 {
		next := fmt.Sprintf(`{"$ref":"#/$defs/d%d"}`, i+1)
		defs = append(defs, fmt.Sprintf(`"d%d":{"allOf":[%[2]s,%[2]s],"properties":{"a":%[2]s,"b":%[2]s,"c":%[2]s}}`, i, next))
	}
	mock, client := connect(t, modeltest.Options{})
	tool := offered(t, mock, client, `{"$ref":"#/$defs/d0","$defs":{`+strings.Join(defs, ",")+`}}`)
	assert.LessOrEqual(t, len(tool.Schema), 8000)
	require.Contains(t, string(tool.Schema), `"c":`)
}

// FuzzSchema checks that no schema, in full or abridged, fails a request to any provider.
func FuzzSchema(f *testing.F) {
	all := mappings()
	for _, name := range slices.Sorted(maps.Keys(all)) {
		f.Add(all[name].from)
	}
	f.Fuzz(requireAccepted)
}

func requireAccepted(t *testing.T, schema string) {
	for _, o := range providers() {
		for _, mapped := range model.Mapped(o.Provider, schema) {
			require.True(t, jsontext.Value(mapped).IsValid(), "%s\n%s", schema, mapped)
			require.NoError(t, modeltest.CheckSchema(mapped, o), "%s\n%s: %s", schema, o.Provider, mapped)
		}
	}
}

// TestNoMixOfKeywordsFailsARequest reaches the combinations that mutating bytes rarely does.
func TestNoMixOfKeywordsFailsARequest(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 1500 {
		requireAccepted(t, randomSchema(random, 5))
	}
}

// randomSchema has, for each keyword, some forms of its value. An @ stands for a schema.
func randomSchema(random *rand.Rand, depth int) string {
	keywords := [][]string{
		{"type", `"object"`, `"array"`, `"string"`, `"null"`, `["array","null"]`, `["object","string","null"]`, `[]`},
		{"properties", `{}`, `{"a":@}`, `{"a":@,"$b":@}`, `{"a":false,"type":true}`},
		{"required", `["a"]`, `["a","$b","c"]`},
		{"items", `@`, `[@,@]`, `[]`, `true`},
		{"anyOf", `[@,@]`, `[@,{"type":"null"}]`, `[]`}, {"oneOf", `[@]`, `[@,@]`}, {"allOf", `[@,@]`},
		{"enum", `["a","b"]`, `["",1,null]`, `[null]`, `[]`}, {"const", `"a"`, `{}`},
		{"additionalProperties", `@`, `false`},
		{"$ref", `"#"`, `"#/properties/a"`, `"#/anyOf/0"`},
		{"format", `"uri"`, `"date-time"`}, {"pattern", `"\\d"`, `"(?=a)"`}, {"maxItems", `5000`}, {"exclusiveMinimum", `0`, `true`},
	}
	var members []string
	for _, i := range random.Perm(len(keywords))[:random.IntN(depth+1)] {
		value := keywords[i][1+random.IntN(len(keywords[i])-1)]
		for strings.Contains(value, "@") {
			value = strings.Replace(value, "@", randomSchema(random, depth-1), 1)
		}
		members = append(members, `"`+keywords[i][0]+`":`+value)
	}
	return "{" + strings.Join(members, ",") + "}"
}
