package args

import (
	"regexp"
	"time"

	"github.com/dlclark/regexp2/v2"
	"github.com/santhosh-tekuri/jsonschema/v6"

	"assent/policy/limits"
)

// compilePattern compiles a pattern, with the engine that takes linear time if it can. Lookaround and backreferences need
// backtracking, whose time is added to spent.
func compilePattern(pattern string, spent *time.Duration) (jsonschema.Regexp, error) {
	if linear, err := regexp.Compile(pattern); err == nil {
		return linear, nil
	}
	re, err := regexp2.Compile(pattern, regexp2.ECMAScript|regexp2.Unicode)
	if err != nil {
		// Without the Unicode flag, JavaScript accepts needless escapes.
		if re, err = regexp2.Compile(pattern, regexp2.ECMAScript); err != nil {
			return nil, err
		}
	}
	re.MatchTimeout = limits.PatternTime
	return backtracker{re, spent}, nil
}

type backtracker struct {
	*regexp2.Regexp
	spent *time.Duration
}

// MatchString gives up once the call's time is spent. The call is then refused as a whole,
// since under "not" a failure to match would let a value through.
func (b backtracker) MatchString(text string) bool {
	if *b.spent >= limits.PatternTime {
		return false
	}
	start := time.Now()
	matched, err := b.Regexp.MatchString(text)
	*b.spent += time.Since(start)
	if err != nil {
		*b.spent = limits.PatternTime
	}
	return matched
}
