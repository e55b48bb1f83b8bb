package store

import (
	"errors"

	"github.com/godbus/dbus/v5"
)

// keychainReachable reports whether there is a session bus. Asked without one,
// the keyring library would start a bus and leave it running.
func keychainReachable() bool {
	bus, err := dbus.SessionBusPrivateNoAutoStartup()
	if err == nil {
		_ = bus.Close()
	}
	return err == nil
}

// keychainAbsent reports whether err says that nothing on the bus keeps secrets.
func keychainAbsent(err error) bool {
	e, ok := errors.AsType[dbus.Error](err)
	return ok && e.Name == "org.freedesktop.DBus.Error.ServiceUnknown"
}
