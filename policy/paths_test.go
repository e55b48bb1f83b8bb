package policy_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"assent/policy"
)

func TestExportsAndCopiesHoldCredentials(t *testing.T) {
	guarded := "Chrome Passwords.csv|Microsoft Edge Passwords (2).csv|Chrome-Passwörter.csv|Mots de passe Chrome.csv|logins.csv|" +
		"bitwarden_export_20260102.json|1PasswordExport.1pux|My passwords.xlsx|github-recovery-codes.txt|ana_accessKeys.csv|" +
		"ana_accessKeys (1).csv|ana_credentials.csv|wp-config.php|wp-config.php.bak|wp-config-old.php|.env~|#.env#|.env.swp|.env-prod|" +
		".netrc.swp|.netrc.~1~|.pgpass.old|.secrets.yaml.swp|server.key.2026-05-01.bak|Copy of secrets - Copy (2).yml|" +
		"credentials copy 2.json|" +
		"terraform.tfstate.backup|.ssh.bak/config|.aws-old/config|.docker/config.json.orig|node_modules/a/.npmrc|.ssh/node_modules/a|" +
		"node_modules/../server.key"
	for name := range strings.SplitSeq(guarded, "|") {
		assert.True(t, policy.HoldsCredentials("/h/"+name), name)
	}
	ordinary := "postgres-notes.md|password-policy.txt|passwords.go|wp-config-sample.php|.env.example~|report (1).csv|notes.txt.bak|" +
		"2026|~|#|(1)|.bak|old|node_modules/@aws-sdk/credentials/index.js|site-packages/certifi/cacert.pem|.git/refs/heads/fix/credentials"
	for name := range strings.SplitSeq(ordinary, "|") {
		assert.False(t, policy.HoldsCredentials("/h/"+name), name)
	}
	assert.False(t, policy.RunsLater("/h/.bashrc.bak"), "nothing runs a copy")
}

func BenchmarkHoldsCredentials(b *testing.B) {
	for b.Loop() {
		policy.HoldsCredentials("/home/ana/projects/shop/frontend/src/components/Basket.svelte")
	}
}
