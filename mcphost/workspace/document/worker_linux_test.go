package document_test

import (
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestAReaderThatWasEndedWhileIdleIsReplaced(t *testing.T) {
	read(t, "a.txt", []byte("caf\xe9"))
	lists, _ := filepath.Glob("/proc/self/task/*/children")
	if len(lists) == 0 {
		t.Skip("this kernel does not list a process's children")
	}
	ended := 0
	for _, list := range lists {
		children, _ := os.ReadFile(list) // A thread may have ended.
		for _, child := range strings.Fields(string(children)) {
			pid, _ := strconv.Atoi(child)
			require.NoError(t, syscall.Kill(pid, syscall.SIGKILL))
			ended++
		}
	}
	require.NotZero(t, ended)
	assert.Equal(t, "café", read(t, "a.txt", []byte("caf\xe9")).Content)
}
