// Package schedules tests schedules from outside: through the built program, and through services on a fake clock.
package schedules

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"sync"
	"testing"
	"time"

	"assent/app"
	"assent/test/clitest"
	"assent/test/modeltest"
	"assent/test/testenv"
)

func TestMain(m *testing.M) {
	if err := os.Setenv("ASSENT_KEYCHAIN", "off"); err != nil {
		panic(err)
	}
	testenv.Main(m)
}

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

// These zones are 26 hours apart. Going from one to the other is how a real process sees a day pass.
const today, tomorrow = "TZ=Etc/GMT+12", "TZ=Etc/GMT-14"

// halfADayAway is a daily time that has come once by tomorrow, and is hours from coming again.
func halfADayAway() string { return fmt.Sprintf("30 %d * * *", time.Now().UTC().Hour()) }

// newProfile has no session bus, so its notifications reach no desktop.
func newProfile(t *testing.T) *clitest.Profile {
	t.Parallel()
	p := clitest.New(t)
	p.Env = []string{"DBUS_SESSION_BUS_ADDRESS=unix:path=" + filepath.Join(p.Home, "no-bus"), today}
	return p
}

// held scripts a reply that waits to be released.
func held(t *testing.T, model *modeltest.Server) (asked <-chan struct{}, release func()) {
	arrived, released := make(chan struct{}), make(chan struct{})
	release = sync.OnceFunc(func() { close(released) })
	t.Cleanup(release)
	model.Script(modeltest.Step{Func: func(modeltest.Request) modeltest.Step {
		close(arrived)
		<-released
		return done
	}})
	return arrived, release
}

type question struct {
	ID, Kind, Server, Tool, Sentence, Conversation string
	Warnings                                       []string
}

func listed[T any](p *clitest.Profile, args ...string) (all []T) {
	must(0, json.Unmarshal([]byte(p.Run(append(args, "list", "--json")...)), &all))
	return all
}

func openQuestions(p *clitest.Profile) []question    { return listed[question](p, "inbox") }
func allSchedules(p *clitest.Profile) []app.Schedule { return listed[app.Schedule](p, "schedules") }

// answer answers a question on a terminal, and returns what was shown.
func answer(p *clitest.Profile, id, prompt, reply string) string {
	term := p.OnTerminal("", "inbox", "answer", id)
	shown := term.Reply(prompt, reply)
	must(0, term.Cmd.Wait())
	return shown
}
