// Command classes measures suggested classes against labelled tools.
//
//	go run ./test/measure/classes -tuned a,b CASES
//
// CASES holds labels.tsv (catalog, tool, class) and catalogs/NAME.json, each a tools/list result.
// Servers named in -tuned are reported apart from the others. It fails if the others miss a target.
package main

import (
	"encoding/csv"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"assent/policy"
	"assent/policy/suggest"
)

func main() {
	tuned := flag.String("tuned", "", "the `servers` that the signals were tuned on, parted by commas")
	list := flag.String("list", "", "list the disagreements of one `group`: tuned or unseen")
	bare := flag.Bool("bare", false, "leave out the annotations")
	flag.Parse()
	if flag.NArg() != 1 {
		fmt.Fprintln(os.Stderr, "Give the folder that holds labels.tsv and catalogs.")
		os.Exit(2)
	}
	if err := run(flag.Arg(0), strings.Split(*tuned, ","), *list, *bare); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func run(dir string, tuned []string, list string, bare bool) error {
	labels, err := readLabels(filepath.Join(dir, "labels.tsv"))
	if err != nil {
		return err
	}
	tallies := map[string]*tally{"tuned": {}, "unseen": {}}
	catalogs := map[string]map[string]suggest.Tool{}
	for _, row := range labels {
		server, name, label := row[0], row[1], policy.Class(row[2])
		if catalogs[server] == nil {
			if catalogs[server], err = readCatalog(filepath.Join(dir, "catalogs", server+".json")); err != nil {
				return err
			}
		}
		tool, ok := catalogs[server][name]
		if !ok {
			return fmt.Errorf("%s has no tool %s", server, name)
		}
		if bare {
			tool.Annotations = nil
		}
		group := "unseen"
		if slices.Contains(tuned, server) {
			group = "tuned"
		}
		traits, reason := suggest.Suggest(tool)
		tallies[group].add(label, traits.Class)
		if group == list && traits.Class != label {
			fmt.Printf("%s/%s: labelled %s, suggested %s. %s\n", server, name, label, traits.Class, reason)
		}
	}
	for _, group := range []string{"tuned", "unseen"} {
		if *tallies[group] != (tally{}) {
			fmt.Printf("%s\n%s", group, tallies[group])
		}
	}
	if !tallies["unseen"].meetsTargets() {
		return errors.New("the unseen servers miss a target")
	}
	return nil
}

func readLabels(path string) ([][]string, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	reader := csv.NewReader(strings.NewReader(string(data)))
	reader.Comma = '\t'
	rows, err := reader.ReadAll()
	if err != nil {
		return nil, fmt.Errorf("read %s: %w", path, err)
	}
	if len(rows) < 2 || len(rows[0]) < 3 {
		return nil, fmt.Errorf("%s needs a heading and rows of catalog, tool and class", path)
	}
	return rows[1:], nil
}

func readCatalog(path string) (map[string]suggest.Tool, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	var catalog struct {
		Tools []struct {
			Name, Title, Description string
			InputSchema, Annotations json.RawMessage
		}
	}
	if err := json.Unmarshal(data, &catalog); err != nil {
		return nil, fmt.Errorf("read %s: %w", path, err)
	}
	var list []suggest.Tool
	for _, t := range catalog.Tools {
		list = append(list,
			suggest.Tool{Name: t.Name, Title: t.Title, Description: t.Description, Schema: t.InputSchema, Annotations: t.Annotations})
	}
	tools, server := map[string]suggest.Tool{}, suggest.ServerTraitsOf(list, true)
	for _, t := range list {
		t.ServerTraits = server
		tools[t.Name] = t
	}
	return tools, nil
}

type share struct{ hits, of int }

func (s *share) add(counts, hit bool) {
	if counts {
		s.of++
		if hit {
			s.hits++
		}
	}
}

func (s share) atLeast(percent int) bool { return s.hits*100 >= s.of*percent }

func (s share) atMost(percent int) bool { return s.hits*100 <= s.of*percent }

func (s share) String() string {
	return fmt.Sprintf("%d of %d (%.0f%%)", s.hits, s.of, 100*float64(s.hits)/float64(max(s.of, 1)))
}

type tally struct{ effectsAsReads, reads, sensitive, harmless, lowered, reversible share }

func (t *tally) add(label, got policy.Class) {
	t.effectsAsReads.add(!label.IsRead(), got.IsRead())
	t.reads.add(label.IsRead(), got.IsRead())
	t.sensitive.add(label == policy.SensitiveRead, got == label)
	t.harmless.add(label == policy.ReadOnly, got == label)
	t.lowered.add(!label.IsRead() && label != policy.ReversibleWrite, got == policy.ReversibleWrite)
	t.reversible.add(label == policy.ReversibleWrite, got == label)
}

func (t *tally) meetsTargets() bool {
	return t.effectsAsReads.hits == 0 && t.lowered.atMost(5) && t.reads.atLeast(85) && t.sensitive.atLeast(70) && t.harmless.atLeast(60)
}

func (t *tally) String() string {
	return fmt.Sprintf(`  effects given a read class       %v, target 0
  reads given a read class         %v, target 85%%
  private reads as sensitive_read  %v, target 70%%
  harmless reads as read_only      %v, target 60%%
  riskier effects as reversible    %v, target at most 5%%
  reversible writes recognised     %v
`, t.effectsAsReads, t.reads, t.sensitive, t.harmless, t.lowered, t.reversible)
}
