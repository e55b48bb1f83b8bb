package rawjson_test

import (
	"testing"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"assent/policy/rawjson"
)

func TestAnObjectKeepsItsOrderAndItsDigits(t *testing.T) {
	o := rawjson.ParseObject([]byte(`{"z": 9223372036854775001, "a": "old", "m": 1.10}`))
	o.Set("a", rawjson.Quote("new"))
	o.Set("b", []byte("[ ]"))
	assert.Equal(t, `{"z":9223372036854775001,"a":"new","m":1.10,"b":[ ]}`, string(o.With("absent", nil).Bytes()))
	assert.Equal(t, "new", rawjson.Text(o.Get("a")))
	assert.Empty(t, rawjson.Text(o.Get("z")))
	assert.Nil(t, o.Get("absent"))
}

func TestDuplicateNamesPassOnlyWhenLenient(t *testing.T) {
	twice := []byte(`{"a":1,"a":2}`)
	assert.Nil(t, rawjson.ParseObject(twice))
	var values string
	require.NoError(t, rawjson.EachMember(twice, func(_ string, value []byte) { values += string(value) }, rawjson.Lenient()))
	assert.Equal(t, "12", values)
}

func FuzzAnObjectIsWrittenAsItWasRead(f *testing.F) {
	for _, seed := range []string{`{}`, `{"a":{"b":[1e9,null]},"\u00e9":""}`, `{"a":`, `{"a":1,}`, `[]`} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, text []byte) {
		o := rawjson.ParseObject(text)
		require.True(t, jsontext.Value(o.Bytes()).IsValid())
		require.Equal(t, o, rawjson.ParseObject(o.Bytes()))
	})
}
