package cli

import (
	"slices"

	"github.com/spf13/cobra"

	"assent/app"
	"assent/mcphost/model"
	"assent/mcphost/model/chatgpt"
	"assent/policy/problem"
	"assent/store"
)

const accountHelp = "the ChatGPT account's `LABEL`, where there are several"

func (c *cli) chatGPTAccounts() *cobra.Command {
	return c.withJSON(command("accounts", "List the ChatGPT accounts", c.withService(func(s invocation) error {
		accounts, err := s.ChatGPTAccounts()
		if err != nil {
			return err
		}
		return list(c, accounts, `No ChatGPT account yet. "assent models sign-in" adds one.`, "ACCOUNT,STATE", func(a chatgpt.Account) []string {
			return []string{a.Label, textIf(!a.SignedIn, "signed out") + textIf(a.SignedIn, "signed in") +
				textIf(a.SignedIn && !a.Plan, ", plan not allowed")}
		})
	})))
}

// findAccount returns the account with a label, or without one the only account. It is zero where there is none yet.
func findAccount(s invocation, label string) (chatgpt.Account, error) {
	accounts, err := s.ChatGPTAccounts()
	switch i := slices.IndexFunc(accounts, func(a chatgpt.Account) bool { return a.Label == label }); {
	case err != nil, label == "" && len(accounts) == 0:
		return chatgpt.Account{}, err
	case label == "" && len(accounts) == 1:
		return accounts[0], nil
	case label == "":
		return chatgpt.Account{}, problem.New(`Name one from "assent models accounts" with --account.`, "There are several ChatGPT accounts.")
	case i >= 0:
		return accounts[i], nil
	}
	return chatgpt.Account{}, noSuch("ChatGPT account", label, "models accounts")
}

// planModel returns the settings that reach an account's plan.
func planModel(s invocation, account chatgpt.Account) store.Model {
	presets := s.Presets()
	p := presets[slices.IndexFunc(presets, func(p model.Preset) bool { return p.ID == model.ChatGPT })]
	return store.Model{API: p.API, URL: p.URL, Provider: p.ID, Account: account.ID}
}

func (c *cli) signInToChatGPT() *cobra.Command {
	var label string
	var another bool
	cmd := command("sign-in", "Continue with ChatGPT, to use your plan", c.withService(func(s invocation) (err error) {
		var account chatgpt.Account
		if !another {
			if account, err = findAccount(s, label); err != nil {
				return err
			}
		}
		done, err := s.SignInToChatGPT(s.ctx, account.ID)
		if err != nil {
			return err
		}
		if account = done.Account; !account.Plan {
			return problem.New(`Run this again and allow that, or add a model with an API key by "assent models add".`,
				"You are signed in as %s, but Assent was not allowed to use your ChatGPT plan.", account.Label)
		}
		if c.out.line("Signed in to ChatGPT as %s.", account.Label); done.First {
			c.out.line("You're using your ChatGPT plan: requests to its models count toward it. Manage usage: %s", chatgpt.UsageURL)
		}
		return c.addPlanModel(s, account)
	}))
	cmd.Flags().StringVar(&label, "account", "", accountHelp)
	cmd.Flags().BoolVar(&another, "new", false, "add a different account or workspace")
	cmd.MarkFlagsMutuallyExclusive("account", "new")
	return withHelp(cmd, "If the account has no model yet, the first that its plan offers is added.", "models sign-in")
}

// addPlanModel gives an account its first model.
func (c *cli) addPlanModel(s invocation, account chatgpt.Account) error {
	o, err := s.Overview()
	if err != nil || slices.ContainsFunc(o.Models, func(m store.Model) bool { return m.Account == account.ID }) {
		return err
	}
	form := app.ModelForm{Model: planModel(s, account)}
	offered, err := s.ListModels(s.ctx, form)
	if err != nil {
		return err
	} else if len(offered) == 0 {
		return problem.New("Check your plan at "+chatgpt.UsageURL+".", "The plan of %s offers no model.", account.Label)
	}
	form.Name, form.ID, form.Context = model.ChatGPT, offered[0].ID, offered[0].Context
	if slices.ContainsFunc(o.Models, func(m store.Model) bool { return m.Name == form.Name }) {
		form.Name += " " + account.Label
	}
	if err := c.confirm(s.AddModel(form), "Added the model %s, which is %s.", form.Name, form.ID); err != nil || len(o.Models) == 0 {
		return err
	}
	c.out.line("To use it: %s", c.suggest("models", "default", form.Name))
	return nil
}

func (c *cli) signOutOfChatGPT() *cobra.Command {
	var label string
	cmd := command("sign-out", "Sign out of ChatGPT", c.withService(func(s invocation) error {
		account, err := findAccount(s, label)
		if err != nil || !account.SignedIn {
			return c.confirm(err, "You were not signed in to ChatGPT.")
		}
		said, err := s.SignOutOfChatGPT(s.ctx, account.ID)
		return c.confirm(err, "%s", said)
	}))
	cmd.Flags().StringVar(&label, "account", "", accountHelp)
	return cmd
}
