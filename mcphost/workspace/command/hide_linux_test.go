package command

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sys/unix"

	"assent/policy"
	"assent/policy/limits"
)

// readAll prints every file that a command can read in its root and its scratch folders.
const readAll = `find . ~ /tmp -maxdepth 9 -type f -not -path '*/.git/*' -exec cat {} + 2>/dev/null; true`

func TestHiddenFilesCanBeNeitherReadNorChanged(t *testing.T) {
	inBothModes(t, func(t *testing.T, w *world) {
		hidden := []string{".env", "app/server.key", ".aws/config", "a/.docker/config.json", "b/tax/return", "diary", "settings/live"}
		for _, name := range hidden {
			write(t, w.path(name), "SECRET")
		}
		write(t, w.path("c/signed/deed"), "deed")
		require.NoError(t, os.Symlink("settings/live", w.path(".env.local")))
		w.unreadable, w.unchangeable = []string{w.path("b/tax"), w.path("diary"), w.path("missing")}, []string{w.path("c/signed")}

		for _, name := range append(hidden, "c/signed/deed") {
			assert.Empty(t, w.run(t, "f="+name+`; exec 2>/dev/null; echo x >other
				for try in 'tee $f' 'rm -f $f' 'ln $f linked' 'mv other $f' 'chmod 777 $f' 'mv $f moved'
				do eval $try && echo "$try"; done; true`), name)
		}
		w.try(t, `mv a/.docker a/plain; mv a a2; mv b b2; mv c c2; mv settings s2; cp .aws/config aws; cp .env copy; mv app node_modules`)
		assert.NotZero(t, w.try(t, `unshare -U true`).Status)
		assert.NotContains(t, w.run(t, readAll), "SECRET")
		assert.Equal(t, "deed\n", w.run(t, `cat c/signed/deed`))
		for _, name := range hidden {
			assert.Equal(t, "SECRET", contents(t, w.root)[name], name)
			assert.NoFileExists(t, filepath.Join(w.inData("upper"), name))
		}
		assert.NoFileExists(t, w.path("missing"))
	})
}

func TestFileThatAppearedSinceTheLastCommandIsHidden(t *testing.T) {
	inBothModes(t, func(t *testing.T, w *world) {
		write(t, w.path("a/b/plain"), "plain")
		for _, appear := range []string{
			`echo SECRET >a/b/.env`,
			`mkdir -p a/c/d; echo SECRET >a/c/d/id_rsa`,
			`mv a/c a/e`,
			`mkdir ../new; echo SECRET >../new/x.pem; mv a/b ../old; mv ../new a/b`,
			`mv ../old a/old; echo SECRET >a/old/token.json`,
			`mkdir shut; echo SECRET >shut/.env; chmod 100 shut`,
			`chmod 400 shut`,
			`root=$PWD; cd ..; mv "$root" gone; mkdir "$root"; echo SECRET >"$root/.netrc"`,
		} {
			w.run(t, `true`)
			w.outside(t, appear)
			assert.NotContains(t, w.run(t, `chmod 700 shut 2>/dev/null; `+readAll), "SECRET", appear)
		}
	})
}

func TestHidingFollowsTheLayers(t *testing.T) {
	w := newWorld(t, Staged)
	for _, name := range []string{"old/.env", "deleted/.env", "replaced/.env", "now-a-file/.env"} {
		write(t, w.path(name), "SECRET")
	}
	write(t, w.inData("lower/new/plain"), "")
	require.NoError(t, os.Link(w.path("old/.env"), w.inData("lower/new/.env")))
	require.NoError(t, unix.Mknod(w.inData("lower/old"), unix.S_IFCHR, 0))
	require.NoError(t, unix.Mknod(w.inData("upper/deleted"), unix.S_IFCHR, 0))
	require.NoError(t, os.Mkdir(w.inData("upper/replaced"), 0o755))
	require.NoError(t, unix.Setxattr(w.inData("upper/replaced"), "user.overlay.opaque", []byte("y"), 0))
	write(t, w.inData("upper/now-a-file"), "")
	w.unreadable, w.unchangeable = []string{w.path("deleted")}, []string{w.path("old"), w.path("new")}
	before := contents(t, w.inData("upper"))

	assert.Equal(t, ".\n./new\n./new/.env\n./new/plain\n./now-a-file\n./replaced\n", w.run(t, `find . | LC_ALL=C sort`))
	assert.NotZero(t, w.try(t, `touch new/more`).Status)
	assert.Equal(t, before, contents(t, w.inData("upper")))
	w.run(t, `mkdir made; echo SECRET >made/key.pem`)
	assert.NotZero(t, w.try(t, `mv made node_modules`).Status)
	assert.NotContains(t, w.run(t, readAll), "SECRET")
}

func TestGitSeesNoDamageFromHiding(t *testing.T) {
	inBothModes(t, func(t *testing.T, w *world) {
		write(t, filepath.Join(w.home, ".config/git/ignore"), "*.bak\n")
		tracked := []string{".npmrc", "odd [name] #1.pem", "ci/.docker/config.json", ".aws/config", "tax/return", "diary"}
		for _, name := range append(tracked, "code", "config.json") {
			write(t, w.path("repo/"+name), "SECRET of "+name+"\n")
		}
		w.outside(t, `cd repo; chmod +x diary; git init -q; git add -A; git commit -qm first; echo SECRET >.env; echo x >code.bak`)
		w.unreadable = []string{w.path("repo/tax"), w.path("repo/diary")}

		assert.Empty(t, w.run(t, `cd repo; git status --short 2>/dev/null`))
		assert.Empty(t, contents(t, w.inData("upper")), "looking left something to review")
		w.outside(t, `echo MORE SECRET >>repo/.npmrc`)
		out := w.run(t, `cd repo; echo fixed | tee code config.json >new; git diff 2>/dev/null | grep MORE
			git add -A 2>/dev/null && git commit -qam second 2>/dev/null && git show --name-status --format='%an <%ae>'`)
		assert.Equal(t, "Test User <user@example.com>\n\nM\tcode\nM\tconfig.json\nA\tnew\n", out)
		assert.NotZero(t, w.try(t, `cd repo; git add -f .env`).Status)
		if w.mode == Confined {
			assert.Equal(t, " M .npmrc\n?? .env\n", w.outside(t, `cd repo; git status --short`))
		}
	})
}

func TestGitCanStashAndResetAroundATrackedFile(t *testing.T) {
	w := newWorld(t, Staged)
	w.outside(t, `echo SECRET >.npmrc; echo first >code; git init -q; git add -A; git commit -qm first`)
	assert.Equal(t, "first\n", w.run(t, `git update-index -q --refresh; echo x >code
		git stash -q && git stash pop -q && git reset -q --hard && cat code`))
	assert.NotContains(t, contents(t, w.inData("upper")), ".npmrc")
}

func TestRepositorysOwnFilterNeverStoresAStandIn(t *testing.T) {
	inBothModes(t, func(t *testing.T, w *world) {
		w.outside(t, `git init -q; git config filter.crypt.clean 'tr a-z n-za-m'; echo '*.key filter=crypt
			code filter=crypt' >.gitattributes; echo local >>.git/info/exclude; echo SECRET >site.key; git add -A; git commit -qm first`)
		assert.Equal(t, "code\nnop\n", w.run(t, `echo abc | tee local >code; git add -A; git diff --cached --name-only; git show :code`))
	})
}

func TestSettingThatACommandWroteLeadsToNoFile(t *testing.T) {
	w := newWorld(t, Confined)
	write(t, filepath.Join(w.home, "diary"), "SECRET")
	write(t, filepath.Join(w.home, ".config/git/config"), "")
	w.folders = []Folder{{Path: filepath.Join(w.home, ".config")}}
	w.run(t, `printf '[core]\nexcludesFile = ~/diary\n' >git/config; ln -s ../../diary git/ignore`)
	assert.NotContains(t, w.run(t, `cat "$(git config core.excludesFile)"`), "SECRET")
}

func TestNewRepositoryLeavesHiddenFilesOut(t *testing.T) {
	w := newWorld(t, Staged)
	for _, name := range []string{"code", ".env", ".ssh/config", "sub/.docker/config.json"} {
		write(t, w.path(name), "text")
	}
	assert.Equal(t, "code\n", w.run(t, `git init -q -b main && git add -A && git ls-files`))
}

func TestTooManyHiddenFilesAreRefused(t *testing.T) {
	w := newWorld(t, Confined)
	for i := range limits.GuardedPaths + 1 {
		write(t, w.path(fmt.Sprint(i, ".pem")), "")
	}
	_, err := w.Run(t.Context(), w.request(`true`))
	assert.ErrorContains(t, err, "would have to be hidden")
}

func TestFinderAgreesWithAWalk(t *testing.T) {
	root, random := t.TempDir(), rand.New(rand.NewPCG(1, 2))
	var f finder
	defer f.close()
	somePath := func(last ...string) string {
		path := root
		for range random.IntN(4) {
			path = filepath.Join(path, []string{"a", "b", ".docker"}[random.IntN(3)])
		}
		return filepath.Join(path, last[random.IntN(len(last))])
	}
	for step := range 600 {
		// Many of these fail, which changes nothing.
		switch file := somePath(".env", "config.json", "plain"); random.IntN(5) {
		case 0:
			_ = os.RemoveAll(somePath("a", "b", ".env"))
		case 1:
			_ = os.Rename(somePath("a", "b"), somePath("a", "b", ".docker"))
		case 2:
			_ = unix.Renameat2(unix.AT_FDCWD, somePath("a"), unix.AT_FDCWD, somePath("b"), unix.RENAME_EXCHANGE)
		default:
			write(t, file, "")
		}
		if random.IntN(2) == 0 {
			continue
		}
		var want []string
		for name := range contents(t, root) {
			if policy.HoldsCredentials(name) {
				want = append(want, filepath.Join(root, name))
			}
		}
		found, err := f.find(t.Context(), []layer{{dir: root, seenAt: root}}, "")
		require.NoError(t, err)
		require.ElementsMatch(t, want, found, "step %d:\n%s", step, strings.Join(found, "\n"))
	}
}
