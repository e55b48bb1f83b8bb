package folders_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"assent/mcphost/workspace/internal/tree"
)

func TestAFigureIsFoundWithoutItsCommas(t *testing.T) {
	c := connect(t, tree.Files{"a.xlsx": made(t, "a.xlsx", `Rent,"1,234.50","9,87"`, "")})
	assert.Contains(t, c.ok("search_files", `{"text":"1234.50"}`), "cell B1")
	assert.Equal(t, "Nothing matches.", c.ok("search_files", `{"text":"987"}`))
}
