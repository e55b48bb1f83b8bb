package apps

import (
	"fmt"
	"maps"
	"testing"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// FuzzEdits checks that adding, removing and restoring a server changes that server alone, or else fails.
func FuzzEdits(f *testing.F) {
	for _, text := range []string{
		"", "{}", `{"t":{"a":{"x":1} ,"b":2 }}`, `{"t":{"b":1 ,"a":2}}`, "{\"t\":{ // none\n}} // end",
		"\uFEFF{\r\n\t\"t\": {\"a\": [1,],},\r\n}",
		"{\"t\":{\"b\":1, // of b\n\"a\":2 // of a\n}}", `{"t":null}`,
	} {
		f.Add(text, false)
	}
	for _, text := range []string{
		"", "k = 1", "[t]\na = {x = 1}\nb.y = 2\n", "t.a.x = 1\n[u]\n", "t = {a = {x = 1}}\n",
		"[t.a]\nx = '''\n[t.b]\n'''\n\n[u]\n[t.a.env]\ny = [\n1, # one\n]\n[[t.a.list]]\n", "[t.\"a\"] # mine\r\nx = 1",
	} {
		f.Add(text, true)
	}
	f.Fuzz(func(t *testing.T, text string, isTOML bool) {
		path := map[bool]string{false: "a.json", true: "a.toml"}[isTOML]
		before, d := parse(path, []byte(text)), parse(path, []byte(text))
		members, isTable := before.values["t"].(map[string]any)
		if before.err != nil || (!isTable && before.values["t"] != nil) {
			return
		}
		// Printing makes a NaN equal to itself.
		requireMembers := func(want map[string]any) {
			now, all := parse(path, d.bytes()), map[string]any{}
			require.NoError(t, now.err)
			maps.Copy(all, before.values)
			all["t"] = want
			require.Equal(t, fmt.Sprint(all), fmt.Sprint(now.values))
			if !isTOML && jsontext.Value(text).IsValid() {
				require.True(t, jsontext.Value(d.bytes()).IsValid(), "plain JSON stays plain: %s", d.bytes())
			}
		}
		want := map[string]any{}
		maps.Copy(want, members)
		want["new"] = map[string]any{"command": "c"}
		if d.put("t", "new", want["new"]); d.err != nil {
			return
		}
		requireMembers(want)
		without := maps.Clone(want)
		delete(without, "a")
		d.remove("t", "a")
		require.NoError(t, d.err)
		requireMembers(without)
		if d.restore(before, "t", "a"); d.err == nil {
			requireMembers(want)
		}
	})
}

func TestAnEntryIsLaidOutLikeItsFile(t *testing.T) {
	d := parse("a.json", []byte("\uFEFF{\r\n\t\"theme\": 1 // mine\r\n}\r\n"))
	d.put("servers", "assent", map[string]string{"command": "c"})
	assert.Equal(t,
		"\uFEFF{\r\n\t\"servers\": {\r\n\t\t\"assent\": {\r\n\t\t\t\"command\": \"c\"\r\n\t\t}\r\n\t},\r\n\t\"theme\": 1 // mine\r\n}\r\n",
		string(d.bytes()))
}
