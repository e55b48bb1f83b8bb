package redact_test

import (
	"crypto/ecdsa"
	"crypto/ed25519"
	"crypto/elliptic"
	"crypto/rsa"
	"crypto/x509"
	"encoding/base64"
	"encoding/json"
	"encoding/pem"
	"fmt"
	"math/rand/v2"
	"regexp"
	"strings"
	"testing"
	"testing/cryptotest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"assent/policy/redact"
)

// In these texts, just what stands between the marks must be masked.
var layouts = []string{
	"<server><username>ana</username><password>«marigold»</password></server>",
	"<wsse:Password Type=\"text\">\n  «two words»\n</wsse:Password> <apiKey><![CDATA[«x7Rt2LmZq9Wv3Yb6»]]></apiKey>",
	"<key>Password</key>\n\t<string>«marigold»</string><key>Name</key><string>marigold</string>",
	`<property name="db.password" value="«marigold42»"/><property name="db.user" value="primrose42"/>`,
	"- name: DB_PASSWORD\n  value: «marigold42»\n- name: DB_USER\n  value: primrose42\n",
	"<password>${db.password}</password><password>Password</password><password/><password></password><token>NUMBER</token>",
	"Server=db;Uid=ana;Pwd=«marigold»;Encrypt=yes",
	`"Data Source=db; User ID=ana; Password=«m@r,(gold»"`,
	"Pwd={«mari;gold»};Driver={SQL Server}",
	"host=db user=ana password=«marigold» dbname=shop",
	"jdbc:mysql://db/shop?user=ana&password=«marigold»&ssl=true",
	"PWD=/home/ana2\nOLDPWD=/srv/2026\nconnect(host=host, user=user, password=given)\nServer=db;Pwd={0};",
	"DB_PASSWORD=«marigold»\nSTRIPE_KEY=«x7Rt2LmZq9Wv3Yb6»\nCACHE_KEY=Nc1Hd5Jf0Gs4Ae8U\nUSE_PASSWORD=true\nOLD_PASSWORD=$NEW\n",
	"define( 'DB_USER', 'ana' );\ndefine( 'DB_PASSWORD', '«marigold»' );\ndefine('DB_PASSWORD', 'password_here');",
	"define('NONCE_SALT', '«[x7 Rt2${LmZq9|Wv3Yb6<Nc1Hd5 Jf0Gs4Ae8Ui-x7Rt2LmZq9Wv3Yb6Nc1Hd5J]»');",
	"define('AUTH_KEY', 'put your unique phrase here');",
	"name,url,username,password,note\nshop,https://shop.example,ana,«marigold»,\n" +
		"bank,,ana,\"«a,\"\"b»\",\"two\nlines\"\nmail,,ana,«$un»\n",
	"\ufeff\"url\";\"username\";\"password\"\r\n\"a\";\"ana\";\"«your pass»\"\r\n\r\n\"b\";\"bo\";\"«1234»\"",
	"Here it is:\nlogin_username\tlogin_password\nana\t«marigold»\nThat was all, I think.\n",
	"Access key ID,Secret access key\n«AKIAQ7RT2LMZQ5WV3YB6»,«x7Rt2LmZq9Wv3Yb6/Nc1Hd5Jf0Gs4Ae8Uix7Rt2L»\n",
	"| Site | Password |\n|---|---|\n| shop | «marigold» |\n| bank | ask Ana for it |\n",
	"**Password:** «Xk29!vqLm0pz»\n\n**Password**: «Zq71!mwTn4ry»\n\n**Password:** ask Ana\n",
	"|  |  |\n|---|---|\n| user | ana |\n| **Password** | «Xk29!vqLm0pz» |\n",
	"A1: user\tB1: ana\nA2: password\tB2: «Xk29!vqLm0pz»\nA3: Password\tB3: Notes\n",
	"user,has_password\nana,true\n\nf(user, password,\n  host, port,\n)\nuser, password\nana, marigold\n",
	"apiVersion: v1\ndata:\n  mode: «c2xvdw==»\nkind: Secret\nmetadata:\n  name: shop\n---\nkind: ConfigMap\ndata:\n  mode: slow\n",
	`env = append(env, "DB_PASSWORD="+given2, "b"); lastToken = "NoLineTerminatorHere"; CLIENT_AUTH = ExtendedKeyUsageOID.CLIENT_AUTH`,
	"r'Error_BadPassword|Error_BadUser|'\nr'Error_NoModule|Error_NoField|'\n",
	"curl -u ana:«marigold» https://example.com\ncurl -u ana:$PASSWORD https://example.com\ndocker run -u 1000:1000 a",
}

var (
	marked  = regexp.MustCompile(`«[^»]*»`)
	anyMask = regexp.MustCompile(`\[masked\.[a-z-]+\.m[0-9a-f]{10}\]`)
)

func unmarked(text string) string { return strings.NewReplacer("«", "", "»", "").Replace(text) }

func assertMasksMarked(t *testing.T, redactor *redact.Redactor, text string) {
	t.Helper()
	masked, _ := redactor.Redact(unmarked(text))
	assert.Equal(t, marked.ReplaceAllString(text, "■"), anyMask.ReplaceAllString(masked, "■"))
	again, _ := redactor.Redact(masked)
	assert.Equal(t, masked, again)
}

func TestLayouts(t *testing.T) {
	for _, text := range layouts {
		assertMasksMarked(t, redact.New(nil), text)
	}
	// Servers often put a file's text into JSON, and that into a block of text.
	assertMasksMarked(t, redact.New(nil), `{"text":"url,password\r\n\"a,b\",«marigold»\r\nc,\"«x,y»\"","size":7,"b":1}`)
}

func TestAnOrdinaryStoredValueIsMaskedOnlyAsASecret(t *testing.T) {
	redactor := redact.New(nil, "postgres", "neo4j", "2026", "/run/secrets/db", "https://sso.example.com/login", "lm-studio").
		WithNames("DOOR")
	for _, text := range []string{
		"postgres-notes.md: Postgres and neo4j in 2026, with lm-studio. See /run/secrets/db and https://sso.example.com/login.",
		`password authentication failed for user "postgres"; image: postgres:17; the password postgres-notes.md names`,
		"PGUSER=postgres PGPASSWORD=«postgres» DOOR=«2026» postgres://postgres:«postgres»@db/postgres",
		`password: «neo4j», --password «postgres», the password is "«postgres»", IDENTIFIED BY '«postgres»', Bearer «lm-studio»`,
		strings.Replace(redact.Secret{Value: "«postgres»"}.Revelation(), "[masked.", "[", 1),
	} {
		assertMasksMarked(t, redactor, text)
	}
	const rows = `[{"user":"postgres","password":"postgres","year":2026,"pin":2026},{"name":"DOOR","value":"neo4j"}]`
	masked, _ := redactor.RedactJSON([]byte(rows))
	assert.JSONEq(t, `[{"user":"postgres","password":"■","year":2026,"pin":"■"},{"name":"DOOR","value":"■"}]`,
		anyMask.ReplaceAllString(string(masked), "■"))

	for _, strong := range []string{
		"hunter2", "xkqzvbnw", "correcthorsebattery", "MariGold", "48151623", "/x7Rt2/LmZq9", "https://a.example/x7Rt2LmZ",
	} {
		assertMasksMarked(t, redact.New(nil, strong), "it said «"+strong+"» twice")
	}
}

func pemLines(label string, data []byte) []string {
	return strings.Split(strings.TrimSpace(string(pem.EncodeToMemory(&pem.Block{Type: label, Bytes: data}))), "\n")
}

func TestEveryRangeOfAKeyIsMasked(t *testing.T) {
	cryptotest.SetGlobalRandom(t, 1)
	long, err := rsa.GenerateKey(nil, 2048)
	require.NoError(t, err)
	short, err := ecdsa.GenerateKey(elliptic.P256(), nil)
	require.NoError(t, err)
	_, shortest, err := ed25519.GenerateKey(nil)
	require.NoError(t, err)
	keys := [][]string{pemLines("RSA PRIVATE KEY", x509.MarshalPKCS1PrivateKey(long))}
	for _, key := range []any{short, shortest} {
		data, err := x509.MarshalPKCS8PrivateKey(key)
		require.NoError(t, err)
		keys = append(keys, pemLines("PRIVATE KEY", data))
	}
	redactor := redact.New(nil)
	for _, lines := range keys {
		for _, format := range []string{"%[2]s\n", "%[2]s\r\n", "%6d\t%s\n", "+%[2]s\n", "keys/old/server.txt:%d:%s\n", `    %[2]s\n`} {
			for from := range lines {
				for to := from + 1; to <= len(lines); to++ {
					// With neither marker nor its first line, it takes two full lines to tell a key.
					if from > 1 && to < len(lines) && min(to, len(lines)-2)-from < 2 {
						continue
					}
					text := "Here you are:\n"
					for i := from; i < to; i++ {
						text += fmt.Sprintf(format, i, lines[i])
					}
					if from > 1 && to < len(lines) && !strings.ContainsAny(strings.Join(lines[from:to], ""), "+/") {
						continue
					}
					masked, _ := redactor.Redact(text + "That is all.")
					for _, line := range lines[from:to] {
						require.False(t, len(line) >= 20 && line[0] != '-' && shows(masked, line), masked)
					}
					require.True(t, strings.HasPrefix(masked, "Here you are:\n") && strings.HasSuffix(masked, "That is all."), masked)
				}
			}
		}
		whole := base64.StdEncoding.EncodeToString([]byte(strings.Join(lines, "\n")))
		assertMasksMarked(t, redactor, "client-key-data: «"+whole+"»\nuser: ana")
	}
}

func TestOtherBase64IsLeftAlone(t *testing.T) {
	noise := make([]byte, 900)
	_, _ = rand.NewChaCha8([32]byte{}).Read(noise) // It never fails.
	certificate := pemLines("CERTIFICATE", append([]byte{0x30, 0x82, 3, 0x80, 0x30, 0x82}, noise...))
	text := pemLines("TEXT", []byte(strings.Repeat("Is this, or that?>> a key? ", 20)))
	mail := regexp.MustCompile(".{1,76}").FindAllString(base64.StdEncoding.EncodeToString(noise), -1)
	digests := strings.Fields(strings.Repeat(fmt.Sprintf("%x ", noise[:32]), 3))
	for _, lines := range [][]string{certificate, certificate[:5], certificate[1:5], certificate[5:], text[2:6], mail, digests} {
		assertMasksMarked(t, redact.New(nil), strings.Join(lines, "\n")+"\n")
		quoted, err := json.Marshal(strings.Join(lines, "\n"))
		require.NoError(t, err)
		assertMasksMarked(t, redact.New(nil), string(quoted))
	}
}

// BenchmarkRepeatedMarkers shows whether some shape reads the same text again and again.
func BenchmarkRepeatedMarkers(b *testing.B) {
	redactor := redact.New(nil, "postgres")
	for _, unit := range []string{
		"-----BEGIN PRIVATE KEY-----", "-----END PRIVATE KEY-----", "-----BEGIN", "</password>", "define('a_pwd','",
		"curl ", "kind: Secret\n",
		"password,", "a,password\n", "a,password\n\"", `a,password\n`, "Pwd=a;", "postgres ",
		`password\nana`, `a,password\nx\nx\n`, "_mmk", "Bearer ", "MIIEvQIBADANBgkqhkiG9w0B ", "pat", "value=",
	} {
		text := strings.Repeat(unit, 1<<20/len(unit))
		b.Run(unit, func(b *testing.B) {
			b.SetBytes(int64(len(text)))
			for b.Loop() {
				redactor.Redact(text)
			}
		})
	}
}

// TestSplicedTextLosesNothing joins scraps of every layout, as cutting and quoting do.
func TestSplicedTextLosesNothing(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	sources := []string{ordinary, strings.Join(pemLines("PRIVATE KEY", []byte(random(r, "\x00\x30\x82\xfb\xff\x91", 150))), "\n")}
	for _, text := range layouts {
		quoted, err := json.Marshal(unmarked(text))
		require.NoError(t, err)
		sources = append(sources, unmarked(text), string(quoted))
	}
	for _, c := range seeded(r) {
		sources = append(sources, c[0])
	}
	redactor := redact.New(nil, "marigold")
	for range 20_000 {
		text := ""
		for range 1 + r.IntN(3) {
			source := sources[r.IntN(len(sources))]
			from := r.IntN(len(source)) * r.IntN(2)
			text += source[from : from+r.IntN(len(source)-from+1)]
		}
		require.Equal(t, text, reveal(redactor.Redact(text)))
		byLine, _ := redactor.RedactLines(text)
		require.Equal(t, strings.Count(text, "\n"), strings.Count(byLine, "\n"))
	}
}
