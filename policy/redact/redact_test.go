package redact_test

import (
	"encoding/base64"
	"encoding/json"
	"math/rand/v2"
	"net/url"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"assent/policy/redact"
)

const alphanumerics = "ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789abcdefghijklmnopqrstuvwxyz"

func random(r *rand.Rand, alphabet string, n int) string {
	text := make([]byte, n)
	for i := range text {
		text[i] = alphabet[r.IntN(len(alphabet))]
	}
	return string(text)
}

// seeded returns texts, each with the secret that it holds. None is a real one.
func seeded(r *rand.Rand) [][2]string {
	var texts [][2]string
	add := func(before, secret, after string) { texts = append(texts, [2]string{before + secret + after, secret}) }
	word := func(n int) string { return random(r, alphanumerics, n) }
	add("id AKIA", random(r, alphanumerics[:36], 16), ".")
	add(`line\nghp_`, word(36), `\n`)
	add("(sk-proj-", word(48), ")")
	add("xoxb-1234-", word(24), "")
	add("?key=AIza", word(35), "&x=1")
	add("eyJ"+word(20)+".eyJ"+word(30)+".", word(43), " ")
	add("Authorization: Bearer ", word(40), "\r\n")
	add("-----BEGIN RSA PRIVATE KEY-----\n", word(64), "\n"+word(12)+"=\n-----END RSA PRIVATE KEY-----\n")
	add("-----BEGIN PRIVATE KEY-----\n", word(64), "\n"+word(9))
	add("postgres://app:", word(12), "@db.example/x")
	add("DB_PASSWORD=", "p;"+word(8)+"1", "\n")
	add("password: ", "x"+word(8)+"1", "\n")
	add(`{"clientSecret": "`, word(32), `"}`)
	add("SESSION_TOKEN="+word(900), word(40), "\n")
	add("aws_secret_access_key = ", word(20)+"/"+word(19), "\n")
	return texts
}

func TestNoSeededSecretSurvives(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for range 300 {
		stored := random(r, alphanumerics+`"\/&`, 8+r.IntN(20))
		redactor := redact.New([]byte("key"), stored)
		texts := seeded(r)
		for _, form := range []string{stored, url.QueryEscape(stored), base64.RawStdEncoding.EncodeToString([]byte(stored))} {
			texts = append(texts, [2]string{"x" + form + "x", form})
		}
		for _, c := range texts {
			text := random(r, "ab \n", r.IntN(20)) + " " + c[0]
			masked, secrets := redactor.Redact(text)
			require.NotContains(t, masked, c[1])
			require.True(t, redact.HasMask([]byte(masked)))
			require.Equal(t, text, reveal(masked, secrets), "a mask loses nothing")
			require.True(t, redact.HasMask([]byte(base64.StdEncoding.EncodeToString([]byte(masked)))), "a file is often sent in Base64")
			require.False(t, redact.HasMask([]byte(base64.StdEncoding.EncodeToString([]byte(text+" masked.")))))

			byLine, same := redactor.RedactLines(text)
			require.NotContains(t, byLine, c[1])
			require.Equal(t, strings.Count(text, "\n"), strings.Count(byLine, "\n"))
			require.Equal(t, secrets, same)

			again, _ := redactor.Redact(masked)
			require.Equal(t, masked, again)

			quoted, err := json.Marshal([]string{text})
			require.NoError(t, err)
			document, _ := redactor.RedactJSON(quoted)
			var list []string
			require.NoError(t, json.Unmarshal(document, &list))
			require.Equal(t, masked, list[0])
		}
	}
}

func reveal(text string, secrets []redact.Secret) string {
	for _, s := range secrets {
		text = strings.ReplaceAll(text, s.Mask(), s.Value)
	}
	return text
}

const ordinary = `password = request.form.password
token: string; const apiKey = process.env.API_KEY; secret := loadSecret(ctx)
API_KEY=your-api-key-here PASSWORD=${DB_PASSWORD} token = "{{ token }}"
{"password": "Password", "nextPageToken": "CAESBggDEgQ4MTIzNDU2Nzg5", "max_tokens": 4096}
RSAPrivateKey = rfc3447.RSAPrivateKey
login(user, password=password2) if password == other1234 {
commit 3f786850e387550fdab836ed7e6dc881de23001b, id 123e4567-e89b-12d3-a456-426614174000
a task-runner-with-a-very-long-and-winding-name, class="sk-fading-circle-with-a-long-modifier-name"
Bearer authentication is described at https://example.com:8080/a@b and postgres://user:password@host
if line == "-----BEGIN PRIVATE KEY-----" || line == "-----END PRIVATE KEY-----" {
Reset your password: click the link. ASIA PACIFIC had masked.image.1234567890.png
`

func TestOrdinaryTextIsLeftAlone(t *testing.T) {
	masked, _ := redact.New(nil, "on", "").Redact(ordinary)
	require.Equal(t, ordinary, masked)
	require.False(t, redact.HasMask([]byte(ordinary)))
}

func TestKnownValues(t *testing.T) {
	plain := redact.New([]byte("key"), "1bcdefg2", "efg2ijk3", "Bearer opensesame9")
	masked, secrets := plain.With(redact.Private, "4711").Redact("1bcdefg2ijk3 4711 47110 opensesame9")
	require.Len(t, secrets, 3)
	require.Equal(t, secrets[0].Mask()+" "+secrets[1].Mask()+" 47110 "+secrets[2].Mask(), masked)
	require.Equal(t, redact.Private, secrets[1].Kind)

	masked, _ = plain.Redact("4711")
	require.Equal(t, "4711", masked, "With leaves its receiver alone")
	require.NotEqual(t, secrets[1].ID, redact.New([]byte("other")).Secret(redact.Private, "4711").ID)
}

func TestEachLineOfASecretShowsItsMask(t *testing.T) {
	masked, secrets := redact.New(nil, "first half\r\nsecond half").RedactLines("a\r\nkey: first half\r\nsecond half.\r\nz")
	require.Len(t, secrets, 1)
	require.Equal(t, "a\r\nkey: "+secrets[0].Mask()+"\r\n"+secrets[0].Mask()+".\r\nz", masked)
}

func TestRedactJSON(t *testing.T) {
	redactor := redact.New(nil).With(redact.Private, "4711")
	masked, secrets := redactor.RedactJSON(
		[]byte(`{"n": 12345678901234567890.10, "pin" : 4711, "password":"hunter\u00322", "l":["password","sha256x"]}`))
	require.Len(t, secrets, 2)
	require.Equal(t, "hunter22", secrets[1].Value)
	want := `{"n": 12345678901234567890.10, "pin" : "` + secrets[0].Mask() + `", "password":"` + secrets[1].Mask() +
		`", "l":["password","sha256x"]}`
	require.Equal(t, []byte(want), masked)

	masked, _ = redactor.RedactJSON([]byte(`{"cut": "4711`))
	require.NotContains(t, string(masked), "4711")
}

func TestHasMaskSeesThroughEscapes(t *testing.T) {
	mask := redact.New(nil).Secret(redact.Stored, "value").Mask()
	for _, text := range []string{url.QueryEscape(mask), strings.ReplaceAll(mask, "m", `\u006D`), strings.ReplaceAll(mask, ".", `\\u002e`)} {
		require.True(t, redact.HasMask([]byte(text)), text)
	}
}

func FuzzRedact(f *testing.F) {
	f.Add(ordinary)
	for _, text := range layouts {
		f.Add(unmarked(text))
	}
	for _, c := range seeded(rand.New(rand.NewPCG(1, 2))) {
		f.Add(c[0])
	}
	redactor := redact.New(nil, "opensesame9", "postgres")
	f.Fuzz(func(t *testing.T, text string) {
		masked, secrets := redactor.Redact(text)
		require.NotContains(t, masked, "opensesame9")
		if !redact.HasMask([]byte(text)) {
			require.Equal(t, text, reveal(masked, secrets))
		}
		if document, _ := redactor.RedactJSON([]byte(text)); json.Valid([]byte(text)) {
			require.True(t, json.Valid(document))
		}
	})
}

func BenchmarkRedact(b *testing.B) {
	redactor := redact.New(nil, "first-stored-secret", "Second/stored+secret", "third stored secret")
	prose := "The invoice for March: see https://example.com/a?b=c, which lists what we agreed in the spring.\n"
	for name, unit := range map[string]string{"prose": prose, "near misses": ordinary, "hostile": "sk-token="} {
		text := strings.Repeat(unit, 1<<20/len(unit))
		b.Run(name, func(b *testing.B) {
			b.SetBytes(int64(len(text)))
			for b.Loop() {
				redactor.Redact(text)
			}
		})
	}
}
