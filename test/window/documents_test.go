package window

import (
	"testing"

	"github.com/stretchr/testify/require"

	"assent/test/pdftest"
)

func TestDocuments(t *testing.T) {
	t.Parallel()
	s := settled(t)
	clause := pdftest.Lines("The tenant may ask for early termi-", "nation of this lease.")
	s.write("lease.pdf", string(pdftest.New(pdftest.Lines("Lease"), clause, pdftest.Scan)))
	s.write("prices.csv", "M\xfcller,12 \x80\n")

	t.Log("what is doubtful in an attachment or a reading is said where the user looks")
	s.Drop(s.path("prices.csv"))
	s.Role("button", "Remove prices.csv").Wait()
	s.ask("Can I leave early?", calls(use("read_file", "path", s.path("lease.pdf"))),
		citing(`Yes, you may [1](call:CALL "early termination").`))
	s.answered("Yes, you may")
	s.log().Text("prices.csv: This text is not UTF-8").Wait()
	s.card("read_file").Text("Page 3: a scan").Wait()
	s.look("document-notices")

	t.Log("a citation opens its passage")
	s.Role("link", "1").Click()
	require.Regexp(t, `^The tenant may ask for early termi- nation of this lease\.\s+Page 2`,
		s.Role("dialog", "Source").Role("blockquote", "").Content())
	s.look("document-citation")
}
