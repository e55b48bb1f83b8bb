package store

import (
	"database/sql"
	"time"

	"github.com/go-json-experiment/json"
)

// document scans a column of JSON into the value that it points to.
type document struct{ into any }

func (d document) Scan(column any) error {
	var text sql.Null[[]byte]
	if err := text.Scan(column); err != nil {
		return err
	}
	return json.Unmarshal(text.V, d.into)
}

// instant scans a column of microseconds since 1970. Zero is the zero time.
type instant struct{ into *time.Time }

func (i instant) Scan(column any) error {
	var micros sql.NullInt64
	err := micros.Scan(column)
	if *i.into = (time.Time{}); micros.Int64 != 0 {
		*i.into = time.UnixMicro(micros.Int64)
	}
	return err
}

func orNow(t time.Time) time.Time {
	if t.IsZero() {
		t = time.Now()
	}
	return time.UnixMicro(t.UnixMicro())
}
