//go:build !linux

package testenv

import "errors"

func isolate(func() int) (int, error) {
	return 0, errors.New("only Linux has them")
}
