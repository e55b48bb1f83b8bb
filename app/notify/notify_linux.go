package notify

import (
	"context"

	"github.com/godbus/dbus/v5"
)

func send(ctx context.Context, title, body string) error {
	bus, err := dbus.SessionBusPrivateNoAutoStartup(dbus.WithContext(ctx))
	if err != nil {
		return err
	}
	defer func() { _ = bus.Close() }()
	if err := bus.Auth(nil); err != nil {
		return err
	}
	if err := bus.Hello(); err != nil {
		return err
	}
	const service, replacesNone, usualTime = "org.freedesktop.Notifications", uint32(0), int32(-1)
	hints := map[string]dbus.Variant{"desktop-entry": dbus.MakeVariant("assent")}
	return bus.Object(service, "/org/freedesktop/Notifications").
		CallWithContext(ctx, service+".Notify", 0, "Assent", replacesNone, "assent", title, body, []string{}, hints, usualTime).Err
}
