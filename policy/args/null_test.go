package args_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"assent/policy/args"
)

func TestNullForAnOptionalArgumentMeansNone(t *testing.T) {
	const schema = `{"properties":{"path":{"type":"string"},"limit":{"type":"integer"},"due":{"type":["string","null"]},"any":{},
		"rows":{"type":"array","items":{"type":"object","properties":{"order":{"enum":["up","down"]}}}}},"required":["path"]}`
	frozen, err := freeze(schema, `{"limit":null,"path":"a","due":null,"any":null,"rows":[{"order":null}]}`, args.Host{})
	require.NoError(t, err)
	require.Equal(t, `{"path":"a","due":null,"any":null,"rows":[{}]}`, string(frozen.Bytes()))

	for _, proposed := range []string{`{"path":null}`, `{"path":"a","rows":[null]}`} {
		_, err = freeze(schema, proposed, args.Host{})
		require.ErrorContains(t, err, "got null")
	}
}
