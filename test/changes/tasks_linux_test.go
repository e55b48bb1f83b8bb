package changes

import (
	"archive/zip"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"assent/test/clitest"
	"assent/test/modeltest"
)

func TestSortingDownloadsTakesOneDialog(t *testing.T) {
	const files, folders = 150, 13
	for _, how := range []string{"the move tool", "Python"} {
		t.Run(how, func(t *testing.T) {
			d := newDesk(t)
			var moves []map[string]string
			for i := range files {
				name := fmt.Sprintf("download %d.k%d", i, i%folders)
				d.Put(name, fmt.Sprint("content ", i))
				moves = append(moves, map[string]string{"from": name, "to": fmt.Sprintf("k%d/%s", i%folders, name)})
			}
			sort := use("move", "moves", moves)
			if how == "Python" {
				sort = command(`python3 -c 'import os
for name in os.listdir(): os.renames(name, name.split(".")[1] + "/" + name)'`)
			}
			before := d.state()
			o := d.turn(func(e event) []any {
				assert.Equal(t, before, d.state(), "nothing is real before the answer")
				return approve(e)
			}, use("list_folder"), sort)

			assert.Equal(t, "Moves 150 files into 13 folders.", d.review(o).Sentence)
			assert.Equal(t, files, o.last().Changed)
			after := d.state()
			assert.Len(t, after, 1+files+folders)
			for _, move := range moves {
				require.Equal(t, before[move["from"]], after[move["to"]])
			}
			d.Run("undo", o.last().ID)
			assert.Equal(t, before, d.state())
		})
	}
}

// serveIndex makes the user's own settings name a package index on this computer, which has testdata/tinybook.py.
func (d desk) serveIndex() {
	const wheel, info = "tinybook-1.0-py3-none-any.whl", "tinybook-1.0.dist-info/"
	source, err := os.ReadFile("testdata/tinybook.py")
	require.NoError(d.T, err)
	mux := http.NewServeMux()
	mux.HandleFunc("/simple/tinybook/", func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprintf(w, `<!DOCTYPE html><a href="/%[1]s">%[1]s</a>`, wheel)
	})
	mux.HandleFunc("/"+wheel, func(w http.ResponseWriter, _ *http.Request) {
		archive := zip.NewWriter(w)
		for name, text := range map[string]string{
			"tinybook.py":     string(source),
			info + "METADATA": "Metadata-Version: 2.1\nName: tinybook\nVersion: 1.0\n",
			info + "WHEEL":    "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
			info + "RECORD":   "tinybook.py,,\n",
		} {
			entry, _ := archive.Create(name)
			_, _ = io.WriteString(entry, text)
		}
		_ = archive.Close()
	})
	index := httptest.NewServer(mux)
	d.T.Cleanup(index.Close)
	d.shell(fmt.Sprintf(`mkdir -p ~/.config/{pip,uv}; cd ~/.config
		printf '[global]\nindex-url = %[1]s\n' >pip/pip.conf; echo 'index-url = "%[1]s"' >uv/uv.toml`, index.URL+"/simple"))
}

const reconcile = `cat >/tmp/reconcile.py <<'END'
import csv, glob, tinybook
paid = dict(csv.reader(open("bank.csv")))
invoices = [open(path).read().split()[1::2] for path in sorted(glob.glob("invoices/*"))]
tinybook.save("reconciled.xlsx", [[number, amount, "paid" if paid.get(number) == amount else "open"] for number, amount in invoices])
print("Open:", sum(int(amount) for number, amount in invoices if number not in paid))
END
python3 /tmp/reconcile.py`

func TestReconcilingInvoicesTakesOneDialogAndOneForPackages(t *testing.T) {
	d := newDesk(t)
	d.serveIndex()
	bank := ""
	for i := range 20 {
		d.Put(fmt.Sprintf("invoices/%02d.txt", i), fmt.Sprintf("Invoice N%d\nTotal %d\n", i, 100+i))
		if i < 18 {
			bank += fmt.Sprintf("N%d,%d\n", i, 100+i)
		}
	}
	d.Put("bank.csv", bank)

	o := d.turn(approve, use("install_packages", "python", []string{"tinybook"}), command(reconcile),
		write("report.docx", "# Invoices\n\nTwo are open, for 237 in all.\n"))
	require.Equal(t,
		[]string{"install_packages succeeded", "run_command succeeded", "write_file succeeded", "apply_changes succeeded"}, o.statuses())
	require.Len(t, o.approvals, 2)
	assert.Contains(t, o.approvals[0].Sentence, "tinybook")
	assert.Equal(t, []string{"created reconciled.xlsx", "created report.docx"}, d.changes(o.approvals[1]))
	assert.Contains(t, d.heard(), "Open: 237")
	assert.Contains(t, d.Run("call", "folders", "read_file", clitest.Object("path", "reconciled.xlsx")),
		"C18: paid\nA19: N18\tB19: 118\tC19: open")
	assert.Contains(t, d.Run("call", "folders", "read_file", clitest.Object("path", "report.docx")), "for 237 in all")

	assert.Empty(t, d.turn(approve, command(`python3 -c 'import tinybook; print(tinybook.MAIN)'`)).approvals,
		"the package stays for the workspace")
	assert.Contains(t, d.lastResult(), "spreadsheetml")
}

func TestFixingTestingAndCommittingTakesOneDialog(t *testing.T) {
	d := newDesk(t)
	fixes := []modeltest.Call{command("python3 -m unittest")}
	for _, name := range []string{"one", "two", "three"} {
		d.Put(name+".py", "def add(a, b):\n    return a - b\n")
		d.Put("test_"+name+".py", fmt.Sprintf("import unittest, %[1]s\nclass T(unittest.TestCase):\n"+
			"    def test(self): self.assertEqual(%[1]s.add(2, 2), 4)\n", name))
		fixes = append(fixes, edit(name+".py", "a - b", "a + b + 0"))
	}
	d.Put(".env", "TOKEN=hunter2-x9\n")
	d.shell(`echo __pycache__ >.gitignore; git init -q; git add *.py .gitignore; git commit -qm Start`)

	o := d.turn(approve, append(fixes, command("python3 -m unittest && git add -A && git commit -qm 'Fix the sums'"))...)
	review := d.review(o)
	assert.Empty(t, review.Warnings)
	assert.Regexp(t, `^Changes 3 files, updates git's records`, review.Sentence)
	assert.Regexp(t, `(?s)FAILED \(failures=3\).*\nOK\n`, d.heard())
	assert.Equal(t, "Ada Lovelace: Fix the sums\n\none.py\nthree.py\ntwo.py\n?? .env\n",
		d.shell(`git fsck --no-dangling; git show --name-only --format='%an: %s'; git status --short`))

	d.Run("undo", o.last().ID)
	assert.Equal(t, "Start\n?? .env\n", d.shell(`git fsck --no-dangling; git log --format=%s; git status --short`))
	assert.Contains(t, d.read("one.py"), "a - b")
}
