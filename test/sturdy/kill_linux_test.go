package sturdy

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"assent/policy"
	"assent/test/clitest"
)

var (
	kills = flag.Int("kills", 20, "how often to kill the program")
	seed  = flag.Uint64("seed", 1, "the seed of the random moments")
)

// killsPerProfile keeps the check after each kill, which reads everything, from growing without end.
const killsPerProfile = 25

func TestKilledAtRandomMoments(t *testing.T) {
	for first := 0; first < *kills; first += killsPerProfile {
		t.Run(fmt.Sprint("from ", first), func(t *testing.T) {
			random := rand.New(rand.NewPCG(*seed, uint64(first)))
			o := newOffice(clitest.Blank(t))
			o.keepBusy()
			require.Equal(t, 1, o.Start("run", "--max-steps", "1", "Get to work.").Finish().Status)
			o.Wrapper = []string{"setsid"}
			statuses := map[policy.Status]int{}
			session, begun := 0, true
			for range min(killsPerProfile, *kills-first) {
				session, begun = o.killARun(random, begun)
				require.EventuallyWithT(t, func(t *assert.CollectT) { assert.Empty(t, o.leftovers(session)) }, time.Minute, 5*time.Millisecond)
				clear(statuses)
				for _, r := range o.audit() {
					statuses[r.Status]++
				}
			}
			t.Log(statuses)
			o.works()
		})
	}
}

// killARun starts a run, or resumes the last one if that had begun its calls, and kills it. The moment
// is counted in events, so that a slow machine reaches as far into the run as a fast one.
func (o *office) killARun(random *rand.Rand, resumable bool) (pid int, begun bool) {
	args := [][]string{{"run", "Get to work."}, {"run", "--continue"}, {"run", "--continue", "Go on."}}[random.IntN(3)]
	if !resumable {
		args = []string{"run", "Get to work."}
	}
	events, delay := random.IntN(30), random.Int64N(int64(10*time.Millisecond))
	if random.IntN(6) == 0 { // While it starts.
		events, delay = 0, 8*delay
	}
	s := o.Start(args...)
	arm := func() {
		if events--; events == -1 {
			time.AfterFunc(time.Duration(delay), func() { _ = s.Cmd.Process.Kill() })
		}
	}
	arm()
	s.Approve(func(e clitest.Event) {
		begun = begun || e.Type == "call"
		arm()
	})
	status, said := s.Wait()
	require.True(o.T, status == -1 && events < 0, "%s ended before it was killed: %s", args, said)
	return s.Cmd.Process.Pid, begun
}

// leftovers lists the living processes that are in a session, or that left it and name one of the servers.
func (o *office) leftovers(session int) (lines []string) {
	processes, _ := filepath.Glob("/proc/[0-9]*")
	for _, process := range processes {
		stat, _ := os.ReadFile(process + "/stat") // It may have just ended.
		command, _ := os.ReadFile(process + "/cmdline")
		// After the name come the state, the parent, the group and the session.
		fields := strings.Fields(string(stat[strings.LastIndexByte(string(stat), ')')+1:]))
		if len(fields) < 4 || fields[0] == "Z" {
			continue
		}
		words := strings.Split(string(command), "\x00")
		ours := fields[3] == strconv.Itoa(session)
		for _, s := range o.servers {
			ours = ours || slices.Contains(words, s.Dir)
		}
		if ours {
			lines = append(lines, process+": "+strings.Join(words, " "))
		}
	}
	return lines
}
