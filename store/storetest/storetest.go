// Package storetest opens real profiles for tests, away from the user's keychain.
package storetest

import (
	"os"
	"testing"

	"github.com/stretchr/testify/require"

	"assent/store"
)

// Open opens a new profile that lasts as long as the test.
func Open(tb testing.TB) *store.Store {
	tb.Helper()
	return OpenDir(tb, tb.TempDir())
}

// OpenDir opens the profile in dir until the test ends. Two of them on one folder
// behave as two processes do.
func OpenDir(tb testing.TB, dir string) *store.Store {
	tb.Helper()
	// It is never unset, so parallel tests and the programs that they start are covered too.
	require.NoError(tb, os.Setenv("ASSENT_KEYCHAIN", "off")) //nolint:usetesting // Setenv would forbid parallel tests.
	s, err := store.Open(dir)
	require.NoError(tb, err)
	tb.Cleanup(func() { require.NoError(tb, s.Close()) })
	return s
}
