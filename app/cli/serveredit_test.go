package cli_test

import (
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"assent/test/modeltest"
)

func TestARenamedServerKeepsItsReviewAndItsRules(t *testing.T) {
	p := newProfile(t, modeltest.Use("post__echo", `{"body":"1"}`), modeltest.Say("Done."))
	mail := p.Accept("mail", mailServer(t), "--class", "echo=read_only", "--off", "send_mail")
	for _, taken := range []string{"folders", " post"} {
		p.Exits(1, "servers", "rename", "mail", taken)
	}
	p.Run("servers", "rename", "mail", "post")
	p.Run("run", "Echo.")
	assert.Len(t, mail.Calls(), 1)
	assert.Contains(t, p.Exits(1, "call", "post", "send_mail", `{"to":"ada@example.com"}`), "switched off")
	p.Exits(1, "servers", "restart", "mail")
}

func TestEditingAFolderInTheCommandMovesItsGrant(t *testing.T) {
	p := newProfile(t)
	wrong, right, own := filepath.Dir(p.Put("wrong/a", "")), filepath.Dir(p.Put("right/a", "")), filepath.Dir(p.Put("own/a", ""))
	command := mailServer(t).Command()
	p.Run(slices.Concat([]string{"servers", "add", "mail", "--env", "NOTES=" + wrong, "--env", "API_KEY=a-dummy-key", "--"}, command)...)
	assert.Contains(t, p.Run("servers", "review", "mail", "--accept", "--allow", own), wrong)

	p.Exits(2, "servers", "edit", "mail")
	p.Exits(2, "servers", "edit", "mail", "--header", "A: b")
	p.Exits(1, "servers", "edit", "mail", "--unset", "NOTSE")
	assert.NotContains(t, p.Run("servers", "edit", "mail", "--timeout", "5"), "review")
	assert.Contains(t, p.Run("servers", "edit", "mail", "--env", "NOTES="+right), "servers review mail")
	review := p.Run("servers", "review", "mail", "--accept")
	assert.NotContains(t, review, wrong)
	for _, kept := range []string{right, own, "API_KEY"} {
		assert.Contains(t, review, kept)
	}

	require.NoError(t, os.RemoveAll(right))
	assert.Contains(t, p.Run("servers", "list"), "mail: "+right+" does not exist")
}

func TestTheListSaysThatACommandOrAFolderIsMissing(t *testing.T) {
	p := newProfile(t)
	program := p.Path("not-yet")
	p.Run("servers", "add", "notes", "--", program, p.Path("Docuemnts"))
	listed := p.Run("servers", "list")
	assert.Regexp(t, `notes +needs_review`, listed)
	assert.Contains(t, listed, program+" was not found")
	assert.Contains(t, listed, "Docuemnts does not exist")

	require.NoError(t, os.WriteFile(program, []byte("#!/bin/sh\n"), 0o700))
	assert.NotContains(t, p.Run("servers", "list"), "not found")
}
