//go:build !linux

package store

// macOS and Windows always have a keychain.

func keychainReachable() bool { return true }

func keychainAbsent(error) bool { return false }
