package model_test

import (
	"bytes"
	"image"
	"image/color"
	"image/gif"
	"image/png"
	"slices"
	"strings"
	"testing"

	"assent/mcphost/model"
	"assent/policy/limits"
	"assent/test/modeltest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func picture(t *testing.T, width int) model.File {
	t.Helper()
	var data bytes.Buffer
	require.NoError(t, png.Encode(&data, image.NewGray(image.Rect(0, 0, width, 1))))
	return model.File{MIME: "image/png", Data: data.Bytes()}
}

func showing(files ...model.File) model.Message {
	return model.Message{Role: model.User, Text: "Look.", Files: files}
}

func TestAGIFGoesAsItsFirstFrame(t *testing.T) {
	frame := image.NewPaletted(image.Rect(0, 0, 2, 2), color.Palette{color.Black, color.White})
	var data bytes.Buffer
	require.NoError(t, gif.EncodeAll(&data, &gif.GIF{Image: []*image.Paletted{frame, frame}, Delay: []int{1, 1}}))
	eachProvider(t, func(t *testing.T, o modeltest.Options) {
		mock, client := connect(t, o, modeltest.Say("Seen."))
		ask(t, thread(client, showing(model.File{MIME: "image/gif", Data: data.Bytes()}, model.File{MIME: "image/gif", Data: []byte("GIF89a")})))
		assert.Equal(t, []string{"image/png"}, mock.Last().Messages[0].Files)
		assert.Contains(t, mock.Last().Messages[0].Text, "left out")
	})
}

func TestTheOldestFilesMakeRoomForTheNewest(t *testing.T) {
	heavy := picture(t, 1)
	heavy.Data = append(heavy.Data, make([]byte, limits.ImageBytes-len(heavy.Data))...)
	pdf := model.File{MIME: "application/pdf", Data: bytes.Repeat([]byte("<</Type /Page>>"), 60), Text: "its words", Pages: 60}
	claude := modeltest.Options{API: model.Anthropic}
	for name, c := range map[string]struct {
		options modeltest.Options
		file    model.File
		fit     int
	}{
		"wide images":      {claude, picture(t, 2001), 20},
		"small images":     {claude, picture(t, 2000), 100},
		"pages":            {claude, pdf, 1},
		"bytes":            {claude, heavy, 5},
		"bytes for Gemini": {modeltest.Options{Provider: "gemini"}, heavy, 3},
	} {
		t.Run(name, func(t *testing.T) {
			mock, client := connect(t, c.options, modeltest.Step{Reasoning: "Hm.", Text: "Seen."}, twoCalls(), modeltest.Say("Done."))
			history := []model.Message{showing(slices.Repeat([]model.File{c.file}, c.fit)...)}
			th := thread(client, history...)
			history = append(history, ask(t, th), showing(c.file))
			require.Len(t, mock.Last().Messages[0].Files, c.fit)

			th.Add(history[1])
			th.Add(history[2])
			history = append(history, ask(t, th), results("one", "two"))
			crowded := mock.Last().Messages
			assert.Less(t, len(crowded[0].Files), c.fit)
			assert.Regexp(t, "its words|left out", crowded[0].Text)
			assert.Len(t, crowded[2].Files, 1)

			ask(t, thread(client, history...))
			assert.Equal(t, crowded[0].Text, mock.Last().Messages[0].Text, "a reload leaves out the same files")
			assert.NotEmpty(t, mock.Last().Messages[3].Signature, "so later reasoning stays valid")
		})
	}
}

func TestAPDFThatAnthropicRefusesGoesAsText(t *testing.T) {
	mock, client := connect(t, modeltest.Options{API: model.Anthropic}, modeltest.Say("Seen."))
	ask(t, thread(client, showing(picture(t, 1),
		model.File{MIME: "application/pdf", Data: []byte(strings.Repeat("<</Type/Page>>", 101)), Text: "a long book", Pages: 101},
		model.File{MIME: "application/pdf", Data: []byte("trailer<</Encrypt 5 0 R>>"), Text: "a statement"})))
	assert.Equal(t, []string{"image/png"}, mock.Last().Messages[0].Files)
	assert.Equal(t, "Look.\n\na long book\n\na statement", mock.Last().Messages[0].Text)
}
