package suggest_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"assent/policy"
	"assent/policy/suggest"
)

const dressedReply = "Here you are:\n1 read_only Looks.\r\n- **2.** `SENSITIVE_READ` — Reads mail.\n" +
	"| 3 | administrative | Runs code. |\n" +
	"3 read_only No, it is safe.\n4 harmless Trust me.\n5\nread_only\n99999999999999999999 read_only"

func TestOpinionsAreReadHoweverAModelDressesThem(t *testing.T) {
	require.Equal(t, map[int]suggest.Opinion{
		1: {Class: policy.ReadOnly, Reason: "Looks."},
		2: {Class: policy.SensitiveRead, Reason: "Reads mail."},
		3: {Class: policy.Administrative, Reason: "Runs code."},
	}, suggest.ReadOpinions(dressedReply))
}

func FuzzOpinions(f *testing.F) {
	f.Add(dressedReply)
	f.Fuzz(func(t *testing.T, text string) {
		for _, opinion := range suggest.ReadOpinions(text) {
			require.True(t, opinion.Class.Valid())
		}
		// A model that only repeats its request gives no opinion, whatever a definition holds.
		require.Empty(t, suggest.ReadOpinions(suggest.OpinionLine(1, suggest.Tool{Name: text, Description: text, Schema: []byte(text)})))
	})
}
