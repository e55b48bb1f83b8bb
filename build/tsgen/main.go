// Tsgen writes the page's TypeScript declarations from the Go source.
//
//	tsgen [-check] FILE
//
// It runs in the module's root. It reads syntax alone, so it is quick and
// works while the packages do not compile.
package main

import (
	"errors"
	"flag"
	"fmt"
	"os"
)

func main() {
	check := flag.Bool("check", false, "fail if the file is out of date, and write nothing")
	flag.Parse()
	if err := run(flag.Arg(0), *check); err != nil {
		fmt.Fprintln(os.Stderr, "tsgen:", err)
		os.Exit(1)
	}
}

func run(file string, check bool) error {
	if file == "" {
		return errors.New("name the file to write")
	}
	text, err := generate(".",
		name{"assent/app", "API"},
		name{"assent/app", "Event"},
		name{"assent/app/desktop", "Native"},
		name{"assent/app/desktop", "Command"},
	)
	if err != nil {
		return err
	}
	if old, err := os.ReadFile(file); err == nil && string(old) == text {
		return nil
	}
	if check {
		return fmt.Errorf("%s is out of date: run `make types`", file)
	}
	return os.WriteFile(file, []byte(text), 0o644)
}
