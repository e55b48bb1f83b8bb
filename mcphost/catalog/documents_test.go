package catalog

import (
	"testing"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/stretchr/testify/assert"

	"assent/store"
)

func TestADocumentServerWithNoSitesOnlyChangesFiles(t *testing.T) {
	tool := func(name, description, argument string) jsontext.Value {
		return []byte(`{"name":"` + name + `","description":"` + description +
			`","inputSchema":{"type":"object","required":["` + argument + `"],"properties":{"` + argument + `":{"type":"string"}}}}`)
	}
	tools := []jsontext.Value{
		tool("create_workbook", "Create a new, empty Excel workbook.", "path"),
		tool("write_range", "Write values into cells.", "path"),
		tool("delete_template", "Delete a stored template.", "name"),
	}
	marked := func(reach store.Reach, tools []jsontext.Value) (names []string) {
		subject := Subject{Entry: store.Entry{Command: "excel", Reach: reach}, HeldToSites: true}
		for _, line := range Compare(subject, &Advertised{Lists: map[Kind][]jsontext.Value{KindTool: tools}}).Review.Tools {
			if line.FileWrite {
				names = append(names, line.Name)
			}
		}
		return names
	}
	assert.Equal(t, []string{"create_workbook", "write_range"}, marked(store.Reach{AllRoots: true}, tools))
	assert.Empty(t, marked(store.Reach{AllRoots: true, Sites: []string{"a.example"}}, tools))
	assert.Empty(t, marked(store.Reach{AllRoots: true}, tools[1:]))
}
