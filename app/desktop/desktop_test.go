package desktop

import (
	"bytes"
	"context"
	"encoding/json"
	"log"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/stretchr/testify/require"

	"assent/app"
	"assent/mcphost/model"
	"assent/policy/problem"
)

// service has one method of each shape, and one that is not in the API.
type service struct{ app.API }

func (service) Close() error { panic("reached") }

func (service) Stop(string) {}

func (service) ServerLog(name string) (string, error) { return "log of " + name, nil }

func (service) ListModels(ctx context.Context, _ app.ModelForm) ([]model.Listed, error) {
	return nil, ctx.Err()
}

func (service) AddRoot(path string, _ bool) error {
	return problem.New("Pick another.", "%s has gone.", path)
}

func (service) AddModel(form app.ModelForm) error { panic(form.Key) }

type native struct{ Native }

func (native) PickFolder() (string, error) { return "/picked", nil }

func call(t *testing.T, opening error, method, args string) string {
	t.Helper()
	bridge := &Bridge{
		ctx: t.Context(), native: native{}, events: &outbox{}, service: func(string) (app.API, error) { return service{}, opening },
	}
	var list []jsontext.Value
	require.NoError(t, json.Unmarshal([]byte(args), &list))
	reply, err := json.Marshal(bridge.Call("", method, list))
	require.NoError(t, err)
	return string(reply)
}

func TestCall(t *testing.T) {
	for _, c := range []struct{ method, args, reply string }{
		{"ServerLog", `["a"]`, `{"result":"log of a"}`},
		{"Stop", `[""]`, `{}`},
		{"ListModels", `[{}]`, `{"result":[]}`},
		{"PickFolder", `[]`, `{"result":"/picked"}`},
		{"AddRoot", `["/a", true]`, `{"problem":{"cause":"/a has gone.","remedy":"Pick another."}}`},
		{"AddRoot", `["/a"]`, `takes 2 arguments, not 1`},
		{"AddRoot", `["/a", "yes"]`, `argument 2`},
		{"Close", `[]`, `does not exist`},
		{"", `[]`, `does not exist`},
	} {
		require.Contains(t, call(t, nil, c.method, c.args), c.reply, c.method)
	}
}

func TestPanicKeepsArgumentsOutOfTheLog(t *testing.T) {
	var logged bytes.Buffer
	log.SetOutput(&logged)
	defer log.SetOutput(os.Stderr)
	reply := call(t, nil, "AddModel", `[{"key":"private-key"}]`)
	require.Contains(t, reply, "Something went wrong")
	require.Contains(t, logged.String(), "AddModel")
	require.NotContains(t, reply+logged.String(), "private-key")
}

func TestProfileThatCannotOpen(t *testing.T) {
	damaged := problem.New("Restore a backup.", "The database is damaged.")
	require.Contains(t, call(t, damaged, "ServerLog", `["a"]`), "Restore a backup.")
	require.Contains(t, call(t, damaged, "PickFolder", `[]`), "/picked")
}

func TestOneWindowPerProfile(t *testing.T) {
	dir, raised := t.TempDir(), make(chan bool)
	release, err := claim(dir, func() { raised <- true })
	require.NoError(t, err)
	_, err = claim(dir, nil)
	require.ErrorIs(t, err, errAlreadyOpen)
	<-raised

	long := filepath.Join(dir, strings.Repeat("too long for a socket ", 8))
	other, err := claim(long, nil)
	require.NoError(t, err)
	_, err = claim(long, nil)
	require.ErrorIs(t, err, errAlreadyOpen)
	other()

	release()
	release, err = claim(dir, nil)
	require.NoError(t, err)
	release()
}

func TestLook(t *testing.T) {
	dir := t.TempDir()
	dark := func() bool { return true }
	defaults := loadAppearance(dir, dark)
	require.Equal(t, [4]uint8{30, 30, 30, 255}, defaults.Background)
	left := appearance{Width: 10, Height: 700}
	require.Error(t, left.setBackground("rgba(0, 0, 0, 0)"))
	require.NoError(t, left.setBackground("rgb(20, 21, 22)"))
	require.NoError(t, left.save(dir))
	require.Equal(t, appearance{Width: minWidth, Height: 700, Zoom: 100, Background: [4]uint8{20, 21, 22, 255}}, loadAppearance(dir, dark))

	require.NoError(t, os.WriteFile(filepath.Join(dir, lookFile), []byte(`{"width":1`), 0o600))
	require.Equal(t, defaults, loadAppearance(dir, dark))
}
