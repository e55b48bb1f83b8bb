package model

// Mapped returns a schema as a provider gets it, in full and abridged.
func Mapped(provider, schema string) [][]byte {
	p, _ := profileOf(provider)
	full, _ := mapSchema([]byte(schema), p.schema)
	p.schema.abridged = true
	abridged, _ := mapSchema([]byte(schema), p.schema)
	return [][]byte{full, abridged}
}
