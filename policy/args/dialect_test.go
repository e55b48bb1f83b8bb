package args_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"assent/policy/args"
)

func TestASchemaThatPassesReviewCanBeCalled(t *testing.T) {
	const draft4, draft7 = `"$schema":"http://json-schema.org/draft-04/schema#",`, `"$schema":"http://json-schema.org/draft-07/schema#",`
	for _, c := range []struct{ dialect, property, fits, fails string }{
		{"", `{"minimum":0,"exclusiveMinimum":true}`, "1", "0"},
		{draft7, `{"maximum":5,"exclusiveMaximum":true}`, "4", "5"},
		{"", `{"minimum":0,"exclusiveMinimum":false}`, "0", "-1"},
		{draft4, `{"minimum":0,"exclusiveMinimum":true}`, "1", "0"},
		{draft4, `{"exclusiveMinimum":0}`, "1", "0"},
		{"", `{"items":[{"type":"integer"}],"additionalItems":false}`, "[1]", "[1,2]"},
		{draft7, `{"items":[{"type":"integer"}]}`, "[1]", "[true]"},
		{"", `{"type":"integer","description":null,"examples":{"one":1}}`, "1", "true"},
		{"", `{"required":["b","b"]}`, `{"b":1}`, "{}"},
	} {
		schema := []byte(`{` + c.dialect + `"properties":{"a":` + c.property + `}}`)
		_, err := args.Check(schema)
		require.NoError(t, err, c.property)
		_, err = args.NewSchema(schema).Freeze([]byte(`{"a":`+c.fits+`}`), args.Host{})
		assert.NoError(t, err, c.property)
		_, err = args.NewSchema(schema).Freeze([]byte(`{"a":`+c.fails+`}`), args.Host{})
		assert.ErrorContains(t, err, "do not fit", c.property)
	}
	_, err := args.NewSchema([]byte(`{"properties":{"a":{"minimum":0.5,"exclusiveMinimum":true}}}`)).Freeze([]byte(`{"a":0.5}`), args.Host{})
	assert.ErrorContains(t, err, "must be more than 0.5")
	_, err = args.Check([]byte(`{"properties":{"a":{"exclusiveMinimum":"0"}}}`))
	assert.ErrorIs(t, err, args.ErrSchema)
}

func TestAMissingRequiredArgumentGetsItsDefault(t *testing.T) {
	schema := args.NewSchema([]byte(`{"required":["count","unit"],"$defs":{"unit":{"default":"cm"}},"properties":{
		"count":{"type":"integer","default":12345678901234567890},"unit":{"$ref":"#/$defs/unit"},"spare":{"default":1},
		"page":{"required":["size","number"],"properties":{"size":{"default":10},"number":{}}}}}`))
	for proposed, want := range map[string]string{
		`{}`:                              `{"count":12345678901234567890,"unit":"cm"}`,
		`{"count":2,"page":{"number":1}}`: `{"count":2,"page":{"number":1,"size":10},"unit":"cm"}`,
	} {
		frozen, err := schema.Freeze([]byte(proposed), args.Host{})
		require.NoError(t, err)
		assert.Equal(t, want, string(frozen.Bytes()))
	}
	_, err := schema.Freeze([]byte(`{"page":{}}`), args.Host{})
	assert.ErrorContains(t, err, "number")
}
