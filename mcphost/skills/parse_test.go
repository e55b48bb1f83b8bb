package skills

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"assent/store"
)

func headOf(t *testing.T, content string) (frontMatter, error) {
	d := &draft{files: []store.SkillFile{{Path: MainFile, Content: []byte(content)}}}
	return d.readFrontMatter(t.Context(), "folder")
}

func TestFrontMatterIsReadAsPeopleWriteIt(t *testing.T) {
	const plain = "---\nname: pdf\ndescription: Fills forms.\n---\nBody.\n"
	for content, want := range map[string]string{
		plain:                                        "pdf: Fills forms.",
		"\uFEFF\n" + plain:                           "pdf: Fills forms.",
		strings.ReplaceAll(plain, "\n", "\r\n"):      "pdf: Fills forms.",
		strings.ReplaceAll(plain, "\n", "\r"):        "pdf: Fills forms.",
		strings.ReplaceAll(plain, "\n", "  \n"):      "pdf: Fills forms.",
		strings.ReplaceAll(plain, "n: ", "n:\u00a0"): "pdf: Fills forms.",
		"\xff\xfe" + strings.Join(strings.Split(plain, ""), "\x00") + "\x00": "pdf: Fills forms.",
		"---\ndescription: >\n  Two\n  lines.\n---":                          "folder: Two lines.",
		"---\nname: 1.10\ndescription: Use when: \"asked\"\n---\n":           `1.10: Use when: "asked"`,
		"---\nname: a\ndescription: B\nargument-hint: [x] [y]\n---\n":        "a: B",
	} {
		f, err := headOf(t, content)
		require.NoError(t, err, "%q", content)
		assert.Equal(t, want, f.name+": "+f.description)
	}
}

func TestFrontMatterThatCannotBeUsedNamesTheCause(t *testing.T) {
	for content, cause := range map[string]string{
		"":                    "is empty",
		"# Title\n":           "no front matter",
		"---\nname: a\n":      "does not end",
		"---\nname: a\n---\n": "no description",
		"---\n- a\n---\n":     "not valid YAML",
		"\x00\x01":            "not a text file",
		"---\nname: a\nname: b\ndescription: c\n---\n": "line 3",
		"---\nname: ../a\ndescription: b\n---\n":       "cannot be the name",
		"---\nname: acme/a\ndescription: b\n---\n":     "cannot be the name",
	} {
		_, err := headOf(t, content)
		assert.ErrorContains(t, err, cause, "%q", content)
	}
}

func TestADescriptionThatACommentCutsShortIsPointedOut(t *testing.T) {
	f, err := headOf(t, "---\nname: a\ndescription: Posts to #general daily.\n---\n")
	require.NoError(t, err)
	assert.Equal(t, "Posts to", f.description)
	assert.Contains(t, strings.Join(f.warnings, " "), "ends at a #")
}

func FuzzFrontMatter(f *testing.F) {
	f.Add("---\nname: &n a\ndescription: *n\nmetadata: {day: 2026-01-01}\n---\n")
	f.Add("---\ndescription: Use when: asked\n---\n")
	f.Fuzz(func(t *testing.T, text string) {
		if head, err := parseFrontMatter(text, "folder"); err == nil {
			assert.NotEmpty(t, head.description)
			assert.False(t, strings.ContainsAny(head.name, "/\n") || strings.Contains(head.description, "\n"))
		}
	})
}

func FuzzEntry(f *testing.F) {
	f.Add(`{"uri":"skill://a/SKILL.md","resources":[{"uri":"skill://a/SKILL.md","size":1},{"uri":"skill://a/b%2Fc/d"}]}`)
	f.Fuzz(func(t *testing.T, raw string) {
		if e, err := parseEntry([]byte(raw)); err == nil {
			for name := range e.files {
				assert.True(t, strings.HasPrefix(filepath.Join("top", name), "top"+string(filepath.Separator)), name)
			}
		}
	})
}
