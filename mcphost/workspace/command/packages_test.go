package command

import (
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"assent/policy/limits"
)

func TestOnlyNamesAndVersionsPass(t *testing.T) {
	assert.NoError(t, Packages{
		Python: []string{"openpyxl", "zope.interface", "Pillow==11.0.0", "pandas[excel,plot]>=2,<3", "zipp", "backports.tarfile"},
		Node:   []string{"exceljs", "@scope/name@1.2.3", "chart.js@^4", "typescript@next", "tar", "adm-zip"},
	}.Check())
	for _, bad := range []string{
		"", " ", "-e", "--index-url=http://127.0.0.1", ".", "..", "./a", "/a", "~", "a/b", `a\b`, "a b", "a\n", "a;b", "$(a)", "é",
		"a.tgz", "a.tar.gz", "a-1-py3-none-any.WHL", "a.zip[b]", "a@b.tgz", "a @ file:///b", "a@file:b", "a@npm:b", "a@b/c", "a@..", "a@~",
		"git+ssh://a", "github:a/b", "@a", strings.Repeat("a", 300),
	} {
		assert.ErrorContains(t, Packages{Python: []string{bad}}.Check(), "not the name of a Python", bad)
		assert.ErrorContains(t, Packages{Node: []string{bad}}.Check(), "not the name of a Node", bad)
	}
	assert.ErrorContains(t, Packages{}.Check(), "nothing to install")
	assert.ErrorContains(t, Packages{Node: slices.Repeat([]string{"a"}, limits.PackagesPerInstall+1)}.Check(), "at most")
}

func FuzzPackages(f *testing.F) {
	for _, seed := range []string{"a[b]==1.*", "@a/b@~1", "-r", "a.tgz"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, request string) {
		python, node := Packages{Python: []string{request}}.Check() == nil, Packages{Node: []string{request}}.Check() == nil
		if !python && !node {
			return
		}
		require.NotContains(t, "-./~", request[:1])
		require.False(t, strings.ContainsAny(request, " \t\r\n:;\\#\"'$`"))
		require.LessOrEqual(t, strings.Count(request, "/"), strings.Count(request[:1], "@"))
		require.True(t, python && pythonName(request) != "" || node && nodeName(request) != "")
	})
}
