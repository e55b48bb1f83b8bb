package redact_test

import (
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/require"

	"assent/policy/redact"
)

func TestPartsOfASecretAreMaskedWhole(t *testing.T) {
	r := redact.New(nil).WithParts([]redact.Secret{{Value: "äXk29fjq81mZpö"}})
	masked, found := r.Redact("a ¤Xk29fj, q81mZpü and Xk29")
	require.True(t, utf8.ValidString(masked))
	require.Len(t, found, 2)
	require.Equal(t, "a "+found[0].Mask()+", "+found[1].Mask()+" and Xk29", masked)
}

func TestTheWorkingFolderIsNoPassword(t *testing.T) {
	const environment = `{"PWD": "/tmp/TestEverythingOnStdio2841937465/001/data/servers/06he44k2dfz6yh3kbfq88jc3/home"}`
	masked, _ := redact.New(nil).Redact(environment)
	require.Equal(t, environment, masked)
	inJSON, _ := redact.New(nil).RedactJSON([]byte(environment))
	require.Equal(t, environment, string(inJSON))
}
