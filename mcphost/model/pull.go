package model

import (
	"context"
	"net"
	"net/http"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"assent/policy/limits"
	"assent/policy/problem"
	"assent/store"
)

// Starter is a model to offer for download where Ollama has none.
type Starter struct {
	ID string `json:"id"`
	// Size is roughly what the download comes to, in words for a person.
	Size string `json:"size"`
}

// starter can use tools, and is small enough for a laptop.
var starter = Starter{ID: "qwen3:4b", Size: "2.5 GB"}

// Download is how far a model's download has come, in bytes.
type Download struct {
	Done  int64 `json:"done"`
	Total int64 `json:"total"`
}

// Pull has the Ollama at m's address download the model m.ID. Ollama keeps what has come, so a second try goes on from there.
func Pull(ctx context.Context, m store.Model, key string, progress func(Download)) error {
	c, err := New(m, key)
	if err != nil {
		return err
	}
	defer c.Close()
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	watchdog := time.AfterFunc(limits.ModelIdle, cancel)
	defer watchdog.Stop()
	res, err := c.atRoot().send(ctx, http.MethodPost, "api/pull", net.Buffers{quoted(nil, `{"model":`, m.ID, "}")})
	if err != nil {
		return c.explain(err, false)
	}
	defer res.Body.Close()

	const remedy = "Check your connection and the free disk space, then try again. What has arrived is kept."
	var sum Download
	layers := map[string]Download{}
	for data := range events(&watchedBody{Reader: res.Body, watchdog: watchdog}) {
		var e struct {
			Status    string         `json:"status"`
			Digest    string         `json:"digest"`
			Total     int64          `json:"total"`
			Completed int64          `json:"completed"`
			Error     jsontext.Value `json:"error"`
		}
		switch {
		case decode(data, &e) != nil:
			return c.explain(errNotModel, false)
		case present(e.Error):
			return problem.New(remedy, "Ollama could not download %s. It said: “%s”", m.ID, c.displayable(messageIn(data, 2)))
		case e.Status == "success":
			return nil
		case e.Total > 0:
			before := layers[e.Digest]
			layers[e.Digest] = Download{e.Completed, e.Total}
			sum = Download{sum.Done + e.Completed - before.Done, sum.Total + e.Total - before.Total}
			progress(sum)
		}
	}
	return problem.New(remedy, "The download of %s stopped before it was finished.", m.ID)
}
