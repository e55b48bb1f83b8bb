package args_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"assent/policy"
	"assent/policy/args"
	"assent/policy/limits"
)

func freeze(schema, proposed string, host args.Host) (*args.Frozen, error) {
	return args.NewSchema([]byte(schema)).Freeze([]byte(proposed), host)
}

const (
	owner = `{"properties":{"owner":{"$ref":"#/$defs/o"},"note":{"type":"string"},"n":{"type":["integer",` +
		`"null"]},"any":{}},"$defs":{"o":{"type":"object","properties":{"id":{"type":"integer"},"tags":{"type":"array"}}}}}`
	choice = `{"oneOf":[{"properties":{"id":{"type":"integer"}},"required":["id"]},` +
		`{"properties":{"slug":{"type":"string"},"force":{}},"required":["slug"]}]}`
	tree  = `{"properties":{"name":{"type":"string"},"kids":{"type":"array","items":{"$ref":"#"}}}}`
	ahead = `{"properties":{"s":{"type":"string","pattern":"^(?!tmp-)[a-z-]+$"}}}`
)

func TestFreezeAccepts(t *testing.T) {
	for name, c := range map[string]struct{ schema, proposed, want string }{
		"empty input": {`{}`, " ", `{}`},
		"digits and order": {
			`{}`, `{ "z": 1.10, "a": 12345678901234567890123, "s": "\u00e9<" }`, `{"z":1.10,"a":12345678901234567890123,"s":"é<"}`,
		},
		"stringified": {owner, `{"owner":"{\"id\":1,\"tags\":\"[2]\"}","note":"{\"id\":1}","n":"7","any":"[]"}`,
			`{"owner":{"id":1,"tags":[2]},"note":"{\"id\":1}","n":7,"any":"[]"}`},
		"wholly stringified":   {owner, `"{\"n\":1}"`, `{"n":1}`},
		"string among choices": {`{"properties":{"a":{"anyOf":[{"type":"object"},{"type":"string"}]}}}`, `{"a":"{}"}`, ""},
		"no string in choices": {`{"properties":{"a":{"anyOf":[{"type":"object"},{"type":"null"}]}}}`, `{"a":"{}"}`, `{"a":{}}`},
		"more allowed":         {`{"properties":{"a":{}},"additionalProperties":true}`, `{"b":1}`, ""},
		"more by pattern":      {`{"properties":{"a":{}},"patternProperties":{"^x-":{}}}`, `{"x-b":1}`, ""},
		"free-form object":     {`{"properties":{"a":{"type":"object","properties":{}}}}`, `{"a":{"b":1}}`, ""},
		"free-form choice":     {`{"properties":{"a":{"anyOf":[{"properties":{"b":{}}},{"type":"object"}]}}}`, `{"a":{"c":1}}`, ""},
		"allOf joins fields":   {`{"allOf":[{"properties":{"a":{}}},{"properties":{"b":{}}}]}`, `{"a":1,"b":2}`, ""},
		"one of the choices":   {choice, `{"slug":"x","force":true}`, ""},
		"recursion":            {tree, `{"kids":[{"kids":[{"name":"x"}]}]}`, ""},
		"lookahead":            {ahead, `{"s":"ok-x"}`, ""},
		"keywords as names":    {`{"properties":{"$ref":{"type":"string"},"type":{},"pattern":{},"required":{}}}`, `{"$ref":"x","type":1}`, ""},
		"draft-07 tuple": {
			`{"$schema":"http://json-schema.org/draft-07/schema#","properties":{"a":{"items":[{"type":"integer"}]}}}`, `{"a":["1"]}`, `{"a":[1]}`,
		},
		"2020-12 tuple": {`{"$schema":"https://json-schema.org/draft/2020-12/schema",` +
			`"properties":{"a":{"prefixItems":[{"type":"integer"}]}}}`, `{"a":["1"]}`, `{"a":[1]}`},
		"definitions elsewhere": {`{"properties":{"a":{"$ref":"#/components/n"}},"components":{"n":{"type":"integer"}}}`, `{"a":1}`, ""},
	} {
		frozen, err := freeze(c.schema, c.proposed, args.Host{})
		require.NoError(t, err, name)
		if c.want == "" {
			c.want = c.proposed
		}
		require.Equal(t, c.want, string(frozen.Bytes()), name)
	}
}

func TestFreezeRefuses(t *testing.T) {
	doubling := `{"anyOf":[{"properties":{"a":{"$ref":"#"}},"required":["b"]},{"properties":{"a":{"$ref":"#"}}}]}`
	for name, c := range map[string]struct{ schema, proposed, want string }{
		"duplicate key":        {`{}`, `{"a":1,"\u0061":2}`, "duplicate"},
		"hidden duplicate":     {owner, `{"owner":"{\"id\":1,\"id\":2}"}`, "want object"},
		"bad UTF-8":            {`{}`, "{\"a\":\"\xff\"}", "UTF-8"},
		"cut short":            {`{}`, `{"a":`, "cannot be read"},
		"trailing text":        {`{}`, `{}{}`, "more text"},
		"not an object":        {`{}`, `[1]`, "not a JSON object"},
		"too deep":             {`{}`, strings.Repeat(`{"a":`, 65) + "1" + strings.Repeat("}", 65), "64 levels"},
		"too large":            {`{}`, `{"a":"` + strings.Repeat("x", limits.ArgumentBytes) + `"}`, "4 MiB"},
		"huge exponent":        {`{}`, `{"a":1e999999999}`, "digits"},
		"long names":           {`{}`, `{"` + strings.Repeat("k", 1<<20) + `":[` + strings.Repeat("1,", 1000) + `1]}`, "long names"},
		"unknown field":        {owner, `{"Note":"x"}`, `there is no field ["Note"] (the fields are ["any" "n" "note" "owner"])`},
		"twin in another case": {`{"properties":{"url":{}},"additionalProperties":true}`, `{"url":"a","URL":"b"}`, `no field ["URL"]`},
		"no arguments":         {`{"properties":{}}`, `{"a":1}`, "no field"},
		"unknown behind ref":   {owner, `{"owner":{"bcc":1}}`, `at /owner, there is no field ["bcc"]`},
		"unknown deep":         {tree, `{"kids":[{"kids":[{"x":1}]}]}`, "at /kids/0/kids/0, there is no field"},
		"borrowed field":       {choice, `{"id":1,"force":true}`, `no field ["force"]`},
		"no choice":            {choice, `{}`, "missing property 'slug'"},
		"wrong type":           {owner, `{"note":1}`, "at /note, got number, want string"},
		"lookahead":            {ahead, `{"s":"tmp-x"}`, "must match the pattern"},
		"runaway pattern": {
			`{"properties":{"s":{"not":{"pattern":"^(?=(a|aa)+\\1$)"}}}}`, `{"s":"` + strings.Repeat("a", 200) + `!"}`, "too long",
		},
		"runaway recursion": {doubling, strings.Repeat(`{"a":`, 60) + "1" + strings.Repeat("}", 60), "too long"},
		"late schema fault": {`{"properties":{"a":{"multipleOf":0}}}`, `{}`, "invalid because at /properties/a/multipleOf"},
	} {
		_, err := freeze(c.schema, c.proposed, args.Host{})
		require.ErrorContains(t, err, c.want, name)
	}
}

func TestErrorsDoNotRepeatValues(t *testing.T) {
	_, err := freeze(ahead, `{"s":"Hunter2"}`, args.Host{})
	require.Error(t, err)
	require.NotContains(t, err.Error(), "Hunter2")
}

func TestCheck(t *testing.T) {
	var bomb strings.Builder
	for i := range 40 {
		fmt.Fprintf(&bomb, `"d%d":{"allOf":[{"$ref":"#/$defs/d%d"},{"$ref":"#/$defs/d%[2]d"}]},`, i, i+1)
	}
	for schema, want := range map[string]string{
		`{"$ref":"#"}`:                                                      "itself",
		`{"$ref":"https://example.com/s"}`:                                  "outside itself",
		`{"$ref":"file:///example/s.json"}`:                                 "outside itself",
		`{"$ref":"#/$defs/none"}`:                                           "does not define",
		`{"properties":{"a":{"type":"str"}}}`:                               `"str" is not a type`,
		`{"type":"string"}`:                                                 "an object",
		`{"required":true}`:                                                 "wrong kind",
		`{"type":"object","type":"object"}`:                                 "duplicate",
		`{"$ref":"#/$defs/d0","$defs":{` + bomb.String() + `"d40":{}}}`:     "references expanded",
		`{"description":"` + strings.Repeat("x", limits.SchemaBytes) + `"}`: "1 MiB",
		strings.Repeat(`{"not":`, 70) + "{}" + strings.Repeat("}", 70):      "64 levels",
	} {
		_, err := args.Check([]byte(schema))
		require.ErrorContains(t, err, want)
		require.ErrorIs(t, err, args.ErrSchema)
		_, err = freeze(schema, "{}", args.Host{})
		require.Error(t, err)
	}
}

func TestUnreadablePatternDropsOnlyItself(t *testing.T) {
	const schema = `{"$schema":"https://example.com/own","properties":{"s":{"pattern":"(","maxLength":2}}}`
	warnings, err := args.Check([]byte(schema))
	require.NoError(t, err)
	require.Len(t, warnings, 2)
	_, err = freeze(schema, `{"s":"ab"}`, args.Host{})
	require.NoError(t, err)
	_, err = freeze(schema, `{"s":"abc"}`, args.Host{})
	require.ErrorContains(t, err, "maxLength")
}

func TestValidateTakesTheSchemaAsWritten(t *testing.T) {
	list := args.NewSchema([]byte(`{"type":"array","items":{"properties":{"n":{"type":"integer"}}}}`))
	require.NoError(t, list.Validate([]byte(`[{"n":1,"more":true}]`)))
	err := list.Validate([]byte(`[{"n":"1"}]`))
	require.ErrorContains(t, err, "at /0/n, got string")
	require.NotErrorIs(t, err, args.ErrSchema)
	require.ErrorIs(t, args.NewSchema([]byte(`{"$ref":"#"}`)).Validate([]byte("1")), args.ErrSchema)
}

func TestRoles(t *testing.T) {
	host := args.Host{
		Roles: policy.Roles{"edits.path": policy.RolePath, "url": policy.RoleSite,
			"to": policy.RoleRecipient, "pin": policy.RolePrivate, "key": policy.RoleIdempotencyKey},
		Path:           func(path string) (string, error) { return "/root/" + path, nil },
		IdempotencyKey: "k1",
	}
	frozen, err := freeze(`{"required":["key"]}`, `{"key":"mine","edits":[{"path":"a"},{"path":null}],`+
		`"url":" HTTPS://Bücher.example:8443/A?b=C ","to":["Ann@Example.COM","#General"],"pin":42}`, host)
	require.NoError(t, err)
	require.Equal(t, []policy.Field{
		{Name: "edits.path", Label: "edits[1].path", Value: "/root/a", Role: policy.RolePath},
		{Name: "edits.path", Label: "edits[2].path", Value: "null"},
		{Name: "url", Label: "url", Value: "https://xn--bcher-kva.example:8443/A?b=C", Role: policy.RoleSite},
		{Name: "to", Label: "to[1]", Value: "Ann@example.com", Role: policy.RoleRecipient},
		{Name: "to", Label: "to[2]", Value: "#General", Role: policy.RoleRecipient},
		{Name: "pin", Label: "pin", Value: "42", Role: policy.RolePrivate},
		{Name: "key", Label: "key", Value: "k1", Role: policy.RoleIdempotencyKey},
	}, frozen.Fields())
	require.Equal(t, []string{"/root/a"}, frozen.Values(policy.RolePath))
	require.Contains(t, string(frozen.Bytes()), `{"path":"/root/a"}`)
	require.Contains(t, string(frozen.Masked(func(string) string { return "*" })), `"pin":"*"`)

	outside := errors.New("outside")
	host.Path = func(string) (string, error) { return "", outside }
	_, err = freeze(`{}`, `{"edits":{"path":"a"}}`, host)
	require.ErrorIs(t, err, outside)
}

func TestIdentity(t *testing.T) {
	identity := func(proposed, key string) string {
		frozen, err := freeze(`{}`, proposed, args.Host{Roles: policy.Roles{"key": policy.RoleIdempotencyKey}, IdempotencyKey: key})
		require.NoError(t, err)
		return frozen.Identity()
	}
	first := identity(`{"a":{"x":1,"y":[1,2]},"b":50}`, "k1")
	require.Equal(t, first, identity(`{"b":50, "a":{"y":[1,2],"x":1}}`, "k2"))
	require.Equal(t, first, identity(`{"a":{"x":1,"y":[1,2]},"b":50.0}`, "k1"))
	require.NotEqual(t, first, identity(`{"a":{"x":1,"y":[2,1]},"b":50}`, "k1"))
}

func TestListItemsGetKeysOfTheirOwn(t *testing.T) {
	frozen, err := freeze(`{}`, `{"pay":[{"n":1},{"n":2}]}`,
		args.Host{Roles: policy.Roles{"pay.key": policy.RoleIdempotencyKey}, IdempotencyKey: "k"})
	require.NoError(t, err)
	require.Equal(t, []string{"k-1", "k-2"}, frozen.Values(policy.RoleIdempotencyKey))
}

func TestHideHostFields(t *testing.T) {
	const schema = `{"$ref":"#/$defs/a","$defs":{"a":{"properties":{"z":{},"key":{},"b":{"properties":{"key":{}}}},"required":["key","z"]}}}`
	require.JSONEq(t, `{"$ref":"#/$defs/a","$defs":{"a":{"properties":{"z":{},"b":{"properties":{"key":{}}}},"required":["z"]}}}`,
		string(args.HideHostFields([]byte(schema), policy.Roles{"key": policy.RoleIdempotencyKey})))
}

func FuzzFreeze(f *testing.F) {
	f.Add(owner, `{"owner":"{\"id\":1}"}`)
	f.Add(choice, `{"id":1}`)
	f.Add(tree, `{"kids":[{}]}`)
	f.Fuzz(func(t *testing.T, schema, proposed string) {
		frozen, err := freeze(schema, proposed, args.Host{})
		if err != nil {
			return
		}
		require.True(t, json.Valid(frozen.Bytes()))
		again, err := freeze(schema, string(frozen.Bytes()), args.Host{})
		require.NoError(t, err)
		require.Equal(t, frozen.Bytes(), again.Bytes())
	})
}

func BenchmarkCheck2000(b *testing.B) {
	for b.Loop() {
		for range limits.ToolsPerServer {
			_, _ = args.Check([]byte(owner))
		}
	}
}

func BenchmarkFreeze(b *testing.B) {
	schema := args.NewSchema([]byte(owner))
	for b.Loop() {
		_, _ = schema.Freeze([]byte(`{"owner":{"id":1},"note":"hello"}`), args.Host{})
	}
}
