package chat_test

import (
	"bytes"
	"image"
	"image/jpeg"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"assent/mcphost/chat"
	"assent/policy/limits"
	"assent/test/modeltest"
	"assent/test/pdftest"
	"assent/test/testenv"
)

func TestALargePhotoAndAScanReachTheModelAsPictures(t *testing.T) {
	testenv.Reader(t)
	noise := image.NewGray(image.Rect(0, 0, 3000, 2000))
	_, _ = rand.NewChaCha8([32]byte{}).Read(noise.Pix)
	var photo bytes.Buffer
	require.NoError(t, jpeg.Encode(&photo, noise, &jpeg.Options{Quality: 98}))
	require.Greater(t, photo.Len(), limits.ImageBytes)
	scan := string(pdftest.New(pdftest.Scan, pdftest.Scan))

	h := newHost(t, modeltest.StartAs(t, modeltest.Options{API: "anthropic"}))
	h.send(t.Context(), chat.Message{Attachments: []chat.Attachment{pasted("a.jpg", photo.String()), pasted("scan.pdf", scan)}}, say("Seen."))
	sent := h.mock.Last().Messages[0]
	assert.Equal(t, []string{"image/jpeg", "image/png", "image/png"}, sent.Files)
	assert.Contains(t, sent.Text, "Each of pages 1-2: a scan")
	assert.Contains(t, h.items()[0].Notices[0], "scan.pdf: Each of pages 1-2")
}
