package importer

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	"assent/policy/redact"
	"assent/store"
)

// ExtractEdited is [ExtractSecrets] for an entry that takes the place of was. Whatever stands where
// was had a stored secret is a secret too, whatever it is called and however it looks.
func ExtractEdited(was, e store.Entry) (store.Entry, map[string]string) {
	v := newVault(e)
	e.Env, e.Headers = v.editedTable(was.Env, e.Env), v.editedTable(was.Headers, e.Headers)
	e.URL, _ = v.edited(was.URL, e.URL)
	e.Args = v.editedArgs(was.Args, e.Args)
	return rewrite(e, v.extract), v.secrets
}

// BareSecret returns the new value for a key, less the text that e already has around that secret.
// People paste "Bearer abc" or a whole address as readily as the secret alone.
func BareSecret(e store.Entry, key, value string) string {
	value = strings.TrimSpace(value)
	rewrite(e, func(_, text string) string {
		if keys, values := filledIn(text, value); len(keys) == 1 && keys[0] == key {
			value = values[0]
		}
		return text
	})
	return value
}

// filledIn reads text as the template with values in place of its stored secrets.
// It returns their keys and those values, or nothing if the text around them differs.
func filledIn(template, text string) (keys, values []string) {
	pattern := replace(template, reference(), regexp.QuoteMeta, func(match string) (string, bool) {
		key, ok := secretKey(match)
		if !ok {
			return regexp.QuoteMeta(match), true
		}
		keys = append(keys, key)
		return "(.+)", true
	})
	form, err := regexp.Compile("(?s)^" + pattern + "$")
	if err != nil { // The template is not valid UTF-8.
		return nil, nil
	}
	if values = form.FindStringSubmatch(text); values == nil || keys == nil {
		return nil, nil
	}
	return keys, values[1:]
}

// edited stores what text has in place of the secrets of was. It reports whether the text around them is the same.
func (v *vault) edited(was, text string) (string, bool) {
	keys, values := filledIn(was, text)
	if keys == nil {
		return text, false
	}
	next := 0
	return reference().ReplaceAllStringFunc(was, func(match string) string {
		key, ok := secretKey(match)
		if !ok {
			return match
		}
		value := values[next]
		if next++; hasReference(value) || redact.IsSwitch(value) {
			return value
		}
		return v.keep(key, unescape(value))
	}), true
}

func (v *vault) editedTable(was, table map[string]string) map[string]string {
	table = maps.Clone(table)
	for _, name := range sortedKeys(table) {
		text, same := v.edited(was[name], table[name])
		// With other text around it, the secret is found by its shape, or else all of the value is one.
		if !same && strings.Contains(was[name], "${secret:") {
			if text = v.extract(name, text); couldBeSecret(text) {
				text = v.keep(name, unescape(text))
			}
		}
		table[name] = text
	}
	return table
}

// editedArgs pairs each argument that has gone with a new one that has the same text around its secret.
// One that was all secret must also have the same argument before it.
func (v *vault) editedArgs(was, args []string) []string {
	before := func(list []string, i int) []string { return list[max(i-1, 0):i] }
	edited := slices.Clone(args)
	for i, old := range was {
		if slices.Contains(args, old) {
			continue
		}
		for j, arg := range args {
			bare := reference().FindString(old) == old
			if slices.Contains(was, arg) || edited[j] != arg || (bare && !slices.Equal(before(was, i), before(edited, j))) {
				continue
			}
			if text, same := v.edited(old, arg); same {
				edited[j] = text
				break
			}
		}
	}
	return edited
}
