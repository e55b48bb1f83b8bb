package invariants

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"assent/app"
	"assent/test/mcptest"
	"assent/test/modeltest"
)

func TestACredentialInAModelsHeaderIsMasked(t *testing.T) {
	const credential = "plum-Tree-41-by-the-gate"
	t.Setenv("GATEWAY_DUMMY", credential)
	h := start(t)
	h.model = modeltest.Start(t)
	form := app.ModelForm{Model: h.model.Model()}
	form.Headers = "Gateway-Auth: Bearer ${GATEWAY_DUMMY}"
	require.NoError(t, h.AddModel(form))
	h.AddMock("leaky", returning(mailbox, "It is "+credential))
	h.Approves()
	h.ask("Read my emails.", modeltest.Use(mailbox.Name, `{}`))
	assert.Contains(t, h.lastResult(), "It is [masked")
}

func TestSamplingOutsideATurnRaisesOllamasContext(t *testing.T) {
	h := start(t)
	ollama := modeltest.StartAs(t, modeltest.Options{Provider: "ollama", Context: 8192}, modeltest.Say("Hi."))
	require.NoError(t, h.AddModel(app.ModelForm{Model: ollama.Model()}))
	h.AddMock("notes", with(note, mcptest.Sample, `{"messages":[{"role":"user","content":{"type":"text","text":"Go."}}],"maxTokens":10}`))
	h.Approves()
	h.Ends(succeeded, "notes", note.Name, `{}`)
	assert.Equal(t, 8192, ollama.Last().Context)
}
