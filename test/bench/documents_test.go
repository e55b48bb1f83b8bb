package bench

import (
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"github.com/xuri/excelize/v2"

	"assent/test/clitest"
	"assent/test/pdftest"
)

// linesOfWords returns lines of about 70 characters.
func linesOfWords(random *rand.Rand, count int) []string {
	words := strings.Fields("the tenant shall pay 1,250.00 on each first day of a month and give written notice before leaving 2026")
	lines := make([]string, count)
	for i := range lines {
		for len(lines[i]) < 66 {
			lines[i] += words[random.IntN(len(words))] + " "
		}
	}
	return lines
}

func pdfOf(random *rand.Rand, count int) string {
	pages := make([]string, count)
	for i := range pages {
		pages[i] = pdftest.Lines(linesOfWords(random, 45)...)
	}
	return string(pdftest.New(pages...))
}

// peer times another program's way of doing the same job, where that program is installed.
func peer(b *testing.B, program, folder, script string) {
	b.Run(program, func(b *testing.B) {
		if _, err := exec.LookPath(program); err != nil {
			b.Skip(program, "is not installed")
		}
		var cpu float64
		for b.Loop() {
			cmd := exec.CommandContext(b.Context(), "sh", "-c", script)
			cmd.Dir = folder
			require.NoError(b, cmd.Run())
			cpu += (cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()).Seconds()
		}
		b.ReportMetric(cpu*1000/float64(b.N), "cpu-ms/op")
	})
}

var searching = []string{"call", "folders", "search_files", `{"text":"early termination"}`}

// unread gives a command a profile that has kept no text.
func unread(args ...string) func(*clitest.Profile) []string {
	return func(p *clitest.Profile) []string {
		require.NoError(p.T, os.RemoveAll(filepath.Join(p.Data, "cache", "text")))
		return args
	}
}

func BenchmarkSearchText(b *testing.B) {
	p, random := clitest.New(b), rand.New(rand.NewPCG(1, 2))
	for i := range 100_000 {
		p.Put(fmt.Sprintf("%d/%d/%d.txt", i/5000, i/50, i), strings.Join(linesOfWords(random, 50), "\n"))
	}
	measure(b, "100000_files", p, just(searching...))
	peer(b, "rg", p.Root, "rg -i -F 'early termination' . || test $? = 1")
}

func BenchmarkSearchPDFs(b *testing.B) {
	p, random := clitest.New(b), rand.New(rand.NewPCG(1, 2))
	for i := range 1000 {
		p.Put(fmt.Sprint(i, ".pdf"), pdfOf(random, 3))
	}
	opening := []string{"call", "folders", "read_file", clitest.Object("path", p.Path("0.pdf"))}
	p.Run(opening...) // This compiles the engine.
	measure(b, "open_one", p, unread(opening...))
	measure(b, "first", p, unread(searching...))
	measure(b, "second", p, just(searching...))
	peer(b, "pdftotext", p.Root, `for file in *.pdf; do pdftotext "$file" -; done`)
}

func BenchmarkReadByRange(b *testing.B) {
	p, book := clitest.New(b), excelize.NewFile()
	rows, err := book.NewStreamWriter("Sheet1")
	require.NoError(b, err)
	for row := 1; row <= 500_000; row++ {
		require.NoError(b, rows.SetRow(fmt.Sprint("A", row),
			[]any{row, fmt.Sprint("Customer ", row%9973), "Rent", float64(row%5000) / 4, row % 7, "EUR"}))
	}
	require.NoError(b, rows.Flush())
	require.NoError(b, book.SaveAs(p.Path("large.xlsx")))
	p.Put("large.pdf", pdfOf(rand.New(rand.NewPCG(1, 2)), 1000))
	for name, args := range map[string]string{
		"1000_pages":  clitest.Object("path", "large.pdf", "pages", "900-902"),
		"500000_rows": clitest.Object("path", "large.xlsx", "rows", "400000-400100"),
	} {
		p.Run("call", "folders", "read_file", args)
		measure(b, name+"/again", p, just("call", "folders", "read_file", args))
		measure(b, name+"/first", p, unread("call", "folders", "read_file", args))
	}
}
