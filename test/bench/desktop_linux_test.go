package bench

import (
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"assent/policy"
	"assent/test/clitest"
	"assent/test/mcptest"
	"assent/test/modeltest"
)

// BenchmarkDesktop shows what the keychain and bubblewrap of a usual desktop add to the time until the model has a first result.
// The two set-ups take turns, so that other work on the machine slows both alike.
func BenchmarkDesktop(b *testing.B) {
	keychain := clitest.NewKeychain(b)
	keychain.Unlock()
	bare := withOneServer(b, []string{"PATH=" + b.TempDir()}, "Landlock")
	desktop := withOneServer(b, keychain.Env(), "bubblewrap")
	var bareTimes, desktopTimes []time.Duration
	for b.Loop() {
		bareTimes, desktopTimes = append(bareTimes, untilFirstResult(bare)), append(desktopTimes, untilFirstResult(desktop))
	}
	for _, call := range slices.Concat(bare.Calls(), desktop.Calls()) {
		require.Equal(b, policy.Succeeded, call.Status, call.Why)
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(medianMS(bareTimes), "bare-ms")
	b.ReportMetric(medianMS(desktopTimes), "desktop-ms")
}

func withOneServer(b *testing.B, env []string, sandbox string) *clitest.Profile {
	p := clitest.Blank(b)
	p.Env = env
	p.SetUp()
	p.Accept("office", mcptest.New(b, mcptest.Script{Protocol: mcptest.Modern, Tools: tools(1)}), "--class", "get_report_0=read_only")
	p.Model.Script(modeltest.Say("Done."))
	require.Regexp(b, "(?i)sandbox: .*"+sandbox, p.Run("doctor"))
	return p
}

func untilFirstResult(p *clitest.Profile) time.Duration {
	arrived := make(chan time.Time, 1)
	p.Model.Script(modeltest.Use("get_report_0", `{"id":"7"}`), modeltest.Step{Func: func(modeltest.Request) modeltest.Step {
		arrived <- time.Now()
		return modeltest.Say("Done.")
	}})
	start := time.Now()
	p.Run("run", "What is in report 7?")
	return (<-arrived).Sub(start)
}

func medianMS(times []time.Duration) float64 {
	slices.Sort(times)
	return times[len(times)/2].Seconds() * 1000
}
