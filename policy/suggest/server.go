package suggest

import (
	"bytes"
	"slices"
	"strings"

	"assent/policy"
)

// ServerTraits is what a server as a whole says about each of its tools.
type ServerTraits struct {
	// Local says that it runs on this computer.
	Local bool
	// Stock says that its tools all carry the same annotations. Some libraries write out the
	// protocol's cautious defaults, which then say nothing of any one tool.
	Stock bool
	// Browser says that it keeps a web page open between calls.
	Browser bool
	// Systems says that many of its tools are about infrastructure or access, where a plain "create project" is no small thing.
	Systems bool
	// Private says that over two thirds of its reads are plainly of private data, so that the others probably are.
	Private bool
	// Documents says that it saves documents under the names that it is given, so that a "filename" is a path in each of its tools.
	Documents bool
}

// ServerTraitsOf reads all of a server's tools.
func ServerTraitsOf(tools []Tool, local bool) ServerTraits {
	const fewest = 3
	differs := func(t Tool) bool { return !bytes.Equal(t.Annotations, tools[0].Annotations) }
	var systems, reading, private int
	for _, definition := range tools {
		// Names and descriptions say enough, and schemas are slow to read.
		definition.Schema = nil
		t := read(definition)
		if slices.ContainsFunc([]string{access, settings, infrastructure}, t.name.has) {
			systems++
		}
		if t.verb.kind == reads {
			reading++
			if t.byWhatItReads().class == policy.SensitiveRead {
				private++
			}
		}
	}
	return ServerTraits{
		Local:     local,
		Stock:     len(tools) >= fewest && !slices.ContainsFunc(tools, differs),
		Browser:   slices.ContainsFunc(tools, opensPage),
		Documents: slices.ContainsFunc(tools, savesDocument),
		Systems:   systems >= fewest && systems*5 >= len(tools),
		Private:   private >= fewest && private*3 > reading*2,
	}
}

func opensPage(t Tool) bool {
	name := splitName(t.Name)
	return (name.has("navigate goto") || name.says("go to")) && slices.ContainsFunc(readParams(t.Schema), (*param).isSite)
}

// CreatesDocument reports whether a tool's name says that it makes a workbook, a document or a presentation.
func CreatesDocument(name string) bool {
	thing, creates := strings.CutPrefix(strings.ToLower(name), "create_")
	return creates && slices.Contains([]string{"workbook", "spreadsheet", "document", "presentation"}, thing)
}

func savesDocument(t Tool) bool {
	return CreatesDocument(t.Name) && slices.ContainsFunc(readParams(t.Schema), (*param).isFileName)
}

func (p *param) isFileName() bool {
	return !p.nested && (p.key.last().has("filename") || p.key.says("file name"))
}
