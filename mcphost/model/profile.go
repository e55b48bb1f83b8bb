package model

import (
	"context"
	"net/url"
	"slices"
	"strings"
)

// Preset fills in the form for a well-known provider. Its ID is also the name of its profile.
type Preset struct {
	ID       string `json:"id"`
	Name     string `json:"name"`
	API      string `json:"api"`
	URL      string `json:"url"`
	KeyHelp  string `json:"keyHelp"`
	KeyURL   string `json:"keyUrl"`
	NeedsKey bool   `json:"needsKey"`
	Local    bool   `json:"local"`
}

// Presets lists the well-known providers.
func Presets() []Preset {
	return []Preset{
		{
			ID: "openai", Name: "OpenAI", API: Responses, URL: "https://api.openai.com/v1", NeedsKey: true,
			KeyURL:  "https://platform.openai.com/api-keys",
			KeyHelp: "Sign in to the OpenAI platform and create a key under API keys. It is billed apart from a ChatGPT subscription.",
		},
		{ID: ChatGPT, Name: "ChatGPT plan", API: Responses, URL: "https://api.openai.com/v1"},
		{
			ID: "anthropic", Name: "Anthropic", API: Anthropic, URL: "https://api.anthropic.com", NeedsKey: true,
			KeyURL:  "https://platform.claude.com/settings/keys",
			KeyHelp: "Sign in to the Claude Console and create a key under API keys. It is billed apart from a Claude subscription.",
		},
		{
			ID: "gemini", Name: "Gemini", API: Chat, URL: "https://generativelanguage.googleapis.com/v1beta/openai", NeedsKey: true,
			KeyURL:  "https://aistudio.google.com/apikey",
			KeyHelp: "Sign in to Google AI Studio and choose Create API key.",
		},
		{
			ID: "openrouter", Name: "OpenRouter", API: Chat, URL: "https://openrouter.ai/api/v1", NeedsKey: true,
			KeyURL:  "https://openrouter.ai/settings/keys",
			KeyHelp: "Sign in to OpenRouter and create a key under Keys. One key reaches the models of many providers.",
		},
		{
			ID: "azure", Name: "Azure OpenAI", API: Chat, URL: "https://<resource>.openai.azure.com/openai/v1", NeedsKey: true,
			KeyURL:  "https://ai.azure.com",
			KeyHelp: "Put your resource's name in the address, copy its key from the Azure portal, and type your deployment's name as the model.",
		},
		{
			ID: "deepseek", Name: "DeepSeek", API: Chat, URL: "https://api.deepseek.com/v1", NeedsKey: true,
			KeyURL:  "https://platform.deepseek.com/api_keys",
			KeyHelp: "Sign in to the DeepSeek platform and create a key under API keys.",
		},
		{
			ID: "mistral", Name: "Mistral", API: Chat, URL: "https://api.mistral.ai/v1", NeedsKey: true,
			KeyURL:  "https://console.mistral.ai/api-keys",
			KeyHelp: "Sign in to Mistral's console and create a key under API keys.",
		},
		{
			ID: "groq", Name: "Groq", API: Chat, URL: "https://api.groq.com/openai/v1", NeedsKey: true,
			KeyURL:  "https://console.groq.com/keys",
			KeyHelp: "Sign in to Groq's console and create a key under API keys.",
		},
		{
			ID: "xai", Name: "xAI", API: Chat, URL: "https://api.x.ai/v1", NeedsKey: true,
			KeyURL:  "https://console.x.ai",
			KeyHelp: "Sign in to xAI's console and create a key under API keys.",
		},
		{
			ID: "ollama", Name: "Ollama", API: Chat, URL: "http://127.0.0.1:11434/v1", Local: true,
			KeyHelp: "No key is needed. Start Ollama, and download a model that can use tools.",
		},
		{
			ID: "lmstudio", Name: "LM Studio", API: Chat, URL: "http://127.0.0.1:1234/v1", Local: true,
			KeyHelp: "No key is needed. Load a model in LM Studio and start its server on the Developer tab.",
		},
		{
			ID: "llamacpp", Name: "llama.cpp", API: Chat, URL: "http://127.0.0.1:8080/v1", Local: true,
			KeyHelp: "No key is needed. Start llama-server with a model that can use tools.",
		},
	}
}

// profile is what one provider accepts.
type profile struct {
	schema schemaRules
	files  fileRules
	// context is the window assumed, in tokens, where the user gave none.
	context int
	// pdf says that it reads PDF files itself.
	pdf bool
	// signed says that each step's first call must carry a thought signature.
	signed bool
	// completionTokens says that it wants max_completion_tokens for max_tokens.
	completionTokens bool
	// keyHeader is a header that must carry the key as well.
	keyHeader string
	// caches says that the prompt is cached only if the request asks for that.
	caches bool
	// alwaysReasoning says that every assistant's message must carry reasoning_content.
	alwaysReasoning bool
	// mistral says that a user's message cannot follow results, and that a call's id is nine letters and digits.
	mistral bool
	// tags says that it serves open models, whose thinking and calls may come as text.
	tags bool
	// opensThinking says that the model's name is that of a family whose prompt ends with the tag that opens thinking.
	opensThinking bool
	// measure asks a local server for its model's context size, and gives zero if it does not tell.
	measure func(context.Context, *Client) int
	// native says that Ollama's own API stands in for Chat Completions, where it can be reached.
	native bool
	// plan says that a ChatGPT plan pays, with the limits that go with that.
	plan bool
}

// maxTools is the most tools that Chat Completions takes. No other API states a lower number.
const maxTools = 128

// profileOf returns a provider's profile. The empty name is any compatible server.
func profileOf(provider string) (profile, bool) {
	// Anthropic takes requests of 32 MB and Gemini of 20. OpenAI takes more.
	const usualBytes, geminiBytes = 29e6, 17e6
	p := profile{context: 128_000, files: fileRules{bytes: usualBytes}}
	switch provider {
	case "":
		p.tags = true
	case "openai":
		p.pdf, p.completionTokens = true, true
	case ChatGPT:
		p.pdf, p.plan = true, true
	case "anthropic":
		p.context, p.pdf, p.files.claude, p.schema = 200_000, true, true, schemaRules{plainKeys: true}
	case "gemini":
		p.context, p.signed, p.files.bytes = 500_000, true, geminiBytes
		p.schema = schemaRules{openAPI: true, noEmptyProperties: true, plainKeys: true, wordKeys: true}
	case "openrouter": // any upstream may get the request
		p.tags = true
		p.files, p.schema = fileRules{bytes: geminiBytes, claude: true}, schemaRules{openAPI: true, plainKeys: true}
	case "azure":
		p.completionTokens, p.keyHeader = true, "Api-Key"
	case "deepseek":
		p.alwaysReasoning = true
	case "mistral":
		p.mistral = true
	case "groq":
		p.completionTokens, p.tags = true, true
	case "xai": // It refuses bounds on lengths, as a grammar does.
		p.schema.grammar = true
	case "ollama":
		p.measure, p.native = measureOllama, true
	case "lmstudio":
		p.measure = measureLMStudio
	case "llamacpp":
		p.measure = measureLlamaCpp
	default:
		return profile{}, false
	}
	if p.measure != nil {
		p.context, p.schema.grammar, p.tags = 32_000, true, true
	}
	return p, true
}

// forModel adds what goes with a family of models, wherever it is served.
func (p profile) forModel(provider, id string) profile {
	id = strings.ToLower(id)
	p.caches = provider == "openrouter" && strings.Contains(id, "claude")
	named := func(family string) bool { return strings.Contains(id, family) }
	p.mistral = p.mistral || slices.ContainsFunc([]string{"istral", "mixtral", "pixtral", "codestral", "devstral"}, named)
	p.opensThinking = slices.ContainsFunc([]string{"deepseek-r1", "qwq", "thinking"}, named)
	return p
}

// providerAt names the provider that an address belongs to, if it tells.
func providerAt(address *url.URL, api string) string {
	presets := Presets()
	i := slices.IndexFunc(presets, func(p Preset) bool {
		known, err := url.Parse(p.URL)
		return err == nil && (known.Host == address.Host || p.Local && "localhost:"+known.Port() == address.Host)
	})
	switch {
	case i >= 0 && (api != Anthropic || presets[i].Local || presets[i].ID == "openrouter"):
		return presets[i].ID
	case address.Port() == "11434": // Nothing else uses this port, on any computer.
		return "ollama"
	case api == Anthropic:
		return "anthropic"
	case strings.HasSuffix(address.Hostname(), ".azure.com"):
		return "azure"
	}
	return ""
}
