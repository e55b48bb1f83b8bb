package read

import (
	"bytes"
	"errors"
	"io"
	"strings"

	"github.com/richardlehane/mscfb"

	"assent/policy/problem"
)

// streams holds the content of a compound file by path, in lower case.
type streams map[string][]byte

func (f File) readCompound(out *output) error {
	file, err := mscfb.New(bytes.NewReader(f.Data))
	if err != nil {
		return damaged(err)
	}
	all, left := streams{}, int64(len(f.Data))
	for _, entry := range file.File {
		if entry.FileInfo().IsDir() {
			continue
		}
		if left -= entry.Size; left < 0 || entry.Size < 0 {
			return damaged(errors.New("its parts are larger than the file"))
		}
		content := make([]byte, entry.Size)
		if _, err := io.ReadFull(entry, content); err != nil {
			return damaged(err)
		}
		all[strings.ToLower(strings.Join(append(entry.Path, entry.Name), "/"))] = content
	}
	switch {
	case all["encryptedpackage"] != nil:
		return errLocked
	case all["workbook"] != nil:
		return f.readOldExcel(all["workbook"], out)
	case all[outlookProperties] != nil:
		f.readOutlook(all, out)
		return nil
	}
	return problem.New("Save a copy as .docx, .pptx or .xlsx, or as a PDF.", "it is in an old Office format")
}
