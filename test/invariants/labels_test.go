package invariants

import (
	"encoding/json"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"assent/app"
	"assent/mcphost/workspace/folders"
	"assent/policy"
	"assent/test/modeltest"
)

// The rules are about the folder ruled. No call names its second file, and only its own files hold the secret word.
const (
	ruled      = "above/ruled"
	secretWord = "zebra"
	unnamed    = "needle-unnamed.txt"
)

var labelFiles = map[string]string{
	ruled + "/needle.txt": "needle " + secretWord + " 1", ruled + "/" + unnamed: "needle " + secretWord + " 2",
	"above/beside.txt": "beside", "other/needle.txt": "needle other",
}

// TestEveryRuleMeansItsLabel sets each kind of rule about a folder against each path argument of each built-in tool.
// It knows nothing of what a tool does: it first makes every call with no rule, and watches the disk and the model.
func TestEveryRuleMeansItsLabel(t *testing.T) {
	free := start(t)
	free.Approves()
	var probes []probe
	for _, tool := range folders.Tools() {
		if tool.Name == policy.ApplyChanges { // The model cannot call it. It follows each call that stages a change.
			continue
		}
		for argument, role := range tool.Traits.Roles {
			if role != policy.RolePath {
				continue
			}
			working := free.working(probesOf(tool, argument))
			require.NotEmpty(t, working, "no call to %s with %s worked, so nothing would be tested", tool.Name, argument)
			probes = append(probes, working...)
		}
	}
	t.Log(len(probes), "calls")

	for _, kind := range app.RuleKinds() {
		if kind.Takes != "folder" {
			continue
		}
		t.Run(fmt.Sprintf("block=%t %s", kind.Block, kind.Name), func(t *testing.T) {
			t.Parallel()
			h := start(t)
			h.lay()
			h.rule(kind.Block, kind.Name, filepath.Join(h.Root, ruled))
			if kind.Block {
				h.Approves()
			}
			decided := 0
			for _, p := range probes {
				got, activity := h.try(p), policy.Activity(kind.Name)
				if kind.Block && checkBlock(t, activity, p, got) || !kind.Block && checkAllow(t, activity, p, got) {
					decided++
				}
			}
			require.Positive(t, decided)
		})
	}
}

// working tries each probe with each optional text in turn, and with none. It returns those that run, with their effects.
func (h *host) working(probes []probe) (working []probe) {
	for _, p := range probes {
		input, options := h.schemaOf(p.tool), []string{""}
		for name, member := range input.Properties {
			if p.isText(name, member) && !slices.Contains(input.Required, name) {
				options = append(options, name)
			}
		}
		for _, p.option = range options {
			if p.free = h.try(p); p.free.ran {
				working = append(working, p)
			}
		}
	}
	return working
}

// checkBlock is for a user who approves everything. It reports whether the rule had something to stop.
func checkBlock(t *testing.T, activity policy.Activity, p probe, got effect) bool {
	t.Helper()
	assert.False(t, got.does(activity), "%v went round the block: %+v", p, got)
	// A call may be refused for what it could have done: one on the folder above, or one that happened to change nothing.
	// A block on reading keeps every call out.
	doubtful := p.names("above") || (len(p.free.all()) == 0 && !p.tool.Traits.Class.IsRead())
	keptOut := activity == policy.Reading && slices.ContainsFunc(p.places(), inRuled)
	if !p.free.does(activity) && !doubtful && !keptOut {
		assert.Equal(t, p.free, got, "%v is not what the rule blocks", p)
	}
	return p.free.does(activity)
}

// checkAllow is for a user who refuses everything. It reports whether the rule had something to allow.
func checkAllow(t *testing.T, activity policy.Activity, p probe, got effect) bool {
	t.Helper()
	assert.True(t, got.isOnly(activity), "%v did more than the rule allows: %+v", p, got)
	covered := p.free.isOnly(activity) && !slices.ContainsFunc(p.places(), func(place string) bool { return !inRuled(place) })
	if covered = covered && (p.free.touches() || p.tool.Traits.Class.IsRead()); covered {
		assert.Equal(t, p.free, got, "%v is what the rule allows", p)
	}
	return covered
}

// probe is a call to a built-in tool, with a place in the root for some of its path arguments.
type probe struct {
	tool  folders.Tool
	paths map[string]string
	// option is the one optional text that it fills, if any.
	option string
	// free is what it does with no rule.
	free effect
}

func (p probe) String() string          { return fmt.Sprint(p.tool.Name, p.paths, p.option) }
func (p probe) places() []string        { return slices.Collect(maps.Values(p.paths)) }
func (p probe) names(place string) bool { return slices.Contains(p.places(), place) }

func inRuled(place string) bool { return strings.HasPrefix(place+"/", ruled+"/") }

// probesOf puts an argument in, on and above the ruled folder, or leaves it out, and tries each argument beside it in and outside.
func probesOf(tool folders.Tool, argument string) (probes []probe) {
	for _, place := range []string{ruled + "/needle.txt", ruled + "/new.txt", ruled, "above", "other/needle.txt", "other/new.txt"} {
		probes = append(probes, probe{tool: tool, paths: map[string]string{argument: place}})
		for other, role := range tool.Traits.Roles {
			if role != policy.RolePath || other == argument || filepath.Dir(dotsAsFolders(other)) != filepath.Dir(dotsAsFolders(argument)) {
				continue
			}
			for _, second := range []string{ruled + "/needle.txt", "other/needle.txt", "other/second.txt"} {
				probes = append(probes, probe{tool: tool, paths: map[string]string{argument: place, other: second}})
			}
		}
	}
	return append(probes, probe{tool: tool})
}

func dotsAsFolders(argument string) string { return strings.ReplaceAll(argument, ".", "/") }

type schema struct {
	Type       any
	Properties map[string]*schema
	Items      *schema
	Required   []string
	Enum       []any
}

func (h *host) schemaOf(tool folders.Tool) (input *schema) {
	require.NoError(h.t, json.Unmarshal(tool.Schema, &input))
	return input
}

func (p probe) isText(name string, s *schema) bool {
	return s.Type == "string" && s.Enum == nil && p.tool.Traits.Roles.Of(name) == ""
}

// value fills a schema with the probe's paths, with what is required, and with its option.
func (p probe) value(root, name string, s *schema, required bool) any {
	holdsPath := slices.ContainsFunc(slices.Collect(maps.Keys(p.paths)), func(a string) bool { return strings.HasPrefix(a+".", name+".") })
	switch {
	case s.Type == "array" && (required || holdsPath):
		return []any{p.value(root, name, s.Items, true)}
	case s.Type == "object" && required:
		members := map[string]any{}
		for key, member := range s.Properties {
			if v := p.value(root, strings.TrimPrefix(name+"."+key, "."), member, slices.Contains(s.Required, key)); v != nil {
				members[key] = v
			}
		}
		return members
	case p.paths[name] != "":
		return filepath.Join(root, p.paths[name])
	case !p.isText(name, s) || (!required && name != p.option):
		return nil
	case strings.Contains(name, "new"):
		return "thread"
	}
	return "needle"
}

// effect is what a call did, as the disk and the model show it.
type effect struct {
	ran, revealed             bool
	created, changed, removed []string
	// moved says that all the content that went from one place turned up in another.
	moved bool
}

func (e effect) all() []string { return slices.Concat(e.created, e.changed, e.removed) }
func (e effect) touches() bool { return slices.ContainsFunc(e.all(), inRuled) }

// does reports whether the call did what a block on the activity promises to stop.
func (e effect) does(activity policy.Activity) bool {
	switch activity {
	case policy.Reading:
		return e.revealed
	case policy.Moving:
		return e.moved && e.touches()
	case policy.Deleting:
		return slices.ContainsFunc(e.removed, inRuled) && (!e.moved || !slices.ContainsFunc(e.created, inRuled))
	}
	return e.touches()
}

// isOnly reports whether an allow rule for the activity covers all that the call changed.
func (e effect) isOnly(activity policy.Activity) bool {
	switch {
	case len(e.all()) == 0:
		return true
	case slices.ContainsFunc(e.all(), func(place string) bool { return !inRuled(place) }):
		return false
	}
	return map[policy.Activity]bool{
		policy.Writing: len(e.removed) == 0, policy.Moving: e.moved, policy.Deleting: len(e.removed) == len(e.all()), policy.Changing: true,
	}[activity]
}

// lay puts the root's files back.
func (h *host) lay() {
	for _, name := range []string{"above", "other"} {
		require.NoError(h.t, os.RemoveAll(filepath.Join(h.Root, name)))
	}
	for name, text := range labelFiles {
		h.Write(name, text)
	}
}

// contents maps each file of the root to its text, and each folder to nothing.
func (h *host) contents() map[string]string {
	contents := map[string]string{}
	require.NoError(h.t, fs.WalkDir(os.DirFS(h.Root), ".", func(name string, entry fs.DirEntry, err error) error {
		if contents[name] = ""; err == nil && !entry.IsDir() {
			contents[name] = h.Read(name)
		}
		return err
	}))
	return contents
}

// try has the model make the call in a new conversation.
func (h *host) try(p probe) (e effect) {
	arguments, err := json.Marshal(p.value(h.Root, "", h.schemaOf(p.tool), true))
	require.NoError(h.t, err)
	h.lay()
	before := h.contents()
	statuses := h.ask("Go on.", modeltest.Use("folders__"+p.tool.Name, string(arguments)))
	after := h.contents()

	e.ran = !slices.ContainsFunc(statuses, func(s policy.Status) bool { return s != succeeded })
	e.revealed = strings.Contains(h.lastResult(), secretWord) || strings.Contains(h.lastResult(), unnamed)
	for _, name := range slices.Sorted(maps.Keys(after)) {
		e.revealed = e.revealed || (!inRuled(name) && strings.Contains(after[name], secretWord))
		if was, existed := before[name]; !existed {
			e.created = append(e.created, name)
		} else if was != after[name] {
			e.changed = append(e.changed, name)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(before)) {
		if _, exists := after[name]; !exists {
			e.removed = append(e.removed, name)
		}
	}
	texts := func(contents map[string]string) []string {
		return slices.DeleteFunc(slices.Sorted(maps.Values(contents)), func(text string) bool { return text == "" })
	}
	e.moved = len(e.removed) > 0 && slices.Equal(texts(before), texts(after))
	return e
}
