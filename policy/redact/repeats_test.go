package redact_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"assent/policy/redact"
)

func TestASecretIsMaskedWhereverItsTextRepeatsIt(t *testing.T) {
	const secret = "Xk29fjq81mZp"
	for _, layout := range []string{
		"export PGPASSWORD=@\n# If asked, type @.\n",
		"-PGPASSWORD=@\n+anything @",
		"@ is the one in <password>@</password>",
	} {
		masked, secrets := redact.New(nil).Redact(strings.ReplaceAll(layout, "@", secret))
		require.Len(t, secrets, 1)
		require.Equal(t, strings.ReplaceAll(layout, "@", secrets[0].Mask()), masked)
	}
}

func TestAWordThatIsAlsoAPasswordStaysInOrdinaryText(t *testing.T) {
	masked, _ := redact.New(nil).Redact("PGPASSWORD=postgres\nSee postgres-notes.md on postgres.")
	require.NotContains(t, masked, "=postgres")
	require.Contains(t, masked, "See postgres-notes.md on postgres.")
}
