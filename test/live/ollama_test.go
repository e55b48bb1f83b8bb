//go:build live

package live_test

import (
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"assent/mcphost/model"
	"assent/store"
	"assent/test/testenv"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// ollamaHost is not Ollama's usual port, so that the same server can also stand for an unknown one.
const ollamaHost = "127.0.0.1:11500"

// startOllama serves the model as "plain", which takes no tools, and as "tools". Its default context is 2,048 tokens.
func startOllama(t *testing.T) {
	t.Helper()
	home := t.TempDir()
	ollama := func(args ...string) *exec.Cmd {
		cmd := exec.CommandContext(t.Context(), testenv.Tools("live", "ollama", "bin", "ollama"), args...)
		cmd.Env = []string{"HOME=" + home, "OLLAMA_HOST=" + ollamaHost, "OLLAMA_CONTEXT_LENGTH=2048"}
		cmd.Cancel = func() error { return cmd.Process.Signal(syscall.SIGTERM) } // It then ends the process that runs the model.
		return cmd
	}
	server := ollama("serve")
	require.NoError(t, server.Start(), "run `make test-live`, which installs it")
	t.Cleanup(func() { _ = server.Wait() })
	require.Eventually(t, func() bool { return loadedModels() != "" }, time.Minute, 100*time.Millisecond, "Ollama did not start")

	const messages = "{{ range .Messages }}<|im_start|>{{ .Role }}\n{{ .Content }}<|im_end|>\n{{ end }}<|im_start|>assistant\n"
	for name, template := range map[string]string{"plain": messages, "tools": "{{ range .Tools }}{{ .Function.Name }}\n{{ end }}" + messages} {
		file := filepath.Join(home, name)
		recipe := "FROM " + testenv.Tools("live", "model.gguf") + "\nTEMPLATE \"\"\"" + template + "\"\"\"\n" +
			"PARAMETER num_predict 12\nPARAMETER num_thread 1\nPARAMETER temperature 0\n"
		require.NoError(t, os.WriteFile(file, []byte(recipe), 0o600))
		out, err := ollama("create", name, "-f", file).CombinedOutput()
		require.NoError(t, err, "%s", out)
	}
}

func loadedModels() string {
	res, err := http.Get("http://" + ollamaHost + "/api/ps")
	if err != nil {
		return ""
	}
	defer res.Body.Close()
	body, _ := io.ReadAll(res.Body)
	return string(body)
}

func TestOllama(t *testing.T) {
	startOllama(t)
	// say returns all that a run printed. The answer is capped, so how the run ends tells nothing.
	say := func(t *testing.T, prompt string, flags ...string) string {
		p := profile{t, t.TempDir()}
		p.run(append([]string{"models", "add", "small", "--api", "chat", "--url", "http://" + ollamaHost + "/v1"}, flags...)...)
		p.run("roots", "add", t.TempDir()) // Without a folder, no tool is offered.
		out, _ := p.command("run", "--json", prompt).CombinedOutput()
		t.Logf("%s", out)
		return string(out)
	}
	const text = `"type":"text"`
	tooLong := strings.Repeat("word ", 9000)

	t.Run("the context is raised to all that the model has", func(t *testing.T) {
		assert.Contains(t, say(t, "Hello.", "--model", "tools", "--provider", "ollama"), text)
		assert.Contains(t, loadedModels(), `"context_length":8192`)
	})
	t.Run("a prompt that is too long is refused", func(t *testing.T) {
		out := say(t, tooLong, "--model", "tools", "--provider", "ollama")
		assert.Contains(t, out, "longer than the model can read")
		assert.NotContains(t, out, text)
	})
	t.Run("calls and results are taken as history", func(t *testing.T) {
		client, err := model.New(store.Model{API: model.Chat, URL: "http://" + ollamaHost + "/v1", ID: "tools", Provider: "ollama"}, "dummy")
		require.NoError(t, err)
		defer client.Close()
		tools := []model.Tool{client.Define("book_table", "Books a table.", nil)}
		thread := client.Measured(t.Context()).Thread(model.ThreadOptions{Tools: tools})
		thread.Add(model.Message{Role: model.User, Text: "Book a table in Paris."})
		thread.Add(model.Message{Role: model.Assistant, Calls: []model.Call{{Name: "book_table", Arguments: `{"city":"Paris"}`}}})
		thread.Add(model.Message{Role: model.Tools, Results: []model.Result{{Text: confirmation}}})
		reply, err := thread.Reply(t.Context(), model.Watcher{})
		assert.NotEmpty(t, reply.Message.Text, err)
	})
	t.Run("a model without tools can talk", func(t *testing.T) {
		assert.Contains(t, say(t, "Hello.", "--model", "plain", "--provider", "ollama"), text)
	})
	t.Run("a cut by an unknown server is noticed", func(t *testing.T) {
		assert.Contains(t, say(t, tooLong, "--model", "tools"), "cannot be relied on")
	})
}
