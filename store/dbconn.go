package store

import (
	"context"
	"database/sql"
	"errors"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// dbConn is one connection with its prepared statements.
type dbConn struct {
	conn       *sql.Conn
	statements map[string]*sql.Stmt
}

func newSession(db *sql.DB) (*dbConn, error) {
	conn, err := db.Conn(context.Background())
	if err != nil {
		return nil, err
	}
	return &dbConn{conn: conn, statements: map[string]*sql.Stmt{}}, nil
}

func (c *dbConn) close() {
	for _, statement := range c.statements {
		_ = statement.Close()
	}
	_ = c.conn.Close()
}

// transact runs work between begin and a commit, and rolls back if anything failed.
func (c *dbConn) transact(begin string, work func(*tx)) (*tx, error) {
	t := &tx{dbConn: c}
	if t.exec(begin); t.err != nil {
		return t, t.err
	}
	committed := false
	defer func() {
		if !committed {
			(&tx{dbConn: c}).exec(`ROLLBACK`) // This fails only where SQLite has rolled back already.
		}
	}()
	work(t)
	t.exec(`COMMIT`)
	committed = t.err == nil
	return t, t.err
}

// tx runs statements until one fails. After that its methods do nothing, and the
// transaction is rolled back and returns that first error.
type tx struct {
	*dbConn
	err error
	// chain is set once the transaction has touched the history.
	chain *chain
}

func (t *tx) fail(err error) {
	if t.err == nil {
		t.err = err
	}
}

func (t *tx) prepare(query string) *sql.Stmt {
	statement := t.statements[query]
	if statement == nil && t.err == nil {
		if statement, t.err = t.conn.PrepareContext(context.Background(), query); t.err == nil {
			t.statements[query] = statement
		}
	}
	return statement
}

// exec returns how many rows the statement changed.
func (t *tx) exec(query string, args ...any) int64 {
	statement := t.prepare(query)
	if t.err != nil {
		return 0
	}
	result, err := statement.ExecContext(context.Background(), args...)
	if err != nil {
		t.err = err
		return 0
	}
	changed, err := result.RowsAffected()
	t.fail(err)
	return changed
}

// pragma runs a statement that acts when it is prepared, and so cannot be kept.
func (t *tx) pragma(query string) {
	_, err := t.conn.ExecContext(context.Background(), query)
	t.fail(err)
}

// cursor is a query in progress.
type cursor struct {
	t    *tx
	rows *sql.Rows
}

// query starts a query. The cursor closes itself after its last row.
func (t *tx) query(query string, args ...any) cursor {
	statement := t.prepare(query)
	if t.err != nil {
		return cursor{t: t}
	}
	rows, err := statement.QueryContext(context.Background(), args...) //nolint:rowserrcheck,sqlclosecheck // The cursor does both.
	t.fail(err)
	return cursor{t, rows}
}

// next scans the next row into dest, if there is one.
func (c cursor) next(dest ...any) bool {
	if c.t.err == nil && c.rows.Next() {
		if c.t.fail(c.rows.Scan(dest...)); c.t.err == nil {
			return true
		}
	}
	c.close()
	return false
}

// one scans the first row into dest, if there is one.
func (c cursor) one(dest ...any) bool {
	defer c.close()
	return c.next(dest...)
}

func (c cursor) close() {
	if c.rows != nil {
		c.t.fail(errors.Join(c.rows.Err(), c.rows.Close()))
	}
}

// collect scans every row into the fields of a new T. The result is never nil.
func collect[T any](c cursor, fields func(*T) []any) []T {
	all := []T{}
	for {
		var v T
		if !c.next(fields(&v)...) {
			return all
		}
		all = append(all, v)
	}
}

func itself[T any](v *T) []any { return []any{v} }

func asDocument[T any](v *T) []any { return []any{document{v}} }

// encode returns v as JSON, for a column that [document] reads.
func (t *tx) encode(v any) string {
	text, err := json.Marshal(v, json.Deterministic(true), jsontext.AllowInvalidUTF8(true))
	t.fail(err)
	return string(text)
}
