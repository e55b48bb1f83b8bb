package redact_test

import (
	"encoding/json"
	"math"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"regexp/syntax"
	"slices"
	"strings"
	"testing"

	"github.com/pelletier/go-toml/v2"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"assent/policy/redact"
)

// The rules of gitleaks (MIT licence) are read from its Go module. Nothing of it is copied or shipped.
// To follow a new release, change these two lines and add the shapes that the test then names.
const (
	gitleaksModule = "github.com/zricethezav/gitleaks/v8@v8.30.1"
	gitleaksSum    = "h1:PmEvCfVI7ti9dV3s5aMZUY7sS2GxRvG3yzih7E+cS3w="
)

// notSecret matches the rules for values that are made to be seen: ids, and keys for a web page.
var notSecret = regexp.MustCompile(`-(client|access|api)-id$|-pub-|-public-key$|^twilio-api-key$`)

// needsName lists the rules for which a bare value cannot be told from a digest or from source code.
var needsName = []string{
	"facebook-access-token", "sourcegraph-access-token", "vault-service-token", "square-access-token", "atlassian-api-token",
}

// examples stand in for the rules that describe a layout, or a format more loosely than it is ever written.
// Each must match its rule. The secret is between the marks.
var examples = map[string]string{
	"azure-ad-client-secret": " «Kp48Q~x7Rt2LmZq9Wv3Yb6Nc1Hd5Jf0Gs4Ae8Ui» ",
	"curl-auth-header":       `curl -H "Authorization: Token «9f2b7c41d8e3a6504b1c»" https://example.com`,
	"curl-auth-user":         "curl -s \\\n  -u ana:«marigold» https://example.com",
	"freemius-secret-key":    `'secret_key' => '«sk_x7Rt2;mZq9Wv3Yb6N(1Hd5Jf0Gs4A»',`,
	"generic-api-key":        `auth_token = "«x7Rt2LmZq9Wv3Yb6Nc1H»"`,
	"hashicorp-tf-password":  `administrator_login_password = "«marigold42»"`,
	"jwt":                    "«eyJhbGciOiJIUzI1NiJ9.eyJzdWIiOiJub2JvZHkifQ.x7Rt2LmZq9Wv3Yb6Nc1Hd5Jf0Gs4Ae8Ui»",
	"jwt-base64":             "«ZXlKaGJHY2lPaUpJVXpJMU5pSjkuZXlKemRXSWlPaUp1YjJKdlpIa2lmUS54N1J0MkxtWnE5V3YzWWI2»",
	"kubernetes-secret-yaml": "apiVersion: v1\ndata:\n  login: «bWFyaWdvbGQ0Mg==»\nkind: Secret\n",
	"nuget-config-password":  `<add key="ClearTextPassword" value="«marigold42»" />`,
	"private-key": "-----BEGIN EC PRIVATE KEY-----\n«" + strings.Repeat("x7Rt2LmZq9Wv3Yb6", 4) +
		"»\n-----END EC PRIVATE KEY-----",
	"sidekiq-sensitive-url": "https://9f2b7c41:«d8e3a650»@gems.contribsys.com/",
	"microsoft-teams-webhook": "https://a.webhook.office.com/webhookb2/«" + anyID + "@" + anyID +
		"/IncomingWebhook/" + strings.Repeat("9f2b", 8) + "/" + anyID + "»",
}

const anyID = "123e4567-e89b-12d3-a456-426614174000"

type gitleaksRule struct {
	ID, Regex   string
	Entropy     float64
	SecretGroup int
}

func gitleaksRules(t *testing.T) []gitleaksRule {
	download := exec.CommandContext(t.Context(), "go", "mod", "download", "-json", gitleaksModule)
	download.Dir = t.TempDir()
	out, err := download.Output()
	require.NoError(t, err, string(out))
	var module struct{ Dir, Sum string }
	require.NoError(t, json.Unmarshal(out, &module))
	require.Equal(t, gitleaksSum, module.Sum)
	data, err := os.ReadFile(filepath.Join(module.Dir, "config", "gitleaks.toml"))
	require.NoError(t, err)
	var config struct{ Rules []gitleaksRule }
	require.NoError(t, toml.Unmarshal(data, &config))
	return config.Rules
}

// TestShapesCoverGitleaks draws values from each rule's own pattern. Where a rule needs a name before the
// value, that is the rule's id as a variable. Some draws are as regular as words, so a few may be missed.
func TestShapesCoverGitleaks(t *testing.T) {
	const draws, mostMissed = 100, 5
	redactor, r := redact.New(nil), rand.New(rand.NewPCG(1, 2))
	drawn, missed, written, left := 0, 0, 0, 0
	for _, rule := range gitleaksRules(t) {
		if rule.Regex == "" || notSecret.MatchString(rule.ID) { // A rule without a pattern is about a file's name.
			left++
			continue
		}
		if example, ok := examples[rule.ID]; ok {
			text := strings.NewReplacer("«", "", "»", "").Replace(example)
			require.Regexp(t, rule.Regex, text)
			masked, _ := redactor.Redact(text)
			assert.False(t, shows(masked, example[strings.Index(example, "«")+len("«"):strings.Index(example, "»")]), masked)
			written++
			continue
		}
		pattern, name := rule.value(t)
		var survivors []string
		for n := 0; n < draws; {
			if value := draw(r, pattern); entropy(value) > rule.Entropy {
				if masked, _ := redactor.Redact("see " + name + value + "\n"); shows(masked, value) {
					survivors = append(survivors, masked)
				}
				n++
			}
		}
		assert.LessOrEqual(t, len(survivors), mostMissed, "%s: %q", rule.ID, survivors[:min(len(survivors), 2)])
		drawn, missed = drawn+draws, missed+len(survivors)
	}
	t.Logf("%d rules by drawing (%d of %d values missed), %d by example, %d left out", drawn/draws, missed, drawn, written, left)
	require.Less(t, missed, drawn/200)
}

// value returns the pattern of a rule's secret, and what must stand before it.
func (rule gitleaksRule) value(t *testing.T) (pattern *syntax.Regexp, name string) {
	pattern, err := syntax.Parse(rule.Regex, syntax.Perl)
	require.NoError(t, err)
	named := strings.Contains(rule.Regex, `[\w.-]{0,50}?`)
	if named || slices.Contains(needsName, rule.ID) {
		name = strings.ToUpper(strings.ReplaceAll(rule.ID, "-", "_")) + "="
	}
	// A group is the secret if it is all but the name and the boundaries.
	if group := findGroup(pattern, max(rule.SecretGroup, 1)); group != nil && (named || strings.Contains(rule.Regex, `\b(`)) {
		return group, name
	}
	return pattern, name
}

func findGroup(pattern *syntax.Regexp, number int) *syntax.Regexp {
	if pattern.Op == syntax.OpCapture && pattern.Cap == number {
		return pattern
	}
	for _, sub := range pattern.Sub {
		if group := findGroup(sub, number); group != nil {
			return group
		}
	}
	return nil
}

// draw returns a random text that matches pattern. Literals are in the case that they are issued in.
func draw(r *rand.Rand, pattern *syntax.Regexp) string {
	least, most := 1, 1
	switch pattern.Op {
	case syntax.OpLiteral:
		if pattern.Flags&syntax.FoldCase != 0 {
			return strings.Replace(strings.ToLower(string(pattern.Rune)), "eyjrijoi", "eyJrIjoi", 1)
		}
		return string(pattern.Rune)
	case syntax.OpAnyCharNotNL:
		return "." // The rules leave some dots unescaped.
	case syntax.OpCharClass:
		for {
			c := rune(' ' + r.IntN('~'-' '+1))
			for bounds := range slices.Chunk(pattern.Rune, 2) {
				if bounds[0] <= c && c <= bounds[1] {
					return string(c)
				}
			}
		}
	case syntax.OpAlternate:
		return draw(r, pattern.Sub[r.IntN(len(pattern.Sub))])
	case syntax.OpQuest:
		least = 0
	case syntax.OpStar, syntax.OpPlus:
		least, most = 10, 24
	case syntax.OpRepeat:
		if least, most = pattern.Min, pattern.Max; most < 0 {
			most = least + 24
		}
	default:
	}
	var text strings.Builder
	for range least + r.IntN(most-least+1) {
		for _, sub := range pattern.Sub {
			text.WriteString(draw(r, sub))
		}
	}
	return text.String()
}

func entropy(value string) (bits float64) {
	counts := map[rune]float64{}
	for _, r := range value {
		counts[r]++
	}
	for _, count := range counts {
		share := count / float64(len(value))
		bits -= share * math.Log2(share)
	}
	return bits
}

// shows reports whether masked still has any ten bytes in a row of secret, or all of a shorter one.
func shows(masked, secret string) bool {
	window := min(len(secret), 10)
	for i := 0; i+window <= len(secret); i++ {
		if strings.Contains(masked, secret[i:i+window]) {
			return true
		}
	}
	return false
}
