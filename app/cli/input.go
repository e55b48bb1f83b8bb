package cli

import (
	"bufio"
	"context"
	"io"
	"os"
	"strings"
	"sync"
	"time"

	"golang.org/x/term"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"assent/policy/limits"
	"assent/policy/problem"
)

// input reads standard input a line at a time, and only when asked, so that a
// wait for a line can be given up and a password prompt has the terminal to itself.
type input struct {
	file *os.File

	start   sync.Once
	scanner *bufio.Scanner
	// pending delivers the line that is being read. It closes at the end of the input.
	pending chan string
}

// interactive reports whether a person can both see a question and answer it.
func (in *input) interactive() bool {
	return term.IsTerminal(int(in.file.Fd())) && term.IsTerminal(int(os.Stderr.Fd()))
}

// next returns the next line, or false once the input or ctx has ended. It has one caller at a time.
func (in *input) next(ctx context.Context) (string, bool) {
	in.start.Do(func() {
		var text io.Reader = in.file
		if !in.interactive() {
			text = transform.NewReader(text, unicode.BOMOverride(transform.Nop))
		}
		in.scanner = bufio.NewScanner(text)
		in.scanner.Buffer(nil, limits.ArgumentBytes)
	})
	if in.pending == nil {
		in.pending = make(chan string, 1)
		go func(deliver chan<- string) {
			if in.scanner.Scan() {
				deliver <- in.scanner.Text()
			}
			close(deliver)
		}(in.pending)
	}
	select {
	case line, ok := <-in.pending:
		in.pending = nil
		return line, ok
	case <-ctx.Done():
		return "", false
	}
}

// discardTypedAhead drops what was typed before a question could be seen.
func (in *input) discardTypedAhead(ctx context.Context) {
	const quiet = 50 * time.Millisecond
	for typed := true; typed; {
		moment, cancel := context.WithTimeout(ctx, quiet)
		_, typed = in.next(moment)
		cancel()
	}
}

// ask puts a question to the terminal.
func (c *cli) ask(ctx context.Context, question string) (answer string, ok bool) {
	c.err.write(visible(question) + " ")
	if answer, ok = c.in.next(ctx); !ok {
		c.err.write("\n")
	}
	return strings.TrimSpace(answer), ok
}

func isYes(answer string) bool {
	return strings.EqualFold(answer, "y") || strings.EqualFold(answer, "yes")
}

// secret reads a line that must not show: at a prompt, or else from the input.
func (c *cli) secret(label string) (string, error) {
	ctx, stop := interruptible()
	defer stop()
	if !c.in.interactive() {
		if line, _ := c.in.next(ctx); line != "" {
			return line, nil
		}
		return "", problem.New("Run this in a terminal, or give it as a line on standard input.", "%s: nothing was given.", label)
	}
	fd := int(c.in.file.Fd())
	state, err := term.GetState(fd)
	if err != nil {
		return "", err
	}
	c.err.write(visible(label) + ": ")
	defer c.err.write("\n")
	var typed []byte
	done := make(chan error, 1)
	go func() {
		var err error
		typed, err = term.ReadPassword(fd)
		done <- err
	}()
	select {
	case err := <-done:
		return string(typed), err
	case <-ctx.Done():
		_ = term.Restore(fd, state) // Or the terminal would stay without echo.
		return "", errStopped
	}
}
