// Command search measures how often tool search puts a right tool within the
// budget of a first request. The tasks are model-written and model-labelled.
//
//	go run ./test/measure/search [-set tune|report] [-misses] CASES
//
// CASES/catalogs holds one tools/list result per server, as SERVER.json.
//
// The weights and synonyms were written with the "tune" tasks in view. The
// "report" tasks were written afterwards, by the same model: do not tune on them.
package main

import (
	_ "embed"
	"encoding/json"
	"flag"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"assent/mcphost/catalog/search"
	"assent/mcphost/model"
	"assent/policy/limits"
	"assent/store"
)

//go:embed tasks.tsv
var tasks string

// hostToolBytes allows for the search and paging tools, which share the budget.
const hostToolBytes = 1000

func main() {
	set := flag.String("set", "tune", "the tasks to run: tune or report")
	misses := flag.Bool("misses", false, "list the tasks that were missed")
	flag.Parse()
	log.SetFlags(0)
	if flag.NArg() != 1 {
		log.Fatal("usage: search [-set tune|report] [-misses] CASES")
	}
	docs, err := load(flag.Arg(0))
	if err != nil {
		log.Fatal(err)
	}
	// The client only shapes definitions. Nothing is sent.
	client, err := model.New(store.Model{Name: "measure", API: "chat", URL: "http://127.0.0.1:9/v1", ID: "none"}, "")
	if err != nil {
		log.Fatal(err)
	}
	began := time.Now()
	index := search.New(docs)
	fmt.Println("index built in", time.Since(began).Round(10*time.Microsecond))
	var total, inBudget, inFive, inThirty, sent int
	for line := range strings.Lines(tasks) {
		fields := strings.Split(strings.TrimSpace(line), "\t")
		if fields[0] != *set {
			continue
		}
		ranked := index.Rank(fields[1])
		place := slices.IndexFunc(ranked, func(i int) bool { return slices.Contains(strings.Fields(fields[2]), docs[i].Server+"/"+docs[i].Name) })
		fitting := fit(client, docs, ranked)
		within := func(n int) int {
			if place >= 0 && place < n {
				return 1
			}
			return 0
		}
		total, sent = total+1, sent+fitting
		inBudget, inFive, inThirty = inBudget+within(fitting), inFive+within(5), inThirty+within(30)
		if *misses && within(min(fitting, 30)) == 0 {
			fmt.Printf("place %d, %d fit: %s\n", place+1, fitting, fields[1])
		}
	}
	if total == 0 {
		log.Fatalf("there is no set named %q", *set)
	}
	fmt.Printf("%d tools, %d tasks: right tool within %d bytes (%d tools on average) for %d, in the first 30 for %d, in the first 5 for %d\n",
		len(docs), total, limits.DefinitionBytes, sent/total, inBudget, inThirty, inFive)
}

// fit counts the leading tools whose definitions, as a model gets them, fit the budget.
func fit(client *model.Client, docs []search.Doc, ranked []int) int {
	room := limits.DefinitionBytes - hostToolBytes
	for n, i := range ranked {
		doc := docs[i]
		if room -= client.Define(doc.Server+"__"+doc.Name, doc.Description, doc.Schema).Size(); room < 0 {
			return n
		}
	}
	return len(ranked)
}

func load(cases string) ([]search.Doc, error) {
	files, err := filepath.Glob(filepath.Join(cases, "catalogs", "*.json"))
	if err != nil || len(files) == 0 {
		return nil, fmt.Errorf("%s has no catalogs/*.json", cases)
	}
	var docs []search.Doc
	for _, file := range files {
		var catalog struct {
			Tools []struct {
				Name, Description string
				InputSchema       json.RawMessage
			}
		}
		data, err := os.ReadFile(file)
		if err == nil {
			err = json.Unmarshal(data, &catalog)
		}
		if err != nil {
			return nil, fmt.Errorf("%s: %w", file, err)
		}
		for _, tool := range catalog.Tools {
			schema, err := json.Marshal(tool.InputSchema)
			if err != nil {
				return nil, err
			}
			docs = append(docs, search.Doc{Server: strings.TrimSuffix(filepath.Base(file), ".json"), Name: tool.Name, Description: tool.Description, Schema: schema})
		}
	}
	return docs, nil
}
