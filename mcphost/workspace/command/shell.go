package command

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"assent/mcphost/sandbox"
	"assent/mcphost/server/launch"
	"assent/store"
)

// shellCache keeps the shell and the user's runtimes, which take longer to find than a command may take to start.
type shellCache struct {
	mu sync.Mutex
	// found is when the login shell last had its say on the PATH.
	found time.Time
	shell launch.Command
	// circumstances are those in which the runtimes were found.
	circumstances string
	runtimes      sandbox.Runtimes
}

func (c *shellCache) find(spec sandbox.Spec) (shell string, runtimes sandbox.Runtimes, err error) {
	const fresh = 10 * time.Minute
	c.mu.Lock()
	defer c.mu.Unlock()
	if time.Since(c.found) > fresh {
		if c.shell, err = resolve(shellNames()...); err != nil {
			return "", runtimes, err
		}
		c.found = time.Now()
	}
	spec.Env = c.shell.Env
	// Installing a program changes the time of its folder.
	now := fmt.Sprint(c.found, spec.Folders)
	for _, dir := range filepath.SplitList(sandbox.Getenv(spec.Env, "PATH")) {
		if info, err := os.Stat(dir); err == nil {
			now += fmt.Sprint(dir, info.ModTime())
		}
	}
	if now != c.circumstances {
		c.circumstances, c.runtimes = now, sandbox.FindRuntimes(spec)
	}
	return c.shell.Path, c.runtimes, nil
}

// resolve finds the first of some programs, with the environment that a server would get: one without the user's secrets.
func resolve(names ...string) (launch.Command, error) {
	var first error
	for _, name := range names {
		found, err := launch.Resolve(launch.Expanded{Entry: store.Entry{Command: name}})
		if err == nil {
			return found, nil
		}
		first = cmp.Or(first, err)
	}
	return launch.Command{}, first
}

func commandEnv(env []string) []string {
	// With a proxy, a program could not even reach a server that the same command has started.
	env = slices.DeleteFunc(slices.Clone(env), isProxyOrRegistry)
	// A command that only looks must leave nothing to review, so Python writes no caches and git status no index.
	return append(plainOutput(env), "PYTHONDONTWRITEBYTECODE=1", "GIT_OPTIONAL_LOCKS=0", "GIT_TERMINAL_PROMPT=0")
}

// isProxyOrRegistry reports whether an entry of an environment names a proxy or a registry.
func isProxyOrRegistry(entry string) bool {
	name, _, _ := strings.Cut(strings.ToUpper(entry), "=")
	return strings.Contains(name, "PROXY") || strings.Contains(name, "INDEX") || strings.Contains(name, "REGISTRY")
}

func plainOutput(env []string) []string {
	return slices.Concat(env, []string{"TERM=dumb", "NO_COLOR=1", "PYTHONUNBUFFERED=1", "PYTHONIOENCODING=utf-8"})
}
