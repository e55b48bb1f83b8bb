package sandbox

import (
	"cmp"
	"maps"
	"net/url"
	"path/filepath"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"
)

// isCertificateSetting reports whether a variable names the certificates that a program trusts.
func isCertificateSetting(name string) bool {
	switch strings.ToUpper(name) {
	case "SSL_CERT_FILE", "SSL_CERT_DIR", "NODE_EXTRA_CA_CERTS", "REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE",
		"GIT_SSL_CAINFO", "PIP_CERT", "NPM_CONFIG_CAFILE", "DENO_CERT", "AWS_CA_BUNDLE":
		return true
	}
	return false
}

// addSettings carries the user's registries, proxies and certificates over as
// variables. The files that hold them stay hidden, because they hold tokens too.
func (p *program) addSettings() {
	if name := runtimeName(p.spec.Program); name != "node" && name != "python" {
		config := cmp.Or(Getenv(p.env, "XDG_CONFIG_HOME"), filepath.Join(p.home, ".config"))
		p.carryNPM()
		p.carryPip(config)
		p.carryUV(config)
	}
	for _, entry := range p.env {
		if name, value, _ := strings.Cut(entry, "="); isCertificateSetting(name) {
			for _, path := range filepath.SplitList(value) {
				p.add(path)
			}
		}
	}
}

func (p *program) carryNPM() {
	file := cmp.Or(Getenv(p.env, "NPM_CONFIG_USERCONFIG"), Getenv(p.env, "npm_config_userconfig"), filepath.Join(p.home, ".npmrc"))
	values := settings(file)
	for _, key := range slices.Sorted(maps.Keys(values)) {
		switch {
		case strings.HasPrefix(key, "@") && strings.HasSuffix(key, ":registry"):
			p.setWithoutCredentials("npm_config_"+key, values[key])
		case slices.Contains([]string{"registry", "proxy", "https-proxy", "noproxy", "cafile", "strict-ssl"}, key):
			p.setWithoutCredentials("npm_config_"+strings.ReplaceAll(key, "-", "_"), values[key])
		}
	}
}

func (p *program) carryPip(config string) {
	for _, file := range []string{
		Getenv(p.env, "PIP_CONFIG_FILE"), filepath.Join(config, "pip", "pip.conf"), filepath.Join(p.home, ".pip", "pip.conf"),
	} {
		values := settings(file)
		for _, key := range []string{"index-url", "extra-index-url", "trusted-host", "cert", "proxy"} {
			p.setWithoutCredentials("PIP_"+strings.ToUpper(strings.ReplaceAll(key, "-", "_")), values[key])
		}
	}
}

func (p *program) carryUV(config string) {
	text := readSmall(cmp.Or(Getenv(p.env, "UV_CONFIG_FILE"), filepath.Join(config, "uv", "uv.toml")))
	var file struct {
		IndexURL  string `toml:"index-url"`
		NativeTLS bool   `toml:"native-tls"`
		Index     []struct {
			URL               string
			Default, Explicit bool
		}
	}
	if text == "" || toml.Unmarshal([]byte(text), &file) != nil {
		return
	}
	var others []string
	for _, index := range file.Index {
		if index.Default {
			file.IndexURL = index.URL
		} else if !index.Explicit {
			others = append(others, index.URL)
		}
	}
	if Getenv(p.env, "UV_INDEX_URL") == "" {
		p.setWithoutCredentials("UV_DEFAULT_INDEX", file.IndexURL)
	}
	p.setWithoutCredentials("UV_INDEX", strings.Join(others, " "))
	if file.NativeTLS {
		p.setWithoutCredentials("UV_NATIVE_TLS", "true")
	}
}

// setWithoutCredentials sets a variable, with the user name, password and query taken out of each address in it.
func (p *program) setWithoutCredentials(name, value string) {
	words := strings.Fields(value)
	for i, word := range words {
		if !strings.Contains(word, "://") {
			words[i] = word[strings.LastIndex(word, "@")+1:]
			continue
		}
		address, err := url.Parse(word)
		if err != nil {
			return
		}
		address.User, address.RawQuery = nil, ""
		words[i] = address.String()
	}
	if len(words) > 0 {
		p.setDefault(name, strings.Join(words, " "))
	}
}
