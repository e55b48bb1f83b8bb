package app

import (
	"context"

	"assent/mcphost/model"
	"assent/mcphost/model/chatgpt"
	"assent/policy/problem"
)

// ChatGPTAccounts implements [ModelsAPI].
func (s modelService) ChatGPTAccounts() ([]chatgpt.Account, error) { return s.chatgpt().List() }

func (s *Service) chatgpt() *chatgpt.Accounts { return chatgpt.Open(s.store) }

// SignInToChatGPT implements [ModelsAPI].
func (s modelService) SignInToChatGPT(ctx context.Context, account string) (chatgpt.SignedIn, error) {
	s.StopChatGPTSignIn()
	ctx, done, err := s.begin(ctx, taskName{signInWork, model.ChatGPT})
	if err != nil {
		return chatgpt.SignedIn{}, err
	}
	defer done()
	signedIn, err := s.chatgpt().SignIn(ctx, account, s.openURL)
	if err != nil && ctx.Err() != nil {
		return signedIn, problem.New("", "The sign-in was stopped.")
	} else if err == nil {
		_, err = s.store.Append(s.settingRecord("You signed in to ChatGPT."), nil)
	}
	return signedIn, s.applyConfig(err)
}

// StopChatGPTSignIn implements [ModelsAPI].
func (s modelService) StopChatGPTSignIn() { s.stop(taskName{signInWork, model.ChatGPT}) }

// SignOutOfChatGPT implements [ModelsAPI].
func (s modelService) SignOutOfChatGPT(ctx context.Context, account string) (string, error) {
	revoked, err := s.chatgpt().SignOut(ctx, account)
	said := "You signed out of ChatGPT."
	if !revoked {
		said = "You signed out of ChatGPT on this computer, but OpenAI did not confirm it. To be sure, disconnect Assent in ChatGPT's settings."
	}
	if err == nil {
		_, err = s.store.Append(s.settingRecord("%s", said), nil)
	}
	return said, s.applyConfig(err)
}

// checkAccount refuses a ChatGPT model that could never be used.
func (s *Service) checkAccount(form ModelForm) error {
	if form.Provider != model.ChatGPT {
		return nil
	}
	if api := s.chatgpt().API; form.URL != api || form.Key+form.KeyEnv != "" {
		return problem.New("Leave out the address and the key.", "A ChatGPT plan is used only at %s, and with no key.", api)
	}
	accounts, err := s.chatgpt().List()
	for _, account := range accounts {
		if account.ID == form.Account {
			return nil
		}
	}
	if err != nil {
		return err
	}
	return problem.New(`Choose Continue with ChatGPT first, or run "assent models sign-in".`, "The model has no ChatGPT account.")
}

func (s *Service) signIns() model.Option { return model.WithSignIns(s.chatgpt()) }
