package suggest

import (
	"bytes"
	"slices"
)

// Server is what a server as a whole says about each of its tools.
type Server struct {
	// Local says that it runs on this computer.
	Local bool
	// Stock says that its tools all carry the same annotations. Some libraries write out the
	// protocol's cautious defaults, which then say nothing of any one tool.
	Stock bool
	// Browser says that it keeps a web page open between calls.
	Browser bool
}

// ServerOf reads all of a server's tools.
func ServerOf(tools []Tool, local bool) Server {
	const fewest = 3
	differs := func(t Tool) bool { return !bytes.Equal(t.Annotations, tools[0].Annotations) }
	return Server{
		Local:   local,
		Stock:   len(tools) >= fewest && !slices.ContainsFunc(tools, differs),
		Browser: slices.ContainsFunc(tools, opensPage),
	}
}

func opensPage(t Tool) bool {
	name := splitName(t.Name)
	return (name.has("navigate goto") || name.says("go to")) && slices.ContainsFunc(readParams(t.Schema), (*param).isSite)
}
