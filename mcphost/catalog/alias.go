package catalog

import "strings"

const (
	// aliasBytes is the shortest limit on a tool's name among providers.
	aliasBytes = 64
	// tagBytes of hash keep apart the names that had to be rewritten or shortened.
	tagBytes = 6
)

// Alias is the model's name for a tool. It depends on nothing but the two names, so it stays
// the same as other servers come and go.
func Alias(server, tool string) string {
	s, t := legal(server), legal(tool)
	if s == "" || s[0] == '-' || (s[0] >= '0' && s[0] <= '9') {
		s = "_" + s
	}
	// A server's name that holds the separator could pass for another server's tool.
	if name := s + "__" + t; s == server && t == tool && len(name) <= aliasBytes && !strings.Contains(s+"_", "__") {
		return name
	}
	tag := "_" + hash([]byte(server + "\x00" + tool))[:tagBytes] + "__"
	room := aliasBytes - len(tag)
	s = s[:min(len(s), max(room-len(t), room/4))]
	return s + tag + t[:min(len(t), room-len(s))]
}

func legal(name string) string {
	return strings.Map(func(r rune) rune {
		if r == '-' || (r >= '0' && r <= '9') || (r >= 'a' && r <= 'z') || (r >= 'A' && r <= 'Z') {
			return r
		}
		return '_'
	}, name)
}
