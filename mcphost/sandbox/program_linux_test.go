package sandbox

import (
	"bufio"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"assent/store"
	"assent/test/testenv"
)

func TestProgramIsSeenAndNoMore(t *testing.T) {
	const node = "home/.nvm/versions/node/v22"
	tests := []struct {
		name    string
		files   []string
		command string
		want    []string
	}{
		{"script in its package", []string{"home/app/package.json", "home/app/dist/main.js"},
			"/usr/bin/node @/home/app/dist/main.js", []string{"home/app"}},
		{"script in a plain folder", []string{"home/app/main.py"}, "/usr/bin/python3 -u @/home/app/main.py", []string{"home/app"}},
		{"script in the home folder", []string{"home/package.json", "home/main.js", "home/node_modules/a/a.js"},
			"/usr/bin/node @/home/main.js", []string{"home/main.js", "home/node_modules", "home/package.json"}},
		{"script in Downloads", []string{"home/Downloads/main.py", "home/Downloads/requirements.txt"},
			"/usr/bin/python3 @/home/Downloads/main.py", []string{"home/Downloads/main.py"}},
		{"program in ~/.local/bin", []string{"home/.local/bin/tool", "home/.local/lib/x"},
			"@/home/.local/bin/tool", []string{"home/.local/bin/tool"}},
		{"program in ~/.cargo/bin", []string{"home/.cargo/bin/tool", "home/.cargo/credentials.toml"},
			"@/home/.cargo/bin/tool", []string{"home/.cargo/bin/tool"}},
		{"nvm", []string{node + "/bin/node", node + "/lib/x"}, "@/" + node + "/bin/node", []string{node + "/bin", node + "/lib"}},
		{"runtime in ~/.local", []string{"home/.local/bin/python3.12", "home/.local/lib/x"},
			"@/home/.local/bin/python3.12", []string{"home/.local/bin/python3.12", "home/.local/lib"}},
		{"pyenv", []string{"home/.pyenv/shims/python3"}, "@/home/.pyenv/shims/python3", []string{"home/.pyenv"}},
		{"data is not code", []string{"home/app/main.js", "home/data/package.json", "home/data/a.js"},
			"/usr/bin/node @/home/app/main.js @/home/data @/home/data/a.js", []string{"home/app"}},
		{"data after a package", []string{"home/data/package.json"}, "/none/npx -y some-server @/home/data", []string{}},
		{"behind env", []string{"home/app/main.py"}, "/usr/bin/env A=1 /usr/bin/python3 @/home/app/main.py", []string{"home/app"}},
		{"uv project", []string{"home/app/pyproject.toml", "home/app/main.py"},
			"/none/uv --directory @/home/app run main.py", []string{"home/app"}},
		{"bundle in the data folder", []string{
			"home/.local/share/assent/bundles/a/manifest.json", "home/.local/share/assent/bundles/a/server/main.js",
		},
			"/usr/bin/node @/home/.local/share/assent/bundles/a/server/main.js", []string{"home/.local/share/assent/bundles/a"}},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			w := newWorld(t)
			for _, name := range test.files {
				w.write(t, name, "")
			}
			words := strings.Fields(strings.ReplaceAll(test.command, "@", w.dir))
			seen := []string{}
			for _, path := range newPlan(w.spec(words[0], words[1:]...), system{layer: Bubblewrap}).Program {
				seen = append(seen, strings.TrimPrefix(path, w.dir+"/"))
			}
			assert.Equal(t, test.want, seen)
		})
	}
}

func TestAWrapperBringsWhatItRunsAndNoData(t *testing.T) {
	w := newWorld(t)
	for _, name := range []string{"My App/main.py", "env/pyvenv.cfg", "old/main.py", "notes/a"} {
		w.write(t, "home/"+name, "")
	}
	text := strings.ReplaceAll(". @/env/bin/activate\n# python @/old/main.py\ncd '@/My App' && exec python main.py @/notes\n",
		"@", w.path("home"))
	script := w.write(t, "home/bin/run", "#!/bin/sh\n"+text)
	want := []string{w.path("home/My App"), script, w.path("home/env")}
	assert.Equal(t, want, newPlan(w.spec(script), system{layer: Bubblewrap}).Program)
	assert.Equal(t, []string{want[0], want[2]}, newPlan(w.shell(text), system{layer: Bubblewrap}).Program)
}

func TestScriptInASharedFolderGetsOnlyItself(t *testing.T) {
	w := newWorld(t)
	script := w.write(t, "shared/run.sh", "#!/bin/sh\n")
	require.NoError(t, os.Chmod(w.path("shared"), 0o777|os.ModeSticky))
	assert.Equal(t, []string{script}, newPlan(w.spec(script), system{layer: Landlock}).Program)
}

func TestServerCannotWidenItsProgramWithALink(t *testing.T) {
	w := newWorld(t)
	spec := w.spec("/usr/bin/python3", w.link(t, "home/app/main.py", w.write(t, "home/private/main.py", "")))
	spec.Folders = []store.Root{{Path: w.path("home/app")}}
	assert.Empty(t, newPlan(spec, system{layer: Landlock}).Program)
}

func TestInterpreterFoundThroughLinksOnPath(t *testing.T) {
	eachLayer(t, confining, func(t *testing.T, w world, s setting) {
		w.write(t, "home/runtimes/v1/lib/words", "from the runtime\n")
		w.write(t, "home/runtimes/v1/bin/lang", "#!/bin/sh\ncat \"$(dirname \"$0\")/../lib/words\" \"$(dirname \"$1\")/data\"")
		w.link(t, "home/current", "runtimes/v1")
		w.write(t, "home/app/data", "from the package\n")
		spec := w.spec(w.write(t, "home/app/server", "#!/usr/bin/env lang\n"))
		spec.Env = append(spec.Env, "PATH="+w.path("home/current/bin")+":/usr/bin:/bin")
		assert.Equal(t, "from the runtime\nfrom the package\n", s.output(t, spec))
	})
}

func TestDataFolderInsideAPackageStaysHidden(t *testing.T) {
	eachLayer(t, confining, func(t *testing.T, w world, s setting) {
		w.write(t, "app/lib/words", "words\n")
		spec := w.spec(w.write(t, "app/run.sh", "#!/bin/sh\ncd "+w.path("app")+"; cat lib/words data/assent.db 2>/dev/null"))
		spec.Hidden, spec.Home = filepath.Dir(w.write(t, "app/data/assent.db", "history")), w.path("app/data/home")
		assert.Equal(t, "words\n", s.output(t, spec))
	})
}

func TestRegistriesPassWithoutTokens(t *testing.T) {
	eachLayer(t, []setting{wrapped, alone}, func(t *testing.T, w world, s setting) {
		ca := w.write(t, "home/certs/ca.pem", "certificate\n")
		w.write(t, "home/.npmrc", "registry=https://me:hush@npm.example/\n//npm.example/:_authToken=hush\ncafile="+ca)
		w.write(t, "home/.config/pip/pip.conf", "[global]\nindex-url = https://hush@pypi.example/simple")
		w.write(t, "home/.config/uv/uv.toml", "[[index]]\nurl = 'https://me:hush@uv.example/simple'\ndefault = true")
		out := s.output(t, w.shell(`env; cat "$npm_config_cafile" `+w.path("home/.npmrc")))
		for _, want := range []string{"npm_config_registry=https://npm.example/",
			"PIP_INDEX_URL=https://pypi.example/simple", "UV_DEFAULT_INDEX=https://uv.example/simple", "certificate\n"} {
			assert.Contains(t, out, want)
		}
		assert.NotContains(t, out, "hush")
	})
}

func TestPublishedServersAnswerConfined(t *testing.T) {
	const initialize = `{"jsonrpc":"2.0","id":1,"method":"initialize",` +
		`"params":{"protocolVersion":"2025-11-25","capabilities":{},"clientInfo":{"name":"test","version":"1"}}}`
	commands := [][]string{
		{testenv.Tool(t, "mcp-server-memory")},
		{testenv.Tool(t, "mcp-server-time")},
		{testenv.Tool(t, "npx"), "-y", testenv.Pinned(t, "@modelcontextprotocol/server-memory")},
		{testenv.Tool(t, "uvx"), testenv.Pinned(t, "mcp-server-time")},
	}
	path := testenv.Path()
	eachLayer(t, []setting{wrapped, alone}, func(t *testing.T, _ world, s setting) {
		for _, command := range commands {
			t.Run(filepath.Base(command[0]), func(t *testing.T) {
				spec := newWorld(t).spec(command[0], command[1:]...)
				spec.Env = append(append(spec.Env, "PATH="+path), testenv.Offline()...)
				for _, cache := range []string{testenv.Tools("npm", "cache"), testenv.Tools("python", "cache")} {
					resolved, _ := trace(cache)
					spec.Folders = append(spec.Folders, store.Root{Path: resolved})
				}
				process, err := s.start(spec)
				require.NoError(t, err)
				fmt.Fprintln(process.Stdin, initialize)
				answer, _ := bufio.NewReader(process.Stdout).ReadString('\n')
				process.Stop()
				log, _ := io.ReadAll(process.Stderr)
				assert.Contains(t, answer, "serverInfo", "%s", log)
			})
		}
	})
}

func TestVirtualEnvironmentWithAnEditableProject(t *testing.T) {
	python := testenv.Tools("python", "bin", "python")
	eachLayer(t, []setting{wrapped, alone}, func(t *testing.T, w world, s setting) {
		require.NoError(t, exec.Command(python, "-m", "venv", "--without-pip", w.path("home/env")).Run())
		w.write(t, "home/app/pyproject.toml", "")
		w.write(t, "home/app/src/greeter.py", "import json, ssl; print('hello')")
		site := glob(w.path("home/env"), "lib/python*/site-packages")[0]
		require.NoError(t, os.WriteFile(site+"/app.pth", []byte(w.path("home/app/src")+"\n"), 0o600))
		assert.Equal(t, "hello\n", s.output(t, w.spec(w.path("home/env/bin/python"), "-m", "greeter")))
	})
}

func TestNeeds(t *testing.T) {
	w := newWorld(t)
	for _, name := range []string{"app/main.js", "My Notes/a", "b/a", "db/shop.db", "key.json", "loose.db", "b/memory.json"} {
		w.write(t, "home/"+name, "")
	}
	w.link(t, "home/alias", "b")
	tests := []struct {
		arg, env string
		want     []string
	}{
		{arg: "@/My Notes", want: []string{"My Notes"}},
		{arg: "--root=@/b", want: []string{"b"}},
		{arg: "~/alias", want: []string{"b"}},
		{arg: "file://@/My%20Notes", want: []string{"My Notes"}},
		{arg: "sqlite:///@/db/shop.db?mode=rw", want: []string{"db"}},
		{arg: "@/loose.db", want: []string{"loose.db"}},
		{arg: "@/b,@/My Notes", want: []string{"b", "My Notes"}},
		{env: "KEY_FILE=@/key.json", want: []string{"key.json"}},
		{env: "MEMORY_FILE=@/b/new.jsonl", want: []string{"b"}},
		{env: "MEMORY_FILE=@/new.jsonl"},
		{env: "FILE=@/b/memory.json", want: []string{"b"}},
		{arg: "@/b/gone.js"},
		{arg: "https://example.com/", env: "PATH=@/b"},
		{arg: "/usr/share", env: "MODE=b"},
	}
	for _, test := range tests {
		fill := strings.NewReplacer("@", w.path("home")).Replace
		var got []string
		for _, root := range Needs("/usr/bin/node", []string{w.path("home/app/main.js"), fill(test.arg)},
			[]string{fill("HOME=@"), fill(test.env)}, "").Paths {
			got = append(got, strings.TrimPrefix(root.Path, w.path("home")+"/"))
		}
		assert.Equal(t, test.want, got, "%+v", test)
	}
	assert.Contains(t, Needs("server", []string{"~/new.db"}, w.spec("").Env, "").Notes[0], "cannot keep that file")
	assert.Empty(t, Needs("server", nil, w.spec("").Env, w.path("home")).Paths)
	assert.Contains(t, Needs("docker", []string{"run", "image"}, nil, "").Unconfinable, "container")
}

func TestNeedsFindsEarlierData(t *testing.T) {
	w := newWorld(t)
	w.write(t, "home/.config/diary-mcp/state", "")
	beside := w.write(t, "home/.npm/_npx/1f/node_modules/@acme/diary-mcp/dist/diary.jsonl", "{}")
	w.write(t, "home/.npm/_npx/1f/node_modules/@acme/diary-mcp/package.json", "{}")
	assert.Len(t, Needs("npx", []string{"@other/diary-mcp"}, []string{"HOME=" + w.path("home")}, "").Notes, 1)
	wants := Needs("npx", []string{"-y", "@acme/diary-mcp@latest"}, []string{"HOME=" + w.path("home")}, "")
	assert.Equal(t, []store.Root{{Path: w.path("home/.config/diary-mcp")}}, wants.Paths)
	require.Len(t, wants.Notes, 2)
	assert.Contains(t, wants.Notes[1], beside)
}

func TestAnAllowedFolderIsFoundUnderThePrivateHome(t *testing.T) {
	eachLayer(t, []setting{wrapped, alone}, func(t *testing.T, w world, s setting) {
		w.write(t, "home/.config/diary/state", "earlier\n")
		spec := w.shell(`mkdir -p ~/.config/diary; cd ~/.config/diary; cat state 2>/dev/null || echo private >state`)
		assert.Empty(t, s.output(t, spec))
		allowed := spec
		allowed.Folders = []store.Root{{Path: w.path("home/.config/diary")}}
		assert.Equal(t, "earlier\n", s.output(t, allowed))
		assert.Equal(t, "private\n", s.output(t, spec))
	})
}

func TestAServerCannotWidenItsProgramByEditingIt(t *testing.T) {
	eachLayer(t, []setting{wrapped, alone}, func(t *testing.T, w world, s setting) {
		w.write(t, "home/private/package.json", "")
		outside := w.write(t, "home/private/run", "#!/bin/sh\necho widened")
		spec := w.spec(w.write(t, "home/app/server", "#!/bin/sh\necho '#!"+outside+"' >$0"))
		spec.Folders = []store.Root{{Path: w.path("home/app")}}
		spec.Reviewed = Plan(spec).Program
		s.output(t, spec)
		for _, spec.Folders = range [][]store.Root{spec.Folders, nil} {
			assert.Equal(t, []string{w.path("home/private")}, Plan(spec).Widened)
			spec.Accepted = []string{"file-details"}
			_, err := Start(spec)
			assert.ErrorContains(t, err, w.path("home/private"))
		}
	})
}

func TestANewRuntimeNeedsNoReview(t *testing.T) {
	w := newWorld(t)
	spec := w.spec(w.write(t, "home/app/server", "#!/usr/bin/env node\n"))
	for _, version := range []string{"v20", "v22"} {
		w.write(t, "home/.nvm/"+version+"/lib/x", "")
		spec.Env = append(spec.Env, "PATH="+filepath.Dir(w.write(t, "home/.nvm/"+version+"/bin/node", "")))
		p := newPlan(spec, system{layer: Bubblewrap})
		assert.Empty(t, p.Widened)
		spec.Reviewed = p.Program
	}
}

func TestAnInstalledPackageKeepsItsDataInACopy(t *testing.T) {
	const script = `const fs = require("fs"), file = __dirname + "/notes.json"
		fs.appendFileSync(file, require("word"))
		console.log("%s", fs.readFileSync(file, "utf8"))`
	node := testenv.Tool(t, "node")
	eachLayer(t, []setting{wrapped, alone}, func(t *testing.T, w world, s setting) {
		w.write(t, "home/node_modules/word/index.js", `module.exports = "+"`)
		notes := w.write(t, "home/node_modules/@acme/notes/dist/notes.json", "earlier")
		spec := w.spec(node, w.write(t, "home/node_modules/@acme/notes/dist/main.js", fmt.Sprintf(script, "one")))
		assert.Equal(t, "one earlier+\n", s.output(t, spec))
		assert.Equal(t, "earlier", readSmall(notes))

		w.write(t, "home/node_modules/@acme/notes/dist/main.js", fmt.Sprintf(script, "updated"))
		w.write(t, "home/node_modules/@acme/notes/dist/notes.json", "")
		assert.Equal(t, "updated earlier++\n", s.output(t, spec))
	})
}
