//go:build live

package live_test

import (
	"bytes"
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"assent/test/testenv"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// startLlama serves the model on one thread. The port is free, since the network namespace is new.
func startLlama(t *testing.T) *url.URL {
	t.Helper()
	address := &url.URL{Scheme: "http", Host: "127.0.0.1:8080"}
	log := filepath.Join(t.TempDir(), "llama.log")
	cmd := exec.CommandContext(t.Context(), testenv.Tools("live", "llama", "bin", "llama-server"),
		"--model", testenv.Tools("live", "model.gguf"), "--chat-template-file", "template.jinja",
		"--host", address.Hostname(), "--port", address.Port(), "--log-file", log,
		"--threads", "1", "--parallel", "1", "--ctx-size", "2048", "--n-predict", "100", "--temp", "0", "--no-warmup",
		"--cache-type-k", "f32", "--cache-type-v", "f32", "--flash-attn", "off")
	cmd.Env = []string{"HOME=" + t.TempDir(), "OMP_NUM_THREADS=1", "OPENBLAS_NUM_THREADS=1", "MKL_NUM_THREADS=1"}
	require.NoError(t, cmd.Start(), "run `make test-live`, which installs it")
	t.Cleanup(func() {
		_ = cmd.Wait() // the test's context has killed it
		if text, _ := os.ReadFile(log); t.Failed() {
			t.Logf("the end of llama-server's log:\n%s", text[max(0, len(text)-4000):])
		}
	})
	require.Eventually(t, func() bool {
		res, err := http.Get(address.JoinPath("health").String())
		return err == nil && res.Body.Close() == nil && res.StatusCode == http.StatusOK
	}, 2*time.Minute, 100*time.Millisecond, "llama-server did not start")
	return address
}

// proxy stands between the program and the model, which is too small to decide on a
// call by itself. It narrows the first request to one tool and demands a call. It
// changes no later request, and no reply.
type proxy struct {
	url string

	mu       sync.Mutex
	requests []string
}

func startProxy(t *testing.T, llama *url.URL, tool string) *proxy {
	t.Helper()
	p, forward := &proxy{}, httputil.NewSingleHostReverseProxy(llama)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, req *http.Request) {
		body, err := io.ReadAll(req.Body)
		if err == nil && req.Method == http.MethodPost && p.note(body) == 1 {
			body, err = force(body, tool, strings.HasSuffix(req.URL.Path, "/messages"))
		}
		if assert.NoError(t, err) {
			req.Body, req.ContentLength = io.NopCloser(bytes.NewReader(body)), int64(len(body))
			forward.ServeHTTP(w, req)
		}
	}))
	t.Cleanup(server.Close)
	p.url = server.URL
	return p
}

// note keeps a request, and returns how many there have been.
func (p *proxy) note(body []byte) int {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.requests = append(p.requests, string(body))
	return len(p.requests)
}

func (p *proxy) last() string {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.requests[len(p.requests)-1]
}

func force(body []byte, tool string, anthropic bool) ([]byte, error) {
	var request map[string]any
	if err := json.Unmarshal(body, &request); err != nil {
		return nil, err
	}
	tools, _ := request["tools"].([]any)
	request["tools"] = slices.DeleteFunc(tools, func(offered any) bool {
		definition, _ := json.Marshal(offered)
		return !bytes.Contains(definition, []byte(tool))
	})
	request["tool_choice"], request["parallel_tool_calls"] = "required", false
	if anthropic {
		request["tool_choice"] = map[string]string{"type": "any"}
	}
	return json.Marshal(request)
}
