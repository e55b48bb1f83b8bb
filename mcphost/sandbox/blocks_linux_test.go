package sandbox

import (
	"io"
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"assent/store"
)

func TestBlockedFoldersAreGuardedInsideAFolder(t *testing.T) {
	wrapped.use(t)
	w := newWorld(t)
	for _, name := range []string{"a/tax/return", "a/tax/old/return", "b/signed/deed", "diary", "open"} {
		w.write(t, "home/"+name, name+"\n")
	}
	spec := w.shell(`exec 2>/dev/null; cd "$0"; cat open b/signed/deed; echo x >new && echo x >~/own && echo wrote
		for try in 'cat a/tax/return' 'cat a/tax/old/return' 'ls a/tax' 'chmod 700 a/tax' 'touch a/tax/new' 'mv a c' 'cat diary' 'mv diary d' \
			'ls .local' 'touch b/signed/new' 'rm b/signed/deed' 'ln b/signed/deed e' 'mv b f' 'unshare -U true'; do $try && echo "$try"; done`)
	spec.Args = append(spec.Args, w.path("home"))
	spec.Folders = []store.Root{{Path: w.path("home")}, {Path: w.path("home/a/tax/old")}}
	spec.Unreadable = []string{
		w.link(t, "shortcut", w.path("home/a/tax")), w.path("home/a/tax/old"), w.path("home/diary"), w.path("home/.local"),
	}
	spec.Unchangeable = []string{w.path("home/b/signed"), w.path("home/a/tax/old")}
	assert.Empty(t, Unenforced(spec))

	_, out := w.startHost(t, wrapped, spec)
	said, err := io.ReadAll(out)
	require.NoError(t, err)
	assert.Equal(t, "open\nb/signed/deed\nwrote\n", string(said))
}

func TestBlocksThatALayerCannotKeepAreNamed(t *testing.T) {
	eachLayer(t, []setting{off, wrapped, alone}, func(t *testing.T, w world, s setting) {
		for _, name := range []string{"work/tax/return", "shelf/book", "vault/key"} {
			w.write(t, "home/"+name, "text")
		}
		tax, missing, shelf, vault := w.path("home/work/tax"), w.path("home/work/missing"), w.path("home/shelf"), w.path("home/vault")
		spec := w.shell(`cat "$0/key" || echo x >"$1/book" || echo refused`)
		spec.Args, spec.Unconfined = append(spec.Args, vault, shelf), s == off
		spec.Folders = []store.Root{{Path: w.path("home/work")}, {Path: shelf}, {Path: vault}}
		spec.Unreadable, spec.Unchangeable = []string{tax, vault}, []string{missing, shelf}

		want := map[Layer][]string{None: {tax, vault, missing, shelf}, Bubblewrap: {missing}, Landlock: {tax, missing}}[s.Layer]
		assert.Equal(t, want, Unenforced(spec))
		assert.Equal(t, want, Plan(spec).Unenforced)
		if s != off {
			assert.Contains(t, s.output(t, spec), "refused")
		}
		_, err := os.Lstat(missing)
		assert.ErrorIs(t, err, os.ErrNotExist)
	})
}
