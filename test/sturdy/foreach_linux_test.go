package sturdy

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"assent/test/clitest"
	"assent/test/modeltest"
)

func TestForEachGoesOnAfterAKill(t *testing.T) {
	const answered, left = 6, 4
	p := clitest.New(t)
	for n := range answered + left {
		p.Put(fmt.Sprintf("%d.txt", n), "Text.")
	}
	// Once all four readers hang, each has read its next file, and that has committed the answers before it.
	hanging := make(chan bool, left)
	hang := modeltest.Step{Func: func(modeltest.Request) modeltest.Step {
		hanging <- true
		return modeltest.Step{End: modeltest.Hang}
	}}
	p.Model.Script(modeltest.Use("for_each", clitest.Object("instruction", "Summarise it.", "folder", p.Root)))
	p.Model.Script(slices.Concat(slices.Repeat([]modeltest.Step{modeltest.Say("Before.")}, answered),
		slices.Repeat([]modeltest.Step{hang}, left))...)
	run := p.Command("run", "Summarise them.")
	require.NoError(t, run.Start())
	for range left {
		<-hanging
	}
	require.NoError(t, run.Process.Kill())
	require.Error(t, run.Wait())

	p.Model.Script(append(slices.Repeat([]modeltest.Step{modeltest.Say("After.")}, left), modeltest.Say("Done."))...)
	assert.Contains(t, p.Run("run", "--continue"), "Done.")
	table := p.Model.Last().Results()[1]
	assert.Equal(t, []int{answered, left}, []int{strings.Count(table, "Before."), strings.Count(table, "After.")})
}
