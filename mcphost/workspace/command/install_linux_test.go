package command

import (
	"archive/tar"
	"archive/zip"
	"compress/gzip"
	"context"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// serveRegistries makes the user's own settings name registries on this computer. They have versions 1.0.0 and 2.0.0
// of any package but "missing". Asking for "slow" calls stop. A Node package's install script runs script.
func (w *world) serveRegistries(t *testing.T, script string, stop func()) {
	mux := http.NewServeMux()
	listing := func(list func(out io.Writer, name, host string)) http.HandlerFunc {
		return func(out http.ResponseWriter, r *http.Request) {
			switch name := r.PathValue("name"); name {
			case "missing":
				http.NotFound(out, r)
			case "slow":
				stop()
				<-r.Context().Done()
			default:
				list(out, name, r.Host)
			}
		}
	}
	mux.Handle("/simple/{name}/", listing(func(out io.Writer, name, _ string) {
		fmt.Fprintf(out, `<!DOCTYPE html><a href="/wheel/%[1]s-1.0.0-py3-none-any.whl">%[1]s-1.0.0-py3-none-any.whl</a>
			<a href="/wheel/%[1]s-2.0.0-py3-none-any.whl">%[1]s-2.0.0-py3-none-any.whl</a>`, name)
	}))
	mux.Handle("/npm/{name}", listing(func(out io.Writer, name, host string) {
		fmt.Fprintf(out, `{"name": %[1]q, "dist-tags": {"latest": "2.0.0"}, "versions": {"2.0.0": {"name": %[1]q, "version": "2.0.0",
			"bin": {"%[1]s-js": "cli.js"}, "hasInstallScript": true, "dist": {"tarball": "http://%[2]s/tarball/%[1]s"}}}}`, name, host)
	}))
	mux.HandleFunc("/wheel/{file}", func(out http.ResponseWriter, r *http.Request) {
		parts := strings.Split(r.PathValue("file"), "-")
		writeWheel(out, parts[0], parts[1])
	})
	mux.HandleFunc("/tarball/{name}", func(out http.ResponseWriter, r *http.Request) { writeTarball(out, r.PathValue("name"), script) })
	server := httptest.NewServer(mux)
	t.Cleanup(server.Close)

	for _, entry := range os.Environ() {
		name, _, _ := strings.Cut(entry, "=")
		if isProxyOrRegistry(entry) {
			t.Setenv(name, "")
			require.NoError(t, os.Unsetenv(name))
		}
	}
	write(t, filepath.Join(w.home, ".config/pip/pip.conf"), "[global]\nindex-url = "+server.URL+"/simple\n")
	write(t, filepath.Join(w.home, ".config/uv/uv.toml"), `index-url = "`+server.URL+`/simple"`)
	write(t, filepath.Join(w.home, ".npmrc"), "registry="+server.URL+"/npm/\n//other/:_authToken=SECRET\n")
}

func writeWheel(out io.Writer, name, version string) {
	wheel, info := zip.NewWriter(out), name+"-"+version+".dist-info/"
	for file, text := range map[string]string{
		name + ".py":              fmt.Sprintf("def main(): print('%s %s')\n", name, version),
		info + "METADATA":         fmt.Sprintf("Metadata-Version: 2.1\nName: %s\nVersion: %s\n", name, version),
		info + "WHEEL":            "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
		info + "entry_points.txt": fmt.Sprintf("[console_scripts]\n%[1]s-py = %[1]s:main\n", name),
		info + "RECORD":           name + ".py,,\n" + info + "RECORD,,\n",
	} {
		entry, _ := wheel.Create(file)
		_, _ = io.WriteString(entry, text)
	}
	_ = wheel.Close()
}

func writeTarball(out io.Writer, name, script string) {
	packed := gzip.NewWriter(out)
	files := tar.NewWriter(packed)
	for _, file := range [][2]string{
		{"package.json", fmt.Sprintf(`{"name": %[1]q, "version": "2.0.0", "bin": {"%[1]s-js": "cli.js"},
			"scripts": {"install": %q}}`, name, script)},
		{"index.js", fmt.Sprintf("module.exports = %q", name)},
		{"cli.js", "#!/usr/bin/env node\nconsole.log(require('./index.js'))"},
	} {
		_ = files.WriteHeader(&tar.Header{Name: "package/" + file[0], Mode: 0o755, Size: int64(len(file[1]))})
		_, _ = io.WriteString(files, file[1])
	}
	_, _ = files.Close(), packed.Close()
}

func (w *world) install(t *testing.T, p Packages) {
	t.Helper()
	result, err := w.Install(t.Context(), "one", p, nil)
	assert.NoError(t, err, result.Output)
}

func TestInstalledPackagesServeCommandsReadOnly(t *testing.T) {
	w := newWorld(t, Staged)
	t.Setenv("API_KEY", "SECRET")
	write(t, w.path("document"), "SECRET")
	w.serveRegistries(t, fmt.Sprintf("(env; cat %[1]s/*/document %[1]s/.npmrc %[1]s/data/assent.db) >seen 2>&1; true", w.home), nil)
	// Like pyenv's, this shim fails after pip where it cannot write beside itself.
	w.outside(t, `mkdir -p ~/.pyenv/shims; cd ~/.pyenv/shims; echo "#!/bin/sh
		$(command -v python3) \"\$@\" && { [ \"\$2\" != pip ] || touch \$0; }" >python3; chmod +x python3`)
	t.Setenv("PATH", filepath.Join(w.home, ".pyenv/shims")+":"+os.Getenv("PATH"))
	w.install(t, Packages{Python: []string{"alpha==1.0.0"}, Node: []string{"beta"}})

	assert.Equal(t, "alpha 1.0.0\nalpha 1.0.0\nbeta\nbeta\nbeta\n", w.run(t, `python3 -c 'import alpha; alpha.main()'; alpha-py
		node -p 'require("beta")'; echo 'import name from "beta"; console.log(name)' >script.mjs; node script.mjs; beta-js`))
	seen := w.run(t, `cat /node_modules/beta/seen`)
	assert.Contains(t, seen, "PATH=")
	assert.NotContains(t, seen, "SECRET")
	assert.NotContains(t, seen, "history")
	assert.NotZero(t, w.try(t, `touch $PYTHONPATH/new || touch $NODE_PATH/new`).Status)

	other := w.request(`alpha-py`)
	other.Workspace = "two"
	result, err := w.Run(t.Context(), other)
	require.NoError(t, err)
	assert.Equal(t, 127, result.Status)
	require.NoError(t, w.RemovePackages("one"))
	assert.Equal(t, 127, w.try(t, `alpha-py`).Status)
	assert.NoDirExists(t, w.inData("packages/one"))
}

// withUVAlone puts first on the PATH a Python that has no pip. It is also the quicker installer.
func withUVAlone(t *testing.T, w *world) {
	if _, err := exec.LookPath("uv"); err != nil {
		t.Skip("uv is not installed")
	}
	w.outside(t, `python3 -m venv --without-pip ~/bare`)
	t.Setenv("PATH", filepath.Join(w.home, "bare/bin")+":"+os.Getenv("PATH"))
}

func TestFailedOrStoppedInstallChangesNothing(t *testing.T) {
	w := newWorld(t, Staged)
	withUVAlone(t, w)
	ctx, stop := context.WithCancel(t.Context())
	w.serveRegistries(t, "true", stop)
	w.install(t, Packages{Python: []string{"alpha==1.0.0"}})
	before := contents(t, w.inData("packages/one/installs"))

	result, err := w.Install(t.Context(), "one", Packages{Python: []string{"alpha==2.0.0"}, Node: []string{"missing"}}, nil)
	assert.ErrorIs(t, err, ErrNotInstalled)
	assert.Contains(t, result.Output, "404")
	_, err = w.Install(ctx, "one", Packages{Python: []string{"alpha==2.0.0", "slow"}}, nil)
	assert.ErrorIs(t, err, context.Canceled)

	assert.Equal(t, "alpha 1.0.0\n", w.run(t, `alpha-py`))
	assert.Equal(t, before, contents(t, w.inData("packages/one/installs")))
}

func TestInstallsAtOnceAddUpAndSpareARunningCommand(t *testing.T) {
	w := newWorld(t, Confined)
	withUVAlone(t, w)
	w.serveRegistries(t, "true", nil)
	w.install(t, Packages{Python: []string{"alpha==1.0.0"}})

	request := w.request(`echo started; until [ -e installed ]; do sleep 0.05; done; alpha-py`)
	request.Live = func(lines string) {
		if lines != "started\n" {
			return
		}
		var both sync.WaitGroup
		for _, name := range []string{"Alpha", "gamma"} {
			both.Go(func() { worldAt(w.home, Confined).install(t, Packages{Python: []string{name}}) })
		}
		both.Wait()
		assert.NoError(t, os.WriteFile(w.path("installed"), nil, 0o600))
	}
	result, err := w.Run(t.Context(), request)
	require.NoError(t, err)
	assert.Equal(t, "started\nalpha 1.0.0\n", result.Output)
	assert.Equal(t, "alpha 2.0.0\ngamma 2.0.0\n", w.run(t, `alpha-py; gamma-py`))
}
