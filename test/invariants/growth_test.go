package invariants

import (
	"encoding/base64"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"assent/test/mcptest"
	"assent/test/modeltest"
)

func TestATurnsFirstCallDoesNotReadTheFilesInEarlierResults(t *testing.T) {
	const size, results = 4 << 20, 4
	encode := func(text string) string { return base64.StdEncoding.EncodeToString([]byte(text)) }
	for name, part := range map[string]string{
		"a picture": `{"type":"image","mimeType":"image/png","data":"` +
			encode("\x89PNG\r\n\x1a\n"+strings.Repeat("\x00", size)) + `"}`,
		"a file with a secret": `{"type":"resource","resource":{"uri":"x:a","blob":"` +
			encode("PGPASSWORD=Xk29fjq81mZp\n"+strings.Repeat("a ", size/2)) + `"}}`,
	} {
		t.Run(name, func(t *testing.T) {
			h := start(t)
			h.AddMock("big", with(lookUp, mcptest.Fixed, `{"content":[`+part+`,{"type":"text","text":"A map."}]}`))
			h.AddMock("mail", send)
			h.Approves()
			id := h.conversation()
			allocated := func(steps ...modeltest.Step) uint64 {
				var before, after runtime.MemStats
				runtime.ReadMemStats(&before)
				require.NotContains(t, h.turn(id, "Go on", steps...), failed)
				runtime.ReadMemStats(&after)
				return after.TotalAlloc - before.TotalAlloc
			}
			allocated(mailing("hello"))
			allocated(slices.Repeat([]modeltest.Step{modeltest.Use(lookUp.Name, `{"city":"Oslo"}`)}, results)...)
			allocated()
			require.Less(t, allocated(mailing("hello")), uint64(size*results))
		})
	}
}
