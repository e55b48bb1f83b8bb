package window

import (
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/stretchr/testify/require"

	"assent/test/modeltest"
)

func TestAnEmptyOllamaIsOfferedAModel(t *testing.T) {
	finish, cancelled := make(chan struct{}), make(chan struct{}, 2)
	mux := http.NewServeMux()
	mux.HandleFunc("GET /v1/models", func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, `{"object":"list","data":null}`) })
	mux.HandleFunc("POST /api/pull", func(w http.ResponseWriter, req *http.Request) {
		_, _ = io.Copy(io.Discard, req.Body) // Only then does the server notice a client that leaves.
		fmt.Fprintln(w, `{"digest":"a","total":2500000000,"completed":1000000000}`)
		_ = http.NewResponseController(w).Flush()
		select {
		case <-finish:
			fmt.Fprintln(w, `{"status":"success"}`)
		case <-req.Context().Done():
			cancelled <- struct{}{}
		}
	})
	listener, err := net.Listen("tcp", "127.0.0.1:11434") // The port is free, since the network namespace is new.
	require.NoError(t, err)
	ollama := &httptest.Server{Listener: listener, Config: &http.Server{Handler: mux}}
	ollama.Start()
	t.Cleanup(ollama.Close)

	s := firstRun(t, modeltest.Options{})
	s.press("Choose a folder")
	s.PickFolder(s.folder)
	s.press("Find a local model")
	s.Text("It is about 2.5 GB.").Wait()
	s.look("ollama-offer")
	s.press("Download")
	s.Text("1.0 of 2.5 GB").Wait()
	s.look("ollama-download")
	s.press("Cancel download")
	s.Until("Ollama to see the download end", func() error { return expect(len(cancelled) > 0) })
	s.Text("It is about 2.5 GB.").Wait()
	close(finish)
	s.press("Download")
	s.WaitFor(`return [...document.querySelectorAll("input")].some(input => input.value === "qwen3:4b")`)
	s.press("More options")
	s.Role("textbox", "Extra headers").Fill("X-Team: kitchen")
	s.look("model-options")
	s.press("Save model")
	s.message().Wait()
}
