package suggest

import (
	"slices"
	"strings"
	"sync"
	"unicode"
)

// words is a name or a sentence, in lower case.
type words []string

// splitName parts a name at punctuation and changes of case: "getHTTPLogs" is get, http, logs.
func splitName(name string) words {
	var spaced strings.Builder
	runes := []rune(name)
	for i, r := range runes {
		if i > 0 && unicode.IsUpper(r) {
			startsWord := i+1 < len(runes) && unicode.IsLower(runes[i+1]) && string(runes[i+1:]) != "s"
			if unicode.IsLower(runes[i-1]) || startsWord {
				spaced.WriteByte(' ')
			}
		}
		spaced.WriteRune(r)
	}
	return splitText(spaced.String())
}

func splitText(text string) words {
	return strings.FieldsFunc(strings.ToLower(text), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
}

// opening returns the first sentences of a description. What follows is mostly advice
// on other tools, whose verbs would mislead.
func opening(description string) []words {
	const length, count = 600, 4
	description = description[:min(len(description), length)]
	// "Start here" is advice on the order of calls, and starts nothing.
	description = strings.NewReplacer("Start here:", "", ". ", "\n", "; ", "\n", "n't", " not").Replace(description)
	var sentences []words
	for line := range strings.Lines(description) {
		// A label may stand first: "Purpose: …", "Mail | …", "[Beta] …".
		if i := strings.IndexAny(line, ":|]"); len(sentences) == 0 && i >= 0 && len(splitText(line[:i])) <= 2 &&
			leadVerb(splitText(line[:i])).kind == noVerb {
			line = line[i+1:]
		}
		if sentence := splitText(line); len(sentence) > 0 && len(sentences) < count {
			sentences = append(sentences, sentence)
		}
	}
	return sentences
}

// find returns the first word that is in the space-separated list, as it is or as a plural.
func (w words) find(list string) string {
	for _, word := range w {
		if listed(list, word) || listed(list, singular(word)) {
			return word
		}
	}
	return ""
}

func (w words) has(list string) bool { return w.find(list) != "" }

// says reports whether the words hold one of the phrases, parted by "|".
func (w words) says(phrases string) bool {
	text := " " + strings.Join(w, " ") + " "
	return slices.ContainsFunc(strings.Split(phrases, "|"), func(p string) bool { return strings.Contains(text, " "+p+" ") })
}

// without drops two-word phrases, parted by "|", whose words mean something else apart.
func (w words) without(phrases string) words {
	var rest words
	for i := 0; i < len(w); i++ {
		if i+1 < len(w) && (words{w[i], singular(w[i+1])}).says(phrases) {
			i++
		} else {
			rest = append(rest, w[i])
		}
	}
	return rest
}

// speaksOfMail reports whether a word is "mail" or ends in it, as the names of many services do.
func (w words) speaksOfMail() bool {
	return slices.ContainsFunc(w, func(word string) bool { return strings.HasSuffix(singular(word), "mail") || word == "inbox" })
}

// before returns the words up to the first that is listed.
func (w words) before(list string) words {
	if i := slices.IndexFunc(w, func(word string) bool { return listed(list, word) }); i > 0 {
		return w[:i]
	}
	return w
}

func (w words) first(n int) words { return w[:min(n, len(w))] }
func (w words) last() words       { return w[max(0, len(w)-1):] }

func listed(list, word string) bool {
	for from := 0; word != ""; {
		i := strings.Index(list[from:], word)
		if i < 0 {
			break
		}
		start := from + i
		from = start + len(word)
		if (start == 0 || list[start-1] == ' ') && (from == len(list) || list[from] == ' ') {
			return true
		}
	}
	return false
}

// singular returns a word without its plural ending. It takes the same ending from a verb: "queries", "searches", "lists".
func singular(word string) string {
	if stem, ok := strings.CutSuffix(word, "ies"); ok {
		return stem + "y"
	}
	for _, ending := range []string{"ches", "shes", "sses", "xes"} {
		if strings.HasSuffix(word, ending) {
			return word[:len(word)-2]
		}
	}
	return strings.TrimSuffix(word, "s")
}

// verbKind is what a verb does, from least to most risk.
type verbKind int

const (
	noVerb verbKind = iota
	reads
	changes
	destroys
	sends
	controls
)

type verb struct {
	word string
	kind verbKind
	// alsoNoun marks a word that often names a thing: "list_runs", "comment_get".
	alsoNoun bool
}

// In each list, the words after "/" are also nouns.
var loadVerbs = sync.OnceValue(func() map[string]verb {
	verbs := map[string]verb{}
	for kind, list := range map[verbKind]string{
		reads: "get list read search find fetch retrieve show describe lookup look inspect view return count browse explore " +
			"calculate compute compare analyze analyse summarize summarise explain estimate parse extract echo think grep ls cat " +
			"enumerate display obtain provide peek wait translate whoami recall measure subtract multiply divide decode " +
			"geocode determine detect discover locate examine validate identify recommend suggest diagnose assess investigate " +
			"/ query check preview diff screenshot snapshot scan lint forecast tail filter",
		changes: "create add insert append update edit modify change set put save store write rename move copy duplicate clone " +
			"make mkdir touch generate convert unarchive restore mark assign unassign attach detach unlink unpin toggle enable " +
			"disable start stop pause resume open close reopen apply upsert remember manage resize hover emulate switch undo redo " +
			"initialize init compose download export import sync compress unzip organize snooze mute unmute activate deactivate " +
			"increment resolve simulate select scroll play turn adjust acknowledge dismiss unsubscribe unlock complete " +
			"connect disconnect join leave register refresh rebuild reindex regenerate reorder reassign reload retry fix repair " +
			"optimize compile bump promote finish ingest embed persist swap increase decrease " +
			"/ patch archive tag label link pin star fork commit checkout stage draft record log schedule lock format",
		destroys: "delete remove destroy erase purge wipe clear truncate overwrite replace reset revert discard prune cancel " +
			"terminate rm clean cleanup vacuum evict invalidate drain unset forget flush " +
			"rebase rollback pop consume dequeue expire abort / drop merge trash empty",
		sends: "send reply forward publish share invite notify submit upload pay buy sell withdraw reserve reschedule respond " +
			"click press swipe fill drag navigate visit scrape crawl approve reject accept decline subscribe follow unfollow retweet " +
			"react announce rsvp give dial donate resend / post push email mail message comment tweet broadcast transfer deposit " +
			"refund charge purchase order book trade call request type tap vote like ping",
		controls: "execute exec eval evaluate install uninstall spawn kill reboot restart shutdown grant revoke authorize " +
			"authenticate login impersonate ban unban kick suspend deploy provision configure migrate rotate invoke launch " +
			"interact sudo rerun redeploy / run trigger scale",
	} {
		alsoNoun := false
		for word := range strings.FieldsSeq(list) {
			if word == "/" {
				alsoNoun = true
			} else {
				verbs[word] = verb{word, kind, alsoNoun}
			}
		}
	}
	return verbs
})

// verbAt reads the i-th word as a verb. Only in prose may it end in "s": in a name that is a plural.
func (w words) verbAt(i int, prose bool) verb {
	v, ok := loadVerbs()[w[i]]
	if !ok && prose {
		v = loadVerbs()[singular(w[i])]
	}
	switch rest := w[i+1:]; {
	case v.word == "check" && rest.first(1).has("in out off"):
		v.kind = changes
	case v.word == "resolve" && rest.has("id name address path") && !rest.has("thread issue comment ticket incident alert conflict"):
		v.kind = reads
	case v.word == "convert" && rest.first(2).has("time timezone date unit coordinate address"):
		v.kind = reads
	case (v.word == "run" || v.word == "execute") && rest.first(4).has("search"):
		v.kind = reads
	}
	return v
}

// hasRead reports whether a sentence's first words hold one that can be a verb of reading.
func (w words) hasRead() bool {
	w = w.first(5)
	for i := range w {
		if w.verbAt(i, true).kind == reads && (!w.verbAt(i, true).alsoNoun || i == 0 || w.first(1).has("take capture run execute perform")) {
			return true
		}
	}
	return false
}

// leadVerb returns the verb with which a sentence starts, past any preamble.
func leadVerb(sentence words) verb {
	const preamble = "use used this the a tool function endpoint it to can will also you allow let help lets then additionally"
	for i, word := range sentence {
		if v := sentence.verbAt(i, true); v.kind != noVerb {
			return v
		}
		if !listed(preamble, singular(word)) && !listed(preamble, word) && !strings.HasSuffix(word, "ly") {
			break
		}
	}
	return verb{}
}

// joinedVerb returns the riskiest verb that a conjunction adds: "find and replace".
func joinedVerb(w words, prose bool) verb {
	var worst verb
	for i := 1; i < len(w) && !w[i-1:i].has("not never without before after when"); i++ {
		if !listed("and or then also optionally permanently automatically", w[i-1]) {
			continue
		}
		v := w.verbAt(i, prose)
		// In prose a conjunction joins nouns too ("files and links"), so look for the verb's object.
		isVerb := !prose || (!v.alsoNoun && i <= 3) || w[i+1:].first(1).has("it them the a an all each its their any every")
		// What is read is often converted or formatted on its way.
		if isVerb && v.kind > worst.kind && !listed("convert format", v.word) {
			worst = v
		}
	}
	return worst
}
