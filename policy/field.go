package policy

// Field is one plain value of a call's frozen arguments. A list gives a field for each item.
type Field struct {
	// Name is the argument's name as in [Roles]: "edits.path".
	Name string `json:"name"`
	// Label tells this value from the others: "edits[2].path", counting from one.
	Label string `json:"label"`
	// Value is a string's text, or the JSON of a number, a boolean, null, [] or {}.
	Value string `json:"value"`
	// Role is empty for an ordinary value, and for one that says nothing, such as null.
	Role Role `json:"role,omitempty"`
}

// IsTarget reports whether values of this role say where a call acts.
func (r Role) IsTarget() bool { return r == RolePath || r == RoleSite || r == RoleRecipient }

// Valid reports whether r is one of the five roles.
func (r Role) Valid() bool { return r.IsTarget() || r == RolePrivate || r == RoleIdempotencyKey }

// Of returns the role of the named argument, which it inherits from the nearest
// enclosing argument unless it has its own.
func (r Roles) Of(name string) Role {
	for end := len(name); end > 0; end-- {
		if end == len(name) || name[end] == '.' {
			if role, ok := r[name[:end]]; ok {
				return role
			}
		}
	}
	return ""
}

func (r Roles) hasTarget() bool {
	for _, role := range r {
		if role.IsTarget() {
			return true
		}
	}
	return false
}
