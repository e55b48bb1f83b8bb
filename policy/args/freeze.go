package args

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"math/big"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/net/idna"

	"assent/policy"
	"assent/policy/limits"
	"assent/policy/problem"
)

// Host is what the host brings to a proposal.
type Host struct {
	Roles policy.Roles
	// Path resolves each path value. Freeze returns its error as it is. Nil leaves paths alone.
	Path func(string) (string, error)
	// IdempotencyKey replaces whatever was proposed for that role. A UUID fits most schemas.
	IdempotencyKey string
}

// Frozen is validated arguments that no longer change. Callers must not alter what it returns.
type Frozen struct {
	root   *node
	roles  policy.Roles
	bytes  []byte
	fields []policy.Field
}

// Freeze parses, canonicalises, fills and validates proposed arguments. Empty input is {}.
// Its own errors are problems, worded so that a model can correct the call.
func (s *Schema) Freeze(proposed []byte, host Host) (*Frozen, error) {
	schema, err := s.compiled()
	if err != nil {
		return nil, err
	}
	root, err := parseArguments(proposed)
	if err != nil {
		return nil, err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.patternTime = 0
	newMender().mend(root, schemas{schema}, limits.Depth)
	if labelBytes(root, 0) > limits.LabelBytes {
		return nil, problem.New("Send less in one call.", "The arguments have too many values under long names.")
	}
	frozen := &Frozen{root: root, roles: host.Roles}
	if err := root.walk(place{}, func(n *node, p place) error { return frozen.settle(n, p, host) }); err != nil {
		return nil, err
	}
	if frozen.bytes = root.appendJSON(make([]byte, 0, len(proposed))); len(frozen.bytes) > limits.ArgumentBytes {
		return nil, tooLarge()
	}
	if err := s.validateArguments(root, schema); err != nil {
		return nil, err
	}
	return frozen, nil
}

func tooLarge() error {
	return problem.New("Send less in one call.", "The arguments are larger than %d MiB.", limits.ArgumentBytes>>20)
}

func parseArguments(proposed []byte) (*node, error) {
	if len(proposed) > limits.ArgumentBytes {
		return nil, tooLarge()
	}
	if text := bytes.TrimSpace(proposed); len(text) == 0 || string(text) == "null" {
		return &node{kind: '{'}, nil
	}
	root, err := parse(proposed, limits.Depth)
	if err == nil && root.kind == '"' {
		root, err = parse([]byte(root.text), limits.Depth)
	}
	switch {
	case err != nil:
		return nil, problem.New(correctThem, "The arguments cannot be read as JSON: %.300s.", err)
	case root.kind != '{':
		return nil, problem.New(correctThem, "The arguments are not a JSON object.")
	}
	return root, nil
}

// labelBytes is about how much the labels of n's values take. Each repeats its parents' names.
func labelBytes(n *node, prefix int) int {
	prefix += len(n.key) + 1
	total := prefix
	for _, kid := range n.kids {
		total += labelBytes(kid, prefix)
	}
	return total
}

// settle gives one value its final form, and lists it as a field if it holds no others.
func (f *Frozen) settle(n *node, p place, host Host) error {
	if n.kind == '{' {
		fillHostFields(n, p, host)
	}
	if len(n.kids) > 0 || n == f.root {
		return nil
	}
	field := policy.Field{Name: p.name, Label: p.label, Value: n.text}
	switch role := host.Roles.Of(p.name); {
	case n.isContainer():
		field.Value = string(n.appendJSON(nil))
	case n.kind == '"':
		text, err := canonical(n.text, role, host)
		if err != nil {
			return err
		}
		n.text, field.Value = text, text
		if text != "" {
			field.Role = role
		}
	case n.kind == '0':
		field.Role = role
	}
	f.fields = append(f.fields, field)
	return nil
}

func fillHostFields(object *node, p place, host Host) {
	prefix := p.name
	if prefix != "" {
		prefix += "."
	}
	for name, role := range host.Roles {
		key, inside := strings.CutPrefix(name, prefix)
		if role != policy.RoleIdempotencyKey || !inside || strings.Contains(key, ".") {
			continue
		}
		object.remove(key)
		if host.IdempotencyKey != "" {
			// Items of one list are separate operations, so they cannot share a key.
			item := strings.Map(indexOnly(), p.label)
			object.kids = append(object.kids, &node{key: key, kind: '"', text: host.IdempotencyKey + item})
		}
	}
}

// indexOnly turns the label "a[2].b[1]" into "-2-1".
func indexOnly() func(rune) rune {
	inside := false
	return func(r rune) rune {
		if r == '[' {
			inside = true
			return '-'
		}
		if inside = inside && r != ']'; inside {
			return r
		}
		return -1
	}
}

func canonical(text string, role policy.Role, host Host) (string, error) {
	switch {
	case role == policy.RoleSite:
		return canonicalSite(strings.TrimSpace(text)), nil
	case role == policy.RoleRecipient:
		return canonicalRecipient(strings.TrimSpace(text)), nil
	case role != policy.RolePath || host.Path == nil:
		return text, nil
	}
	resolved, err := host.Path(text)
	if err == nil && !utf8.ValidString(resolved) {
		err = problem.New("Rename the file or its folder.", "The path %q leads to a name that is not valid UTF-8.", text)
	}
	return resolved, err
}

// canonicalSite writes the scheme and host as they will be looked up, which exposes
// look-alike letters. The rest can be case-sensitive or signed, so it stays.
func canonicalSite(address string) string {
	scheme, rest, ok := strings.Cut(address, "://")
	if !ok || strings.ContainsAny(scheme, "/?#") || policy.SiteOf(address) == "" {
		return address
	}
	end := strings.IndexAny(rest+"/", ":/?#")
	host, err := idna.Lookup.ToASCII(rest[:end])
	if err != nil {
		return address
	}
	return strings.ToLower(scheme) + "://" + host + rest[end:]
}

// canonicalRecipient does the same for the domain of a lone mail address.
func canonicalRecipient(recipient string) string {
	local, domain, _ := strings.Cut(recipient, "@")
	ascii, err := idna.Lookup.ToASCII(domain)
	if err != nil || local == "" || !strings.Contains(ascii, ".") {
		return recipient
	}
	return local + "@" + ascii
}

// Bytes returns the compact JSON to show, hash and send.
func (f *Frozen) Bytes() []byte { return f.bytes }

// Fields returns every value, in the order in which it is sent.
func (f *Frozen) Fields() []policy.Field { return f.fields }

// Values returns the values that have the given role.
func (f *Frozen) Values(role policy.Role) []string {
	var values []string
	for _, field := range f.fields {
		if field.Role == role {
			values = append(values, field.Value)
		}
	}
	return values
}

// Identity is the same for proposals that differ only in key order, spacing, host fields
// and the spelling of numbers.
// It is a plain hash, so key it before storing it where private values could be guessed.
func (f *Frozen) Identity() string {
	sum := sha256.Sum256(f.rewrite(f.root, "", func(n *node, role policy.Role) {
		if role == policy.RoleIdempotencyKey {
			n.text = ""
		}
		if n.kind == '0' {
			if exact, ok := new(big.Rat).SetString(n.text); ok {
				n.text = exact.RatString()
			}
		}
		if n.kind == '{' {
			slices.SortFunc(n.kids, func(a, b *node) int { return strings.Compare(a.key, b.key) })
		}
	}).appendJSON(nil))
	return hex.EncodeToString(sum[:])
}

// Masked returns Bytes with each private value, however short, replaced by mask's answer.
func (f *Frozen) Masked(mask func(value string) string) []byte {
	return f.rewrite(f.root, "", func(n *node, role policy.Role) {
		if role == policy.RolePrivate && (n.kind == '"' || n.kind == '0') && n.text != "" {
			n.kind, n.text = '"', mask(n.text)
		}
	}).appendJSON(nil)
}

// rewrite returns a copy of n, with change applied to each value in it.
func (f *Frozen) rewrite(n *node, name string, change func(*node, policy.Role)) *node {
	clone := *n
	clone.kids = make([]*node, len(n.kids))
	for i, kid := range n.kids {
		kidName := name
		if n.kind == '{' {
			kidName = strings.TrimPrefix(name+"."+kid.key, ".")
		}
		clone.kids[i] = f.rewrite(kid, kidName, change)
	}
	change(&clone, f.roles.Of(name))
	return &clone
}
