package mcptest

import (
	"bufio"
	"bytes"
	"context"
	"fmt"
	"os"
	"sync"
)

const stdioFlag = "--mcptest"

// A binary that imports this package is also the stdio server.
func init() { //nolint:gochecknoinits // It saves every test package a TestMain.
	if len(os.Args) >= 3 && os.Args[1] == stdioFlag {
		serveStdio(os.Args[2])
		os.Exit(0)
	}
}

func serveStdio(dir string) {
	e := &engine{dir: dir}
	e.log("start", &request{})
	script := e.script()
	fmt.Fprint(os.Stderr, script.Stderr)
	out := &stdout{noise: script.Noise}
	ctx := context.Background()
	if !script.modern() {
		go e.watch(ctx, script.Notices, out)
	}
	for in := bufio.NewReader(os.Stdin); ; {
		line, err := in.ReadBytes('\n')
		if err != nil {
			return
		}
		_, handle := e.accept(ctx, bytes.TrimSuffix(line, []byte("\n")), nil)
		go handle(out)
	}
}

type stdout struct {
	mu    sync.Mutex
	noise string
}

func (s *stdout) send(message string) { s.write(s.noise + message + "\n") }
func (s *stdout) begin(part string)   { s.write(part) }
func (s *stdout) cut()                { _ = os.Stdout.Close() }
func (s *stdout) die()                { os.Exit(3) }

func (s *stdout) write(text string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	_, _ = os.Stdout.WriteString(text)
}
