package invariants

import (
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"io/fs"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/tools/go/packages"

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

// Only the server package spells the protocol's requests, and nothing else makes a client.
func TestOnlyTheServerPackageSpeaksTheProtocol(t *testing.T) {
	eachSource(t, func(folder string, file *ast.File, _ []string) {
		ast.Inspect(file, func(node ast.Node) bool {
			switch node := node.(type) {
			case *ast.BasicLit:
				request := slices.Contains([]string{`"tools/call"`, `"resources/read"`, `"prompts/get"`}, node.Value)
				assert.False(t, request && !strings.HasPrefix(folder, "mcphost/server"), "%s spells %s", folder, node.Value)
			case *ast.SelectorExpr:
				assert.NotEqual(t, "NewClient", sdkName(node), "%s makes a client of its own", folder)
			}
			return true
		})
	})
}

// Every use of a connection's method is found by its type, whatever the variable is called and wherever it came from.
// A method that is added later is the gate's alone until it is listed here.
func TestOnlyTheGateReachesAServer(t *testing.T) {
	allowed := map[string][]string{
		"assent/mcphost/roster": {"Connect", "List", "Close", "State", "RootsChanged", "AsksRootsLate"},
		"assent/app":            {"SignIn", "SignOut"},
	}
	loaded, err := packages.Load(&packages.Config{Dir: testenv.Repo(), Mode: packages.LoadSyntax}, ".", "./app/...", "./mcphost/...")
	require.NoError(t, err)
	require.Zero(t, packages.PrintErrors(loaded))
	var byGate []string
	for _, p := range loaded {
		for _, used := range p.TypesInfo.Uses {
			function, ok := used.(*types.Func)
			if !ok || p.PkgPath == "assent/mcphost/server" {
				continue
			}
			method, ofConn := strings.CutPrefix(function.FullName(), "(*assent/mcphost/server.Conn).")
			switch inGate := p.PkgPath == "assent/mcphost/gate"; {
			case ofConn && inGate:
				byGate = append(byGate, method)
			case ofConn:
				assert.Contains(t, allowed[p.PkgPath], method, "%s uses a connection", p.PkgPath)
			case function.FullName() == "(assent/mcphost/roster.CheckedConn).Use":
				assert.True(t, inGate, "%s takes a connection from a session", p.PkgPath)
			}
		}
	}
	require.Subset(t, byGate, []string{"CallTool", "ReadResource", "GetPrompt", "Resources"})
}

func sdkName(selector *ast.SelectorExpr) string {
	if name, ok := selector.X.(*ast.Ident); ok && name.Name == "mcp" {
		return selector.Sel.Name
	}
	return ""
}
