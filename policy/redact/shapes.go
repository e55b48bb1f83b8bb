package redact

import "strings"

// shapes is the table of shapes. A test holds it to the rules of gitleaks.
func shapes() []shape {
	dotted := func(c byte) bool { return isWordByte(c) || c == '.' }
	padded := func(c byte) bool { return dotted(c) || c == '=' }
	encoded := func(c byte) bool { return isWordByte(c) || among("+/=", c) }
	shouted := func(c byte) bool { return isUpper(c) || isDigit(c) }
	hex := func(c byte) bool { return isDigit(c) || c-'a' < 6 }
	return []shape{
		{"AKIA ASIA ABIA ACCA", exactLengthAfterMarker("aws-key", 16, shouted)},
		{"A3T", exactLengthAfterMarker("aws-key", 17, shouted)},
		{"ABSK bedrock-api-key-", randomAfterMarker("aws-key", 28, encoded)},
		{"ghp_ gho_ ghu_ ghs_ ghr_ github_pat_", randomAfterMarker("github-token", 30, isWordByte)},
		{"glpat- gldt- glrt- glptt- glcbt- glffct- glft- glimt- glagent- gloas- glsoat- GR1348941 _gitlab_session=",
			randomAfterMarker("gitlab-token", 20, dotted)},
		{"xoxb- xoxp- xoxa- xoxr- xoxs- xoxe- xoxo- xoxc- xapp- xoxe.xox", randomAfterMarker("slack-token", 8, isWordByte)},
		{"sk_live_ sk_test_ sk_prod_ rk_live_ rk_test_ rk_prod_ whsec_", randomAfterMarker("stripe-key", 10, isWordByte)},
		{"AIza", exactLengthAfterMarker("google-key", 35, isWordByte)},
		{"ya29. GOCSPX-", randomAfterMarker("google-token", 24, dotted)},
		{"sk- gsk_ xai- pplx- hf_ api_org_ r8_ npm_ ntn_ pypi- dop_v1_ doo_v1_ dor_v1_ shpat_ shpss_ shpca_ shppa_ lin_api_ sbp_ figd_ " +
			"tvly- dckr_pat_ glsa_ sntryu_ p8e- CLOJARS_ clojars_ EZAK EZTK fo1_ HRKU- ico- s-s4t2 PMAK- pnu_ pul- rdme_ rubygems_ " +
			"tk-us- xkeysib- shippo_live_ shippo_test_ sgp_ sha256~ squ_ sqp_ sqa_", randomAfterMarker(apiKey, 30, isWordByte)},
		{"sm_aat_ sm_pat_ sm_sat_ FLWSECK_TEST- FLWSECK- sq0atp- sq0csp- NRAK- NRII-", randomAfterMarker(apiKey, 12, isWordByte)},
		{"SG. hvs. hvb. dp.pt. dt0c01. ATATT duffel_test_ duffel_live_ fio-u- dnkey- tfp_", randomAfterMarker(apiKey, 40, padded)},
		{"pscale_tkn_ pscale_oauth_ pscale_pw_", randomAfterMarker(apiKey, 30, padded)},
		{"ops_eyJ sntrys_ glc_ fm1a_ fm1r_ fm2_ eyJrIjoi", randomAfterMarker(apiKey, 32, encoded)},
		{"v1.0-", exactLengthAfterMarker(apiKey, 171, func(c byte) bool { return hex(c) || c == '-' })},
		{"dapi", exactLengthAfterMarker(apiKey, 32, hex)},
		{"LTAI", exactLengthAfterMarker(apiKey, 20, isAlnum)},
		{"API-", exactLengthAfterMarker(apiKey, 26, shouted)},
		{"AKCp", exactLengthAfterMarker(apiKey, 69, isAlnum)},
		{"cmVmd", exactLengthAfterMarker(apiKey, 59, isAlnum)},
		{"4b1d", mixedCaseAfterMarker(exactLengthAfterMarker(apiKey, 38, isAlnum))},
		{"EAAM EAAC", wholeWordAfterMarker(randomAfterMarker(apiKey, 100, isAlnum))},
		{"EAAA", wholeWordAfterMarker(exactLengthAfterMarker(apiKey, 60, isWordByte))},
		{"A3-", partsAfterMarker(apiKey, "-", 6, 11, 5, 5, 5)},
		{"A3-", partsAfterMarker(apiKey, "-", 6, 6, 5, 5, 5, 5)},
		{"pat", partsAfterMarker(apiKey, ".", 14, 64)},
		{"pat. sat.", partsAfterMarker(apiKey, ".", 22, 24, 20)},
		{".atlasv1.", randomAroundMarker(apiKey, 14, 60, padded)},
		{".acc_ .acc-", randomAroundMarker(apiKey, 13, 41, func(c byte) bool { return encoded(c) || c == '.' })},
		{"_mmk", randomAroundMarker(apiKey, 36, 0, isWordByte)},
		{"7Q~ 8Q~", randomAroundMarker(apiKey, 3, 31, func(c byte) bool { return dotted(c) || c == '~' })},
		{":AA", randomAroundMarker(apiKey, 8, 32, isWordByte)},
		{"hooks.slack.com/services/ hooks.slack.com/workflows/ hooks.slack.com/triggers/ discord.com/api/webhooks/ " +
			"webhook.office.com/webhookb2/", randomAfterMarker("webhook", 30, func(c byte) bool { return encoded(c) || c == '@' })},
		{"eyJ", webToken(dotted)},
		{"ZXlKaGJHY2lPaU ZXlKMGVYQWlPaU ZXlKcmFXUWlPaU", randomAfterMarker(tokenKind, 40, encoded)}, // A web token in Base64.
		{"Bearer bearer Basic", (*scanner).credential},
		{"AGE-SECRET-KEY-1", randomAfterMarker(privateKey, 50, isAlnum)},
		{"-----BEGIN", (*scanner).keyFromStart},
		{"-----END", (*scanner).keyToEnd},
		{"MII MIG MHc MHQ MC4 b3BlbnNzaC1rZXktdjE LS0tLS1CRUdJTi", (*scanner).keyBody},
		{"PuTTY-User-Key-File- Private-Lines:", (*scanner).puttyKey},
		{"define(", (*scanner).definition},
		{"curl", (*scanner).curlUser},
		{"kind:", (*scanner).kubernetesSecret},
		{"assword ASSWORD asswort asswd ecret ECRET oken OKEN key Key KEY", (*scanner).table},
	}
}

// randomAfterMarker finds a marker that starts a word, and after it a random run of at least least bytes.
func randomAfterMarker(kind string, least int, in func(byte) bool) finder {
	return func(s *scanner, start, body int) int {
		if isAlnum(s.text[start]) && !startsWord(s.text, start) {
			return body
		}
		value := strings.TrimRight(s.text[body:run(s.text, body, in)], ".")
		if len(value) >= least && looksRandom(value) {
			s.add(kind, start, body+len(value))
		}
		return body + len(value)
	}
}

// exactLengthAfterMarker finds a marker that starts a word, and after it a run of just so many bytes.
func exactLengthAfterMarker(kind string, length int, in func(byte) bool) finder {
	return func(s *scanner, start, body int) int {
		if !startsWord(s.text, start) {
			return body
		}
		end := run(s.text, body, in)
		if end-body == length {
			s.add(kind, start, end)
		}
		return end
	}
}

// mixedCaseAfterMarker narrows a finder to the text that has a capital beyond F. It is for a marker with which a hexadecimal
// digest may start by chance.
func mixedCaseAfterMarker(find finder) finder {
	return func(s *scanner, start, body int) int {
		ahead := s.text[body:min(len(s.text), body+longestName)]
		if !strings.ContainsAny(ahead[:run(ahead, 0, isAlnum)], "GHIJKLMNOPQRSTUVWXYZ") {
			return body
		}
		return find(s, start, body)
	}
}

// wholeWordAfterMarker narrows a finder to a marker that does not follow "+", "/" or a line break. It is for a marker that is common within
// Base64.
func wholeWordAfterMarker(find finder) finder {
	return func(s *scanner, start, body int) int {
		if start > 0 && among("+/\n", s.text[start-1]) {
			return body
		}
		return find(s, start, body)
	}
}

// partsAfterMarker finds a marker that starts a word, and after it parts of just these lengths.
func partsAfterMarker(kind, separator string, lengths ...int) finder {
	in := func(c byte) bool { return isWordByte(c) && c != separator[0] }
	return func(s *scanner, start, body int) int {
		end := body
		for i, length := range lengths {
			if i > 0 {
				if !strings.HasPrefix(s.text[end:], separator) {
					return body
				}
				end += len(separator)
			}
			if run(s.text[:min(len(s.text), end+length+1)], end, in) != end+length {
				return body
			}
			end += length
		}
		if startsWord(s.text, start) {
			s.add(kind, start, end)
		}
		return end
	}
}

// randomAroundMarker finds a random word that has a marker inside it, with at least so many bytes before and after that.
func randomAroundMarker(kind string, before, after int, in func(byte) bool) finder {
	return func(s *scanner, at, body int) int {
		start := runBack(s.text, at, longestName, func(c byte) bool { return in(c) && c != '=' })
		end := run(s.text, body, in)
		if at-start >= before && end-body >= after && looksRandom(s.text[start:end]) {
			s.add(kind, afterEscape(s.text, start), end)
		}
		return end
	}
}

func webToken(in func(byte) bool) finder {
	return func(s *scanner, start, body int) int {
		if !startsWord(s.text, start) {
			return body
		}
		value := strings.TrimRight(s.text[start:run(s.text, body, in)], ".")
		if strings.Count(value, ".") >= 2 && len(value) >= 40 {
			s.add(tokenKind, start, start+len(value))
		}
		return start + len(value)
	}
}

// credential finds what follows an HTTP authorisation scheme.
func (s *scanner) credential(scheme, body int) int {
	if !strings.HasPrefix(s.text[body:], " ") || !startsWord(s.text, scheme) {
		return body
	}
	start := body + 1
	value := strings.TrimRight(s.text[start:run(s.text, start, isCredentialByte)], ".")
	if len(value) >= 16 && looksRandom(value) && !isPlaceholder(value) {
		s.add(tokenKind, start, start+len(value))
	}
	return body
}

func isCredentialByte(c byte) bool { return isAlnum(c) || among("-._~+/=", c) }

func isScheme(word string) bool { return isOneOf(word, "bearer", "basic", "token") }
