package read

import (
	"archive/zip"
	"bytes"
	"errors"
	"fmt"
	"io"
	"net/url"
	"path"
	"strings"

	"assent/policy/limits"
	"assent/policy/problem"
)

// archive is a document that is a zip file of parts.
type archive struct {
	File
	parts map[string]*zip.File
	// left is how much more may be unpacked into memory.
	left uint64
	// err is the first failure to load a part. Callers read on with a nil part, and the whole file fails at the end.
	err error
}

func partKey(name string) string {
	return strings.ToLower(strings.TrimPrefix(strings.ReplaceAll(name, `\`, "/"), "/"))
}

func (f File) readArchive(out *output) error {
	files, err := zip.NewReader(bytes.NewReader(f.Data), int64(len(f.Data)))
	if err != nil && !errors.Is(err, zip.ErrInsecurePath) {
		return damaged(err)
	}
	a := &archive{File: f, parts: map[string]*zip.File{}, left: limits.UnpackedBytes}
	for _, file := range files.File {
		a.parts[partKey(file.Name)] = file
	}
	switch main := a.links("").kind("officeDocument"); {
	case strings.HasSuffix(main, ".bin"):
		return problem.New("Save a copy as .xlsx.", "it is a binary workbook (.xlsb)")
	case main != "":
		err = a.readOffice(main, out)
	case a.has("content.xml"):
		err = a.readOpenDocument(out)
	case a.has("META-INF/container.xml"):
		err = a.readEPUB(out)
	default:
		err = problem.New("Unpack it, and read the files in it.", "it is a zip archive, and not a document that Assent knows")
	}
	if a.err != nil {
		return a.err
	}
	return err
}

func (a *archive) readOffice(main string, out *output) error {
	root := a.tree(main)
	switch {
	case root == nil:
		return a.err
	case root.name == "document":
		a.readWord(main, root, out)
	case root.name == "presentation":
		a.readSlides(main, root, out)
	case root.name == "workbook":
		return a.readExcel(main, root, out)
	default:
		return errUnknown
	}
	return nil
}

func (a *archive) has(part string) bool { return a.parts[partKey(part)] != nil }

func (a *archive) open(part string) (io.ReadCloser, error) {
	if !a.has(part) {
		return nil, damaged(errors.New("a part is missing"))
	}
	content, err := a.parts[partKey(part)].Open()
	if err != nil {
		return nil, damaged(err)
	}
	return content, nil
}

// load unpacks a part for use. The zip reader fails on a part that is longer than it says.
func (a *archive) load(part string, use func(io.Reader) error) {
	if a.err != nil {
		return
	}
	a.Progress("Reading the document.")
	content, err := a.open(part)
	if a.err = err; err != nil {
		return
	}
	defer content.Close()
	if size := a.parts[partKey(part)].UncompressedSize64; size > a.left {
		a.err = errTooLarge
	} else {
		a.left, a.err = a.left-size, use(content)
	}
}

func (a *archive) tree(part string) (root *node) {
	a.load(part, func(r io.Reader) (err error) {
		root, err = parse(r)
		return err
	})
	return root
}

// optional is [archive.tree] for a part that a sound file may lack.
func (a *archive) optional(part string) *node {
	if !a.has(part) {
		return nil
	}
	return a.tree(part)
}

// link is a relationship from one part to another part, or to an address.
type link struct{ id, kind, target string }

type links []link

// links returns the relationships of a part, or for "" those of the whole file.
func (a *archive) links(part string) (found links) {
	dir, name := path.Split(part)
	for n := range a.optional(fmt.Sprintf("%s_rels/%s.rels", dir, name)).each("Relationship") {
		target := n.attr("Target")
		if n.attr("TargetMode") != "External" {
			target = a.resolve(dir, target)
		}
		found = append(found, link{n.attr("Id"), path.Base(n.attr("Type")), target})
	}
	return found
}

// resolve returns the part that a reference from the folder dir leads to.
func (a *archive) resolve(dir, reference string) string {
	part := path.Join(dir, reference)
	if strings.HasPrefix(reference, "/") {
		part = reference[1:]
	}
	if plain, err := url.PathUnescape(part); err == nil && !a.has(part) {
		return plain
	}
	return part
}

// kind returns the target of the first link of a kind.
func (l links) kind(kind string) string {
	for _, each := range l {
		if each.kind == kind {
			return each.target
		}
	}
	return ""
}

// byID returns the targets by the links' ids.
func (l links) byID() map[string]string {
	targets := make(map[string]string, len(l))
	for _, each := range l {
		targets[each.id] = each.target
	}
	return targets
}
