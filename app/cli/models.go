package cli

import (
	"cmp"
	"fmt"
	"strings"
	"unicode"

	"github.com/spf13/cobra"

	"assent/app"
	"assent/mcphost/model"
	"assent/policy/problem"
	"assent/store"
)

func (c *cli) models() *cobra.Command {
	return c.groupWithDefault("models", "Choose the language models that Assent may use",
		c.withJSON(command("list", "List the models, the default first", c.overview(func(o app.Overview) error {
			return list(c, o.Models, `No models yet. "assent models add --help" shows how to add one.`,
				"NAME,API,MODEL,URL", func(m store.Model) []string {
					return []string{m.Name + textIf(m == o.Models[0], " (default)"), m.API, m.ID, m.URL}
				})
		}))),
		c.addModel(), c.offeredModels(), c.signInToChatGPT(), c.signOutOfChatGPT(), c.chatGPTAccounts(),
		command("remove NAME", "Remove a model and its stored key", c.withService(func(s invocation) error {
			return c.confirm(s.RemoveModel(s.args[0]), "Removed the model %s.", s.args[0])
		})),
		command("default NAME", "Make a model the default", c.withService(func(s invocation) error {
			return c.confirm(s.SetDefaultModel(s.args[0]), "The default model is now %s.", s.args[0])
		})),
		command("test [NAME]", "Check that a model answers", c.withService(func(s invocation) error {
			m, err := findModel(s, join(s.args))
			if err != nil {
				return err
			}
			return c.confirm(s.TestModel(s.ctx, app.ModelForm{Model: m}), "The model %s answers.", m.Name)
		})))
}

func (c *cli) addModel() *cobra.Command {
	var form app.ModelForm
	var askKey bool
	var headers []string
	var label string
	cmd := command("add NAME", "Add a model", c.withService(func(s invocation) (err error) {
		if form.Name, form.Headers = s.args[0], strings.Join(headers, "\n"); askKey {
			if form.Key, err = c.secret("API key"); err != nil {
				return err
			}
		}
		if form.Provider == model.ChatGPT {
			account, err := findAccount(s, label)
			if err != nil {
				return err
			}
			plan := planModel(s, account)
			form.API, form.URL, form.Account = cmp.Or(form.API, plan.API), cmp.Or(form.URL, plan.URL), plan.Account
		}
		var listed int
		if form.Context == 0 {
			listed = s.ListedContext(s.ctx, form)
			form.Context = listed
		}
		size := textIf(listed > 0, fmt.Sprintf(" By its provider's list, it reads %d tokens.", listed))
		return c.confirm(s.AddModel(form), "Added the model %s.%s", form.Name, size)
	}))
	flags := cmd.Flags()
	flags.Var(choice[string]{&form.API, []string{"chat", "responses", "anthropic"}},
		"api", "the `API` that it speaks: chat, responses or anthropic")
	flags.StringVar(&form.URL, "url", "", "the base `URL`, as that API's official SDK takes it")
	flags.StringVar(&form.ID, "model", "", "the provider's `ID` for the model")
	flags.StringVar(&form.KeyEnv, "key-env", "", "read the key from the variable `VAR` at each run")
	flags.BoolVar(&askKey, "ask-key", false, "ask for the key, or read it from standard input, and store it")
	flags.StringArrayVar(&headers, "header", nil, "send the `HEADER` \"Name: value\" with each request; ${VAR} in it is read at each run")
	flags.IntVar(&form.Context, "context", 0, "the size of its context window in `TOKENS`")
	priceFlags(flags, &form.Price)
	flags.StringVar(&form.Provider, "provider", "", "the provider's `PROFILE`, such as gemini or ollama, where the address does not tell")
	flags.StringVar(&label, "account", "", accountHelp)
	for _, name := range []string{"api", "url", "model"} {
		cobra.CheckErr(cmd.MarkFlagRequired(name))
	}
	cmd.PreRunE = func(*cobra.Command, []string) error {
		if strings.ContainsFunc(form.KeyEnv, func(r rune) bool { return r != '_' && !unicode.IsLetter(r) && !unicode.IsDigit(r) }) {
			return misused("--key-env takes the name of a variable, not the key") // It would be stored in clear.
		}
		if form.Provider == model.ChatGPT { // Its API and its address are fixed.
			flags.Lookup("api").Annotations, flags.Lookup("url").Annotations = nil, nil
		} else if label != "" {
			return misused("--account goes with --provider chatgpt")
		}
		return nil
	}
	cmd.MarkFlagsMutuallyExclusive("key-env", "ask-key")
	return withHelp(cmd, "The first model added is the default. Without --context, the provider's list is asked for its size.",
		"models add local --api chat --url http://localhost:11434/v1 --model qwen3",
		"models add claude --api anthropic --url https://api.anthropic.com --model MODEL_ID --ask-key",
		"models add plan --provider chatgpt --model MODEL_ID")
}

func (c *cli) offeredModels() *cobra.Command {
	return c.withJSON(command("offered [NAME]", "List the models that a model's provider or plan offers",
		c.withService(func(s invocation) error {
			m, err := findModel(s, join(s.args))
			if err != nil {
				return err
			}
			offered, err := s.ListModels(s.ctx, app.ModelForm{Model: m})
			if err != nil {
				return err
			}
			return list(c, offered, "It lists no models.", "MODEL,NAME", func(l model.Listed) []string { return []string{l.ID, l.Name} })
		})))
}

// findModel returns the model of that name, or with no name the default.
func findModel(s invocation, name string) (store.Model, error) {
	o, err := s.Overview()
	if err != nil {
		return store.Model{}, err
	}
	for _, m := range o.Models {
		if m.Name == name || name == "" {
			return m, nil
		}
	}
	if name == "" {
		return store.Model{}, problem.New(`Add one with "assent models add".`, "There is no model yet.")
	}
	return store.Model{}, noSuch("model", name, "models list")
}
