package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func generateFrom(t *testing.T, packages map[string]string) (string, error) {
	root := t.TempDir()
	for pkg, text := range packages {
		require.NoError(t, os.Mkdir(filepath.Join(root, pkg), 0o700))
		text = "package " + pkg + "\n" + strings.ReplaceAll(text, "'", "`")
		require.NoError(t, os.WriteFile(filepath.Join(root, pkg, "a.go"), []byte(text), 0o600))
	}
	return generate(root, name{"assent/app", "API"})
}

func TestGenerate(t *testing.T) {
	text, err := generateFrom(t, map[string]string{
		"app": `import ("context"; "time"; "assent/store")
			type API interface {
				// Rows lists them.
				Rows(ctx context.Context, class store.Kind, since *time.Time) ([]*Row, error)
				Stop() error
			}
			type Row struct {
				store.Row
				Name   int  'json:"name"' // hides the inner one
				Parent *Row 'json:"parent,omitempty"'
				Secret func() 'json:"-"'
				hidden int
			}`,
		"store": `type Kind string
			const (A Kind = "a"; B Kind = "b")
			type Row struct {
				Name string 'json:"name"'
				Data map[string][]byte
			}`,
	})
	require.NoError(t, err)
	require.Equal(t, header+`
export interface API {
  /** Rows lists them. */
  Rows(class_: store.Kind, since: string | null): Promise<(Row | null)[]>;
  Stop(): Promise<void>;
}

export interface Row {
  Data: { [key: string]: string };
  /** hides the inner one */
  name: number;
  parent?: Row;
}

export declare namespace store {
  export type Kind = "a" | "b";
}
`, text)
}

func TestRefusesWhatJSONCannotCarry(t *testing.T) {
	_, err := generateFrom(t, map[string]string{"app": `type API interface { A(each func()); B() Missing }`})
	require.ErrorContains(t, err, "func() cannot cross to the page")
	require.ErrorContains(t, err, "no declaration of assent/app.Missing")
}
