package document

import (
	"bytes"
	"context"
	"errors"
	"io"
	"os"
	"os/exec"
	"runtime"
	"runtime/debug"
	"time"

	"github.com/ledongthuc/pdf"

	"assent/policy/limits"
)

// A PDF is read by a second copy of this program. The library believes the
// sizes and references that a file states, so a bad one can exhaust the memory
// or the stack, or loop for ever, and only a process can be ended for that.
const readerName = "assent-pdf-reader"

// The reader's exit statuses. Any other means a damaged file.
const (
	exitFull = 10 + iota
	exitLocked
	exitTooLarge
)

// init makes any program that links this package able to be its own reader.
func init() {
	if len(os.Args) == 1 && os.Args[0] == readerName {
		os.Exit(serveReader())
	}
}

func serveReader() int {
	answer := os.Stdout
	os.Stdout = os.Stderr // The library prints its complaints.
	debug.SetMaxStack(32 << 20)
	go watchdog()
	data, err := io.ReadAll(os.Stdin)
	var out output
	if err == nil {
		err = pdfText(data, &out)
	}
	_, unsent := answer.WriteString(out.String())
	switch {
	case errors.Is(err, errFull):
		return exitFull
	case errors.Is(err, pdf.ErrInvalidPassword):
		return exitLocked
	case err != nil || unsent != nil:
		return 1
	}
	return 0
}

// watchdog ends a reader that has grown too large, or has outlived its time and so its parent.
func watchdog() {
	var memory runtime.MemStats
	for start := time.Now(); time.Since(start) < limits.DocumentTime && memory.HeapAlloc < 2*limits.UnpackedBytes; {
		time.Sleep(20 * time.Millisecond)
		runtime.ReadMemStats(&memory)
	}
	os.Exit(exitTooLarge)
}

func readPDF(ctx context.Context, data []byte, out *output) error {
	self, err := os.Executable()
	if err != nil {
		return err
	}
	cmd := exec.CommandContext(ctx, self)
	cmd.Args, cmd.Stdin, cmd.Stdout = []string{readerName}, bytes.NewReader(data), out
	err = cmd.Run()
	exit, ended := errors.AsType[*exec.ExitError](err)
	switch {
	case ctx.Err() != nil:
		return context.Cause(ctx)
	case !ended:
		return err
	case exit.ExitCode() == exitFull:
		return errFull
	case exit.ExitCode() == exitLocked:
		return errLocked
	case exit.ExitCode() == exitTooLarge:
		return errTooLarge
	}
	return errors.New("it is damaged, or is a kind of PDF that Assent cannot read")
}
