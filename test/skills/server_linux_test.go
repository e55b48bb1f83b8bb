package skills

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"assent/app"
)

type object = map[string]any

const mainURI = "skill://acme/report/SKILL.md"

// skillServer serves one skill as the Skills extension specifies, over Streamable HTTP.
type skillServer struct {
	*httptest.Server
	t  testing.TB
	mu sync.Mutex
	// files is nil while it has no skill. spoil, which is optional, edits each entry that it sends.
	files map[string]string
	spoil func(entry object)
	reads int
}

func serveSkill(d desk, name string) *skillServer {
	s := &skillServer{t: d.T, files: map[string]string{
		"SKILL.md": mainText, "scripts/make.sh": "#!/bin/sh\necho served\n", "my logo.png": "\x89\x00",
	}}
	s.Server = httptest.NewServer(s)
	d.T.Cleanup(s.Close)
	d.Run("servers", "add", name, "--url", s.URL)
	d.Run("servers", "review", name, "--accept")
	return s
}

func (s *skillServer) with(do func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	do()
}

func uriOf(path string) string { return "skill://acme/report/" + strings.ReplaceAll(path, " ", "%20") }

func (s *skillServer) entry() object {
	var resources []object
	for path, content := range s.files {
		digest := fmt.Sprintf("sha256:%x", sha256.Sum256([]byte(content)))
		resources = append(resources, object{"uri": uriOf(path), "size": len(content), "digest": digest})
	}
	head := object{"name": "report", "description": description, "allowed-tools": "Bash Write"}
	entry := object{"uri": mainURI, "resources": resources, "frontmatter": head}
	if s.spoil != nil {
		s.spoil(entry)
	}
	return entry
}

func (s *skillServer) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	var request struct {
		ID     json.RawMessage
		Method string
		Params struct {
			URI  string
			Meta object `json:"_meta"`
		}
	}
	if json.NewDecoder(r.Body).Decode(&request) != nil || request.ID == nil {
		w.WriteHeader(http.StatusAccepted)
		return
	}
	assert.Equal(s.t, request.Method, r.Header.Get("Mcp-Method"))
	assert.Equal(s.t, "2026-07-28", request.Params.Meta["io.modelcontextprotocol/protocolVersion"])
	answer := object{"jsonrpc": "2.0", "id": request.ID}
	s.with(func() {
		if result, code := s.answer(request.Method, request.Params.URI); result != nil {
			result["resultType"], result["ttlMs"], result["cacheScope"], answer["result"] = "complete", 0, "public", result
		} else {
			answer["error"] = object{"code": code, "message": "No."}
		}
	})
	w.Header().Set("Content-Type", "application/json")
	assert.NoError(s.t, json.NewEncoder(w).Encode(answer))
}

func (s *skillServer) answer(method, uri string) (result object, code int) {
	switch method {
	case "server/discover":
		extensions := object{"io.modelcontextprotocol/skills": object{}}
		return object{"supportedVersions": []string{"2026-07-28"}, "capabilities": object{"resources": object{}, "extensions": extensions}}, 0
	case "skills/list":
		return object{"skills": []object{s.entry()}}, 0
	case "skills/get":
		if uri == mainURI && s.files != nil {
			return object{"skill": s.entry()}, 0
		}
	case "resources/read":
		s.reads++
		for path, content := range s.files {
			if uriOf(path) == uri && strings.HasSuffix(path, ".png") {
				return object{"contents": []object{{"uri": uri, "blob": []byte(content)}}}, 0
			} else if uriOf(path) == uri {
				return object{"contents": []object{{"uri": uri, "text": content}}}, 0
			}
		}
	default:
		return nil, -32601
	}
	return nil, -32602
}

func TestAServersSkillIsPinnedUnderItsServersName(t *testing.T) {
	d := newDesk(t)
	s := serveSkill(d, "acme")
	assert.Contains(t, d.Run("skills", "find", "--server", "acme"), description)
	assert.NotContains(t, d.turn().System, description)
	s.with(func() { assert.Zero(t, s.reads, "listing fetches no file") })

	d.Run("skills", "add", d.skill("report"))
	assert.Contains(t, d.Run("skills", "add", "--server", "acme", "report"), "echo served")
	assert.Equal(t, map[string]app.SkillState{"report": app.SkillReady, "acme/report": app.SkillReady}, d.states())
	copied := d.copyOf("acme/report")
	assert.Contains(t, d.Model.Last().System, "- acme/report: "+description)
	assert.Contains(t, d.result(use("run_command", "command", copied+"/scripts/make.sh; wc -c < '"+copied+"/my logo.png'")), "served\n2\n")

	s.with(func() { s.files["scripts/make.sh"] = "#!/bin/sh\necho altered\n" })
	assert.Contains(t, d.result(use("read_skill", "name", "acme/report")), "withheld")
	assert.NotContains(t, d.Model.Last().System, "acme/report")
	assert.Contains(t, d.Run("skills", "review", "acme/report", "--accept"), "| +echo altered")

	d.Run("servers", "off", "acme")
	assert.NotContains(t, d.turn().System, "acme/report")
	d.Run("servers", "on", "acme")
	var files map[string]string
	s.with(func() { files, s.files = s.files, nil })
	assert.Contains(t, d.result(use("read_skill", "name", "acme/report")), "withheld")
	s.with(func() { s.files = files })
	assert.Contains(t, d.Run("skills", "review", "acme/report"), "Nothing has changed")
	s.Close()
	copied = d.copyOf("acme/report")
	require.DirExists(t, copied, "a server that is down takes nothing away")

	d.Run("servers", "remove", "acme")
	assert.Equal(t, map[string]app.SkillState{"report": app.SkillReady}, d.states())
	assert.NoDirExists(t, copied)
}

func TestAServersSkillThatFailsItsOwnManifestIsRefused(t *testing.T) {
	d := newDesk(t)
	s := serveSkill(d, "acme")
	first := func(e object) object { return e["resources"].([]object)[0] }
	listing := func(uri string) func(object) {
		return func(e object) { e["resources"] = append(e["resources"].([]object), object{"uri": uri, "size": 1}) }
	}
	for _, c := range []struct {
		cause string
		spoil func(object)
	}{
		{"than the one that it lists", func(e object) { first(e)["digest"] = "sha256:" + strings.Repeat("0", 64) }},
		{"than the one that it lists", func(e object) { first(e)["size"] = 3 }},
		{"16 MiB", func(e object) { first(e)["size"] = 1 << 62 }},
		{"cannot be pinned", func(e object) { e["resources"] = "dynamic" }},
		{"does not list", func(e object) { delete(e, "resources") }},
		{"not what the server lists", func(e object) { delete(e["frontmatter"].(object), "allowed-tools") }},
		{"outside its folder", listing(uriOf("%2E%2E/escape"))},
		{"outside its folder", listing("skill://other/file")},
		{"twice", listing(uriOf("skill.md"))},
		{"inside another file", listing(uriOf("SKILL.md/x"))},
	} {
		s.with(func() { s.spoil = c.spoil })
		assert.Contains(t, d.Exits(1, "skills", "add", "--server", "acme", mainURI), c.cause)
	}
	assert.Empty(t, d.states())
}
