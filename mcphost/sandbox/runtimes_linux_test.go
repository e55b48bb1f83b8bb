package sandbox

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestMiseGetsItsRuntimesAndVersionsAndNoOtherSetting(t *testing.T) {
	eachLayer(t, []setting{wrapped, alone}, func(t *testing.T, w world, s setting) {
		mise := w.write(t, "home/.local/bin/mise", "#!/bin/sh\ncat ~/.config/mise/config.toml \"$MISE_DATA_DIR/installs/node/22/name\"")
		w.write(t, "home/.local/share/mise/installs/node/22/name", "mise's Node")
		w.write(t, "home/.config/mise/config.toml", "[tools]\nnode = '20'\npython = {version = '3.13'}\n[env]\nTOKEN = 'hush'\n")
		w.write(t, "home/.tool-versions", "node 22 # the newer\n")
		shim := w.path("home/.local/share/mise/shims/node")
		require.NoError(t, os.MkdirAll(filepath.Dir(shim), 0o755))
		require.NoError(t, os.Symlink(mise, shim))
		assert.Equal(t, "[tools]\nnode = ['22']\npython = '3.13'\nmise's Node", s.output(t, w.spec(shim)))
	})
}

func TestABundlesProjectCanWriteItsLock(t *testing.T) {
	eachLayer(t, []setting{wrapped, alone}, func(t *testing.T, w world, s setting) {
		uv := w.write(t, "home/.local/bin/uv", "#!/bin/sh\necho locked >>\"$3/uv.lock\"; cat uv.lock \"$4\"")
		script := w.write(t, "home/.local/share/assent/bundles/a/main.py", "code")
		w.write(t, "home/.local/share/assent/bundles/a/pyproject.toml", "")
		bundle := filepath.Dir(script)
		spec := w.spec(uv, "run", "--directory", bundle, script)
		spec.Dir = bundle
		assert.Equal(t, "locked\ncode", s.output(t, spec))
		assert.Equal(t, "locked\nlocked\ncode", s.output(t, spec))
		assert.NoFileExists(t, filepath.Join(bundle, "uv.lock"))
	})
}

func TestReviewIsToldThatTsxNeedsALocalSocket(t *testing.T) {
	spec := newWorld(t).spec("/none/npx", "tsx@4", "main.ts")
	assert.Contains(t, newPlan(spec, system{layer: Landlock, abi: abiScopes}).Unworkable, "node --import tsx")
	assert.Empty(t, newPlan(spec, system{layer: Landlock, abi: abiSockets}).Unworkable)
	assert.Empty(t, newPlan(spec, system{layer: Bubblewrap}).Unworkable)
}

func TestReviewIsToldOfAMistypedFolder(t *testing.T) {
	w := newWorld(t)
	notes := Needs("server", []string{w.path("home/Docuemnts"), "/api/v1"}, w.spec("").Env, "").Notes
	require.Len(t, notes, 1)
	assert.Contains(t, notes[0], "Docuemnts does not exist")
}
