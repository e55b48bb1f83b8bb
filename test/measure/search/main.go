// Command search measures how often the first request of a conversation holds a
// right tool. It chooses the tools as the product does, with the built-in server's
// among them. The tasks are model-written and model-labelled; any tool listed for
// a task counts.
//
//	go run ./test/measure/search [-set tune|heldout] [-misses] CASES
//
// CASES/catalogs holds one tools/list result per server, as SERVER.json.
//
// The weights and synonyms were written with tune.tsv in view. Do not tune on
// heldout.tsv: its misses are never listed.
package main

import (
	"embed"
	"encoding/json"
	"flag"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"assent/mcphost/catalog"
	"assent/mcphost/chat/toolbox"
	"assent/mcphost/model"
	"assent/mcphost/workspace/folders"
	"assent/policy"
	"assent/policy/limits"
	"assent/store"
)

//go:embed *.tsv
var sets embed.FS

func main() {
	set := flag.String("set", "tune", "the tasks to run: tune or heldout")
	misses := flag.Bool("misses", false, "list the tune tasks that were missed")
	flag.Parse()
	log.SetFlags(0)
	tasks, err := sets.ReadFile(*set + ".tsv")
	if err != nil || flag.NArg() != 1 || *misses && *set != "tune" {
		log.Fatal("usage: search [-set tune|heldout] [-misses] CASES")
	}
	available, err := load(flag.Arg(0))
	if err != nil {
		log.Fatal(err)
	}
	// The client only shapes definitions. Nothing is sent.
	client, err := model.New(store.Model{API: model.Chat, URL: "http://127.0.0.1/v1"}, "")
	if err != nil {
		log.Fatal(err)
	}
	var indexes toolbox.Indexes
	var offered, usable, whole, sent, bytes, largest, denied int
	lines := strings.Split(strings.TrimSpace(string(tasks)), "\n")[1:]
	lines = slices.DeleteFunc(lines, func(line string) bool { // With only some of the lists, some tasks have no tool.
		_, labels, _ := strings.Cut(line, "\t")
		return !slices.ContainsFunc(available.Tools, func(tool catalog.Tool) bool { return slices.Contains(aliases(labels), tool.Alias) })
	})
	if len(lines) == 0 {
		log.Fatal("no task is about these servers")
	}
	for _, line := range lines {
		task, labels, _ := strings.Cut(line, "\t")
		box := toolbox.New(client, &indexes, task, nil)
		box.Update(available, limits.DefinitionBytes, func(...string) {})
		picks := box.Picks()
		sent, largest = sent+len(picks), max(largest, toolbox.Size(box.Definitions()))
		bytes += toolbox.Size(box.Definitions()) + len(box.Directory())
		if strings.HasPrefix(box.Find(task), "None") {
			denied++
		}
		right := slices.DeleteFunc(picks, func(p toolbox.Pick) bool { return !slices.Contains(aliases(labels), p.Alias) })
		if slices.ContainsFunc(right, func(p toolbox.Pick) bool { return !p.Abridged }) {
			whole++
		}
		if slices.ContainsFunc(right, func(p toolbox.Pick) bool { return !p.Bare }) {
			usable++
		}
		if len(right) > 0 {
			offered++
		} else if *misses {
			fmt.Println("missed:", line)
		}
	}
	fmt.Printf("%d tools, %d tasks: a right tool was offered for %d, with all its parameters for %d, and in full for %d\n",
		len(available.Tools), len(lines), offered, usable, whole)
	fmt.Printf("%d tools and %d bytes on average, and at most %d; find_tools answered \"none\" to %d\n",
		sent/len(lines), bytes/len(lines), largest, denied)
}

func aliases(labels string) []string {
	var all []string
	for label := range strings.FieldsSeq(labels) {
		server, tool, _ := strings.Cut(label, "/")
		all = append(all, catalog.Alias(server, tool))
	}
	return all
}

type definition struct {
	Name, Description string
	InputSchema       jsontext.Value
}

func load(cases string) (*toolbox.Available, error) {
	files, err := filepath.Glob(filepath.Join(cases, "catalogs", "*.json"))
	if err != nil || len(files) == 0 {
		return nil, fmt.Errorf("%s has no catalogs/*.json", cases)
	}
	available := &toolbox.Available{}
	add := func(server string, d definition) {
		available.Tools = append(available.Tools, catalog.Tool{
			Alias: catalog.Alias(server, d.Name), ServerID: server, Server: server, Name: d.Name, Description: d.Description, Schema: d.InputSchema,
		})
	}
	for _, tool := range folders.Tools() {
		if tool.Name != policy.ApplyChanges { // No model is offered it.
			add(folders.Name, definition{tool.Name, tool.Description, tool.Schema})
		}
	}
	for _, file := range files {
		var list struct{ Tools []definition }
		data, err := os.ReadFile(file)
		if err == nil {
			err = json.Unmarshal(data, &list)
		}
		if err != nil {
			return nil, fmt.Errorf("%s: %w", file, err)
		}
		for _, d := range list.Tools {
			compact, err := json.Marshal(d.InputSchema)
			if err != nil {
				return nil, err
			}
			d.InputSchema = compact
			add(strings.TrimSuffix(filepath.Base(file), ".json"), d)
		}
	}
	return available, nil
}
