package policy_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"assent/policy"
)

func TestAnOptionalAddressOrSavePathIsJudgedForEachCall(t *testing.T) {
	type traits = policy.Traits
	const read, write, external = policy.SensitiveRead, policy.ReversibleWrite, policy.ExternalCommunication
	save := policy.Field{Name: "file", Value: "/a.png", Role: policy.RolePath}
	open := policy.Field{Name: "url", Value: "https://example.com", Role: policy.RoleSite}
	for i, c := range []struct {
		tool   traits
		fields []policy.Field
		want   traits
	}{
		{traits{Class: read, InPage: true}, []policy.Field{{Name: "file", Value: "null"}, {Name: "url"}}, traits{Class: read, InPage: true}},
		{traits{Class: read, InPage: true}, []policy.Field{save}, traits{Class: write, FileWrite: true}},
		{traits{Class: read, InPage: true}, []policy.Field{open}, traits{Class: external, VisitOnly: true}},
		{traits{Class: read}, []policy.Field{open, save}, traits{Class: external}},
		{traits{Class: write, FileWrite: true}, []policy.Field{open}, traits{Class: external}},
		{traits{Class: write}, []policy.Field{save}, traits{Class: policy.IrreversibleWrite}},
		{traits{Class: external, VisitOnly: true}, []policy.Field{open, save}, traits{Class: external}},
		{traits{Class: policy.Administrative}, []policy.Field{open, save}, traits{Class: policy.Administrative}},
	} {
		c.tool.SavesTo, c.tool.Opens = []string{"file"}, []string{"url"}
		c.want.SavesTo, c.want.Opens = c.tool.SavesTo, c.tool.Opens
		require.Equal(t, c.want, c.tool.ForCall(c.fields), "case %d", i)
	}
}
