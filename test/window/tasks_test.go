package window

import (
	"archive/zip"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"assent/test/clitest"
	"assent/test/modeltest"
)

// These tests are whole tasks, with real Python and git. Each counts the dialogs that it takes.

// working opens a profile whose one folder has this name, and starts to count dialogs.
func working(t *testing.T, folder string) *scene {
	s := &scene{model: modeltest.StartAs(t, modeltest.Options{}), Window: Open(t, Options{})}
	s.folder = filepath.Join(s.Home, folder)
	require.NoError(t, os.Mkdir(s.folder, 0o700))
	model := s.model.Model()
	model.Name = "Local model"
	s.Call(nil, "AddRoot", s.folder, false)
	s.Call(nil, "AddModel", model)
	s.message().Wait()
	s.Script(nil, `window.dialogs = new Set();
		new MutationObserver(() => document.querySelectorAll("dialog").forEach(d => dialogs.add(d)))
			.observe(document.body, { childList: true, subtree: true })`)
	return s
}

func (s *scene) dialogsSoFar() (count int) {
	s.Script(&count, "return dialogs.size")
	return count
}

func call(tool string, pairs ...any) modeltest.Call {
	return modeltest.Call{Name: tool, Arguments: clitest.Object(pairs...)}
}

func command(line string) modeltest.Step { return calls(use("run_command", "command", line)) }

// shell runs a command of the user's own in the folder.
func (s *scene) shell(line string) string {
	s.t.Helper()
	out, err := s.x("sh", "-ec", `cd "$1"; `+line, "sh", s.folder)
	require.NoError(s.t, err)
	return out
}

// standInOpener takes the place of the desktop's opener, and returns a wait for what it is handed.
func (s *scene) standInOpener() (handed func(path string)) {
	log, program := filepath.Join(s.dir, "opened"), filepath.Join(s.programs(), "xdg-open")
	require.NoError(s.t, os.WriteFile(program, []byte("#!/bin/sh\nprintf %s \"$*\" >"+log), 0o700))
	return func(path string) {
		s.t.Helper()
		s.Until("the opener to get "+path, func() error {
			got, _ := os.ReadFile(log)
			return expect(string(got) == path)
		})
	}
}

func TestSortingDownloadsTakesOneReview(t *testing.T) {
	t.Parallel()
	s := working(t, "Downloads")
	steps := []modeltest.Step{calls(use("list_folder", "path", s.folder))}
	var moves []modeltest.Call
	index := "# Where things are\n\n"
	for _, kind := range []struct {
		folder, name string
		files        int
	}{
		{"Archives", "backup-%02d.zip", 6}, {"Bank statements", "statement-2026-%02d.txt", 12}, {"Books", "chapter-%02d.epub", 7},
		{"Contracts", "contract-%02d.txt", 4}, {"Installers", "setup-1.%d.deb", 9}, {"Invoices", "invoice-10%02d.txt", 24},
		{"Manuals", "manual-%02d.txt", 5}, {"Music", "track-%02d.mp3", 11},
		{"Photos", "IMG_40%02d.jpg", 31}, {"Receipts", "receipt-%02d.txt", 17},
		{"Screenshots", "Screenshot %d.png", 13}, {"Spreadsheets", "export-%02d.csv", 5}, {"Travel", "ticket-%02d.txt", 6},
	} {
		var paths []string
		for i := range kind.files {
			name := fmt.Sprintf(kind.name, i+1)
			s.write(name, strings.Repeat(name+"\n", 900))
			paths = append(paths, s.path(name))
		}
		moves = append(moves, call("move", "paths", paths, "to", s.path(kind.folder)))
		index += fmt.Sprintf("- %s: %d files\n", kind.folder, kind.files)
	}
	s.write("invoice-1007 (1).txt", s.read("invoice-1007.txt"))
	s.write("To do.md", `# To do

This week
1. Pay the plumber: invoice-1007.txt
2. Call Ana about the keys
3. Sign the lease: contract-03.txt
4. Take the bicycle for repair

Before the trip
1. Water the plants
2. Check in on Friday: ticket-06.txt
3. Pack the chargers
`)
	const tree = "find . | sort | xargs -d '\n' stat -c '%n %F'; find . -type f | sort | xargs -d '\n' cksum"
	before := s.shell(tree)
	var edits []object
	for name, folder := range map[string]string{"invoice-1007": "Invoices", "contract-03": "Contracts", "ticket-06": "Travel"} {
		edits = append(edits, object{"old_text": name, "new_text": folder + "/" + name})
	}
	s.ask("Sort my downloads into folders, and keep my to-do list right", append(steps,
		calls(moves...),
		calls(use("delete", "path", s.path("invoice-1007 (1).txt")), call("edit_file", "path", s.path("To do.md"), "edits", edits)),
		calls(use("write_file", "path", s.path("Index.md"), "content", index)),
		modeltest.Say("I sorted 150 files into 13 folders, removed one duplicate, and wrote an [index](file://"+s.path("Index.md")+")."))...)

	s.review().Role("heading", "Moves 150 files into 13 folders, creates 1, changes 1, deletes 1.").Wait()
	s.change("To do.md").Click()
	s.preview().Text("Invoices/").Wait()
	s.look("review-downloads")
	s.change("Contracts").Click()
	s.preview().Text("contract-04.txt").Wait()
	s.look("review-moves")
	require.Equal(t, before, s.shell(tree))
	s.press("Apply")
	s.card("apply_changes").Text("Done").Wait()
	s.answered("I sorted 150 files")
	require.Equal(t, 1, s.dialogsSoFar())
	require.Equal(t, "150", s.shell("find . -mindepth 2 -type f | wc -l"))
	require.Equal(t, index, s.read("Index.md"))
	require.NoFileExists(t, s.path("invoice-1007 (1).txt"))

	t.Log("the moves are one line, and the files can be opened")
	s.Role("group", "13 calls to move").Wait()
	handed := s.standInOpener()
	s.press("Open To do.md")
	handed(s.path("To do.md"))
	s.press("Show Index.md in its folder")
	handed(s.folder + "/")
	s.Role("link", "index").Click()
	handed(s.path("Index.md"))
	s.look("applied")

	t.Log("one Undo takes it all back")
	s.card("apply_changes").Role("button", "Undo").Click()
	s.dialog().Text("Show more").Wait()
	s.look("undo-many")
	s.press("Undo changes")
	s.press("Done")
	require.Equal(t, before, s.shell(tree))
}

// pythonIndex serves one package, pence, on loopback, and returns the address for pip.
func pythonIndex(t *testing.T) string {
	const wheel, info = "pence-1.0-py3-none-any.whl", "pence-1.0.dist-info/"
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if !strings.HasSuffix(r.URL.Path, wheel) {
			fmt.Fprintf(w, `<!DOCTYPE html><a href="/%[1]s">%[1]s</a>`, wheel)
			return
		}
		archive := zip.NewWriter(w)
		defer archive.Close()
		for name, text := range map[string]string{
			"pence.py":        "def parse(text):\n    return round(float(text) * 100)\n",
			info + "METADATA": "Metadata-Version: 2.1\nName: pence\nVersion: 1.0\n",
			info + "WHEEL":    "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
			info + "RECORD":   "",
		} {
			entry, _ := archive.Create(name) // A fault here shows as a failed install.
			_, _ = io.WriteString(entry, text)
		}
	}))
	t.Cleanup(server.Close)
	return server.URL
}

func TestReconcilingInvoicesTakesOneReviewAndOneInstall(t *testing.T) {
	t.Parallel()
	s := working(t, "Accounts")
	s.homeFile(".config/pip/pip.conf", "[global]\nindex-url = "+pythonIndex(t)+"\n")
	bank, rows := "reference,amount\n", [][]any{{"Invoice", "Billed", "Paid"}}
	var reads []modeltest.Call
	for i := 1; i <= 20; i++ {
		name, billed := fmt.Sprintf("INV-%03d", i), 100+12.5*float64(i)
		paid := map[bool]float64{true: billed - 40, false: billed}[i == 7]
		s.write("Invoices/"+name+".txt", fmt.Sprintf("Invoice %s\nTotal: %.2f\n", name, billed))
		bank, rows = bank+fmt.Sprintf("%s,%.2f\n", name, paid), append(rows, []any{name, billed, paid})
		reads = append(reads, use("read_file", "path", s.path("Invoices/"+name+".txt")))
	}
	s.write("bank.csv", bank)
	s.ask("Reconcile the invoices with the bank, in a workbook and a report.",
		calls(reads...),
		calls(call("install_packages", "python", []string{"pence"})),
		command(`python3 - <<'END'
import csv, pathlib, pence
paid = {row["reference"]: pence.parse(row["amount"]) for row in csv.DictReader(open("bank.csv"))}
billed = {p.stem: pence.parse(p.read_text().split()[-1]) for p in sorted(pathlib.Path("Invoices").iterdir())}
short = [f"- {name} is short by {(billed[name] - paid[name]) / 100:.2f}" for name in billed if billed[name] != paid[name]]
pathlib.Path("Report.md").write_text(f"# Reconciliation\n\n{len(billed)} invoices.\n\n" + "\n".join(short) + "\n")
END`),
		calls(call("write_file", "path", s.path("Reconciliation.xlsx"), "sheets", []object{{"name": "Invoices", "rows": rows}})),
		modeltest.Say("One invoice is short."))
	s.approval().Role("heading", "pence").Wait()
	s.look("approval-install")
	s.press("Approve")

	s.review().Role("heading", "Creates 2 files.").Wait()
	s.preview().Role("cell", "INV-020").Wait()
	s.look("review-workbook")
	s.change("Report.md").Click()
	s.preview().Text("INV-007 is short by 40.00").Wait()
	require.NoFileExists(t, s.path("Report.md"))
	s.press("Apply")
	s.Role("button", "Open Reconciliation.xlsx").Wait()
	s.answered("One invoice is short.")
	s.Role("group", "20 calls to read_file").Wait()
	s.look("reconciled")
	require.Equal(t, 2, s.dialogsSoFar())
	require.Contains(t, s.read("Report.md"), "20 invoices.")
	require.Contains(t, s.shell("python3 -m zipfile -l Reconciliation.xlsx"), "xl/workbook.xml")
}

func TestFixingTestingAndCommittingTakesOneReview(t *testing.T) {
	t.Parallel()
	s := working(t, "shop")
	s.homeFile(".gitconfig", "[user]\n\tname = Test\n\temail = test@example.com\n")
	var fixes []modeltest.Call
	for name, code := range map[string][2]string{
		"price": {"net - tax", "net + tax"}, "stock": {"net + tax", "net - tax"}, "post": {"net / tax", "net * tax"},
	} {
		s.write("shop/"+name+".py", "\"\"\"Sums for the shop.\"\"\"\n\n\ndef of(net, tax):\n    return "+code[0]+"\n")
		fixes = append(fixes,
			call("edit_file", "path", s.path("shop/"+name+".py"), "edits", []object{{"old_text": code[0], "new_text": code[1]}}))
	}
	s.write("test_shop.py", `import unittest
from shop import post, price, stock

class Shop(unittest.TestCase):
    def test_sums(self):
        self.assertEqual([m.of(6, 2) for m in (price, stock, post)], [8, 4, 12])
`)
	s.shell("git init -q; git add .; git commit -qm Start")
	s.ask("Fix the sums, run the tests, and commit.",
		command("python3 -m unittest"),
		calls(fixes...),
		command(`python3 -m unittest && git commit -qam "Fix the sums" && echo 'rm -rf ~' > .git/hooks/post-merge`),
		modeltest.Say("The tests pass, and it is committed."))

	s.review().Role("heading", "updates git's records").Wait()
	require.Contains(t, s.model.Requests()[1].Results()[0], "FAILED")
	require.Contains(t, s.lastResult(), "OK")
	require.Equal(t, "Start", s.shell("git log --format=%s"))

	t.Log("the planted hook comes first, with no tick")
	s.preview().Text("can make git run commands").Wait()
	s.preview().Text("rm -rf ~").Wait()
	s.look("review-hook")
	s.change("price.py").Click()
	require.Contains(t, s.preview().Role("group", "What changes").Content(), "return net + tax")
	s.look("review-code")
	s.press("Apply 4 of 5")
	s.card("apply_changes").Text("Done").Wait()
	s.answered("it is committed.")
	s.look("committed")
	require.Equal(t, 1, s.dialogsSoFar())
	require.Equal(t, "Fix the sums\nStart", s.shell("git fsck; git status --porcelain; git log --format=%s"))
	require.NoFileExists(t, s.path(".git/hooks/post-merge"))
}
