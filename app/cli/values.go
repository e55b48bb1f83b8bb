package cli

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

// An unset variable in a script leaves an empty word. Taken as it is, that would mean the current
// folder, the default workspace or no filter at all. So every command refuses one before it does anything.

// freeText are the names of the arguments that may be empty.
var freeText = []string{"TEXT", "[PROMPT]"}

func blank(text string) bool { return strings.TrimSpace(text) == "" }

// checkValues refuses an empty argument, an empty flag, and a flag of type int that is not a positive number.
// The names are those of the first arguments. A flag for which zero means something has an unsigned type.
func checkValues(cmd *cobra.Command, names, args []string) (err error) {
	for i, name := range names[:min(len(names), len(args))] {
		if blank(args[i]) && !slices.Contains(freeText, name) {
			return fmt.Errorf("%s is empty", strings.Trim(name, "[]"))
		}
	}
	cmd.Flags().Visit(func(flag *pflag.Flag) {
		if err == nil {
			err = checkFlag(flag)
		}
	})
	return err
}

func checkFlag(flag *pflag.Flag) error {
	var texts []string
	if repeated, ok := flag.Value.(pflag.SliceValue); ok {
		texts = repeated.GetSlice()
	}
	switch flag.Value.Type() {
	case "string":
		texts = []string{flag.Value.String()}
	case "int":
		if n, err := strconv.Atoi(flag.Value.String()); err != nil || n > math.MaxInt32 {
			return fmt.Errorf("--%s is too large", flag.Name)
		} else if n < 1 {
			return fmt.Errorf("--%s must be at least 1", flag.Name)
		}
	}
	if slices.ContainsFunc(texts, blank) {
		return fmt.Errorf("--%s is empty", flag.Name)
	}
	return nil
}

// onlyWith refuses any of some flags, which go with something that was not given.
func onlyWith(cmd *cobra.Command, missing string, flags ...string) error {
	for _, name := range flags {
		if cmd.Flags().Changed(name) {
			return fmt.Errorf("--%s goes with %s", name, missing)
		}
	}
	return nil
}
