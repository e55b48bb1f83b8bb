// The program assent-reader reads and makes documents for Assent, which
// starts it and talks to it through its standard input and output. Libraries
// believe the sizes and references that a file states, so a bad file can exhaust
// the memory or loop for ever, and only a process can be ended for that.
package main

import (
	"bufio"
	"fmt"
	"os"
	"runtime/debug"
	"runtime/metrics"
	"sync"
	"time"

	"github.com/google/uuid"

	"assent/mcphost/workspace/document/internal/compose"
	"assent/mcphost/workspace/document/internal/read"
	"assent/mcphost/workspace/document/internal/wire"
	"assent/policy/limits"
	"assent/policy/problem"
)

type message struct {
	request wire.Request
	data    []byte
}

func main() {
	replies := &sender{out: os.Stdout}
	os.Stdout = os.Stderr // Libraries print their complaints.
	debug.SetMaxStack(64 << 20)
	debug.SetMemoryLimit(limits.ReaderBytes / 4)
	uuid.EnableRandPool() // The PDF engine makes an id for each object of a page.
	messages := make(chan message)
	go receive(messages)
	for m := range messages {
		done := make(chan struct{})
		go watchMemory(done)
		reply, body, err := do(m, replies.progress)
		close(done)
		if err != nil {
			reply, body = wire.Reply{Problem: problem.Of(err)}, nil
		}
		replies.send(reply, body)
	}
}

// receive goes on listening during a job, so that this process ends as soon as Assent does.
func receive(messages chan<- message) {
	for in := bufio.NewReader(os.Stdin); ; {
		request, data, err := wire.Receive[wire.Request](in)
		if err != nil {
			os.Exit(0)
		}
		messages <- message{request, data}
	}
}

func do(m message, progress func(string)) (reply wire.Reply, body []byte, err error) {
	file := read.File{Name: m.request.Name, Data: m.data, Cache: m.request.Cache, Progress: progress}
	switch m.request.Job {
	case wire.ReadText:
		body, reply.Outline, err = file.Text()
	case wire.DrawPicture:
		body, reply.Picture, err = file.Picture(m.request.Page, m.request.Side)
	case wire.Encode:
		body, err = file.Encode(m.request.Text)
	case wire.MakeWord:
		body, err = compose.Word(m.data)
	case wire.MakeExcel:
		body, err = compose.Excel(m.request.Sheets, m.data)
	default:
		err = fmt.Errorf("the reader does not know the job %q", m.request.Job)
	}
	return reply, body, err
}

func watchMemory(done <-chan struct{}) {
	heap := []metrics.Sample{{Name: "/memory/classes/heap/objects:bytes"}}
	for tick := time.Tick(20 * time.Millisecond); ; {
		select {
		case <-done:
			return
		case <-tick:
		}
		if metrics.Read(heap); heap[0].Value.Uint64() > limits.ReaderBytes {
			os.Exit(wire.ExitTooLarge)
		}
	}
}

// sender writes replies, from any goroutine.
type sender struct {
	mu   sync.Mutex
	out  *os.File
	last time.Time
}

func (s *sender) send(reply wire.Reply, body []byte) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if reply.Progress != "" && time.Since(s.last) < time.Second/2 {
		return
	}
	s.last = time.Now()
	if wire.Send(s.out, reply, body) != nil {
		os.Exit(1)
	}
}

func (s *sender) progress(sentence string) { s.send(wire.Reply{Progress: sentence}, nil) }
