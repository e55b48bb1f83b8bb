package invariants

import (
	"go/ast"
	"go/parser"
	"go/token"
	"io/fs"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"assent/test/testenv"
)

// eachSource visits the product's Go files, for every platform, with their folders.
func eachSource(t *testing.T, visit func(folder string, file *ast.File, imports []string)) {
	for _, top := range []string{"app", "mcphost", "policy", "store"} {
		require.NoError(t, filepath.WalkDir(testenv.Repo(top), func(path string, _ fs.DirEntry, err error) error {
			if err != nil || !strings.HasSuffix(path, ".go") || strings.HasSuffix(path, "_test.go") {
				return err
			}
			file, err := parser.ParseFile(token.NewFileSet(), path, nil, 0)
			if err != nil {
				return err
			}
			var imports []string
			for _, spec := range file.Imports {
				imported, _ := strconv.Unquote(spec.Path.Value)
				imports = append(imports, imported)
			}
			folder, err := filepath.Rel(testenv.Repo(), filepath.Dir(path))
			visit(filepath.ToSlash(folder), file, imports)
			return err
		}))
	}
}

func TestImportsRunOneWay(t *testing.T) {
	layers := []string{"policy", "store", "mcphost", "app"}
	layer := func(path string) int {
		top, _, _ := strings.Cut(path, "/")
		return slices.Index(layers, top)
	}
	eachSource(t, func(folder string, _ *ast.File, imports []string) {
		for _, imported := range imports {
			if ours, ok := strings.CutPrefix(imported, "assent/"); ok && ours != "build/icon" {
				assert.True(t, layer(ours) >= 0 && layer(ours) <= layer(folder), "%s imports %s", folder, imported)
			}
			if layer(folder) == 0 {
				assert.NotContains(t, []string{"os", "os/exec", "net/http", "database/sql", "syscall"}, imported, "%s must be pure", folder)
			}
		}
	})
}

// A request can leave only through the server package, which spells tools/call in one method.
// Outside it, only the roster and the gate ever hold a connection, and only the gate names that method.
func TestOnlyTheGateCanCallATool(t *testing.T) {
	var callers []string
	eachSource(t, func(folder string, file *ast.File, imports []string) {
		inServer := strings.HasPrefix(folder, "mcphost/server")
		ast.Inspect(file, func(node ast.Node) bool {
			switch node := node.(type) {
			case *ast.BasicLit:
				assert.False(t, node.Value == `"tools/call"` && !inServer, "%s spells tools/call", folder)
			case *ast.SelectorExpr:
				assert.NotEqual(t, "NewClient", sdkName(node), "%s makes a client of its own", folder)
				// The command line calls the service's method of the same name, and cannot import a connection.
				if node.Sel.Name == "CallTool" && folder != "app/cli" {
					callers = append(callers, folder)
				}
			}
			return true
		})
		if strings.HasPrefix(folder, "app/") || folder == "mcphost/chat" {
			assert.NotContains(t, imports, "assent/mcphost/server", folder)
			assert.NotContains(t, imports, "assent/mcphost/roster", folder)
		}
	})
	require.Equal(t, []string{"mcphost/gate"}, callers)
}

func sdkName(selector *ast.SelectorExpr) string {
	if name, ok := selector.X.(*ast.Ident); ok && name.Name == "mcp" {
		return selector.Sel.Name
	}
	return ""
}
