package main

import (
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"path"
	"path/filepath"
	"strings"
)

const module = "assent/"

// name is a type's import path and identifier.
type name struct{ pkg, id string }

// scope is the file in which an expression's names are looked up.
type scope struct {
	pkg  string
	file *ast.File
}

// declaration is a named type, with the constants that were declared of it.
type declaration struct {
	scope
	doc       *ast.CommentGroup
	expr      ast.Expr
	constants []ast.Expr
}

// source reads the module's packages as they are needed.
type source struct {
	root  string
	read  map[string]bool
	types map[name]*declaration
}

func (s *source) lookup(n name) (*declaration, error) {
	if !s.read[n.pkg] && strings.HasPrefix(n.pkg, module) {
		s.read[n.pkg] = true
		if err := s.parse(n.pkg); err != nil {
			return nil, err
		}
	}
	if d := s.types[n]; d != nil && d.expr != nil {
		return d, nil
	}
	return nil, fmt.Errorf("no declaration of %s.%s in this module", n.pkg, n.id)
}

func (s *source) parse(pkg string) error {
	files, err := filepath.Glob(filepath.Join(s.root, strings.TrimPrefix(pkg, module), "*.go"))
	if err != nil {
		return err
	}
	for _, path := range files {
		if strings.HasSuffix(path, "_test.go") {
			continue
		}
		file, err := parser.ParseFile(token.NewFileSet(), path, nil, parser.ParseComments|parser.SkipObjectResolution)
		if err != nil {
			return err
		}
		for _, decl := range file.Decls {
			if group, ok := decl.(*ast.GenDecl); ok {
				s.collect(scope{pkg, file}, group)
			}
		}
	}
	return nil
}

func (s *source) collect(in scope, group *ast.GenDecl) {
	for _, spec := range group.Specs {
		switch spec := spec.(type) {
		case *ast.TypeSpec:
			d := s.entry(name{in.pkg, spec.Name.Name})
			d.scope, d.expr, d.doc = in, spec.Type, spec.Doc
			if d.doc == nil {
				d.doc = group.Doc
			}
		case *ast.ValueSpec:
			if id, ok := spec.Type.(*ast.Ident); ok && group.Tok == token.CONST {
				d := s.entry(name{in.pkg, id.Name})
				d.constants = append(d.constants, spec.Values...)
			}
		}
	}
}

func (s *source) entry(n name) *declaration {
	if s.types[n] == nil {
		s.types[n] = &declaration{}
	}
	return s.types[n]
}

// resolve names the type that an identifier or a selector means. A predeclared type has no package.
func (in scope) resolve(expr ast.Expr) name {
	switch expr := expr.(type) {
	case *ast.Ident:
		if _, ok := known[name{"", expr.Name}]; ok || expr.Name == "error" {
			return name{"", expr.Name}
		}
		return name{in.pkg, expr.Name}
	case *ast.SelectorExpr:
		qualifier := fmt.Sprint(expr.X)
		for _, spec := range in.file.Imports {
			pkg := strings.Trim(spec.Path.Value, `"`)
			if spec.Name == nil && path.Base(pkg) == qualifier || spec.Name != nil && spec.Name.Name == qualifier {
				return name{pkg, expr.Sel.Name}
			}
		}
		return name{qualifier, expr.Sel.Name}
	}
	return name{}
}
