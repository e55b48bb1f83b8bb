package cli_test

import (
	"bufio"
	"bytes"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"assent/test/clitest"
	"assent/test/mcptest"
	"assent/test/modeltest"
)

func TestAChatGPTPlanFromSignInToSignOut(t *testing.T) {
	t.Parallel()
	p := clitest.Blank(t)
	plan := modeltest.StartAs(t, modeltest.Options{API: "responses", Provider: "chatgpt"}, modeltest.Say("Hello."))
	p.Env = append(p.Env, "ASSENT_CHATGPT_URL="+plan.ChatGPT.URL)
	assert.Contains(t, p.Exits(1, "models", "add", "early", "--provider", "chatgpt", "--model", modeltest.ID), "models sign-in")

	var printed bytes.Buffer
	signIn := p.Command("models", "sign-in")
	signIn.Stdout = &printed
	said, err := signIn.StderrPipe()
	require.NoError(t, err)
	require.NoError(t, signIn.Start())
	line, err := bufio.NewReader(said).ReadString('\n')
	require.NoError(t, err)
	require.NoError(t, mcptest.Browse(strings.TrimSpace(line[strings.Index(line, "http"):])))
	require.NoError(t, signIn.Wait())
	assert.Regexp(t, `(?s)as ann@example.com.*using your ChatGPT plan.*Added the model chatgpt`, printed.String())

	assert.Contains(t, p.Run("run", "Hi."), "Hello.")
	assert.Contains(t, p.Run("models", "offered"), "Mock One")
	assert.Contains(t, p.Run("models", "add", "again", "--provider", "chatgpt", "--model", modeltest.ID), "it reads 272000 tokens")
	assert.Contains(t, p.Run("models", "sign-out"), "You signed out of ChatGPT.")
	assert.Contains(t, p.Run("models", "accounts"), "signed out")
	assert.Contains(t, p.Exits(1, "run", "Hi."), "You are signed out of ChatGPT")
}
