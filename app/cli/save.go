package cli

import (
	"io"
	"path/filepath"
	"slices"

	"github.com/spf13/cobra"

	"assent/mcphost/result"
)

func (c *cli) save() *cobra.Command {
	var part int
	cmd := command("save CALL_ID FILE", "Save a file, a picture or text that a call returned", c.withService(func(s invocation) error {
		detail, err := s.CallDetail(s.args[0])
		if err != nil {
			return err
		}
		index := part - 1
		if part == 0 {
			index = max(0, slices.IndexFunc(detail.Blocks, func(b result.Block) bool {
				return b.Kind == result.BlockResource || b.Kind == result.BlockImage || b.Kind == result.BlockAudio
			}))
		}
		path, err := filepath.Abs(s.args[1])
		if err != nil {
			return err
		}
		return c.create(path, func(io.Writer) error { return s.SaveBlock(s.args[0], index, path) })
	}))
	cmd.Flags().IntVar(&part, "part", 0, "save part `N` of the result, and not its first file")
	return cmd
}
