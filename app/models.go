package app

import (
	"cmp"
	"context"
	"errors"
	"net/url"
	"os"
	"slices"
	"strings"
	"time"

	"assent/mcphost/model"
	"assent/mcphost/model/chatgpt"
	"assent/policy/problem"
	"assent/store"
)

// ModelsAPI manages the profile's models, which it names by their names.
type ModelsAPI interface {
	Presets() []model.Preset
	AddModel(form ModelForm) error
	// UpdateModel keeps the stored key where the form has none and the address has the same scheme, host and port.
	UpdateModel(form ModelForm) error
	RemoveModel(name string) error
	SetDefaultModel(name string) error
	TestModel(ctx context.Context, form ModelForm) error
	// ListModels lists the models that the form's address offers.
	ListModels(ctx context.Context, form ModelForm) ([]model.Listed, error)
	// FindLocalModels looks for a model server on this computer.
	FindLocalModels(ctx context.Context) []model.Local
	// PullModel has Ollama download the form's model, and reports its progress as events.
	PullModel(ctx context.Context, form ModelForm) error
	// StopPull stops the download. Ollama keeps what has arrived.
	StopPull()
	ChatGPTAccounts() ([]chatgpt.Account, error)
	// SignInToChatGPT signs in to an account in the browser, or with the empty id to a new one.
	SignInToChatGPT(ctx context.Context, account string) (chatgpt.SignedIn, error)
	// StopChatGPTSignIn stops waiting for the browser.
	StopChatGPTSignIn()
	// SignOutOfChatGPT returns a sentence that says how far that went.
	SignOutOfChatGPT(ctx context.Context, account string) (string, error)
}

type modelService struct{ scope }

// ModelForm is a model with its key, which is never sent back.
type ModelForm struct {
	store.Model
	Key string `json:"key,omitempty"`
}

// Presets implements [ModelsAPI].
func (s modelService) Presets() []model.Preset {
	presets := model.Presets()
	presets[slices.IndexFunc(presets, func(p model.Preset) bool { return p.ID == model.ChatGPT })].URL = s.chatgpt().API
	return presets
}

func (s *Service) storedModel(name string) (store.Model, error) {
	models, err := s.store.Models()
	if err != nil {
		return store.Model{}, err
	}
	switch i := slices.IndexFunc(models, func(m store.Model) bool { return name == "" || m.Name == name }); {
	case i >= 0:
		return models[i], nil
	case name == "":
		return store.Model{}, problem.New(`Add one in Settings, or with "assent models add".`, "No model has been added yet.")
	}
	return store.Model{}, problem.New("Check the name in the list of models.", "There is no model named %q.", name)
}

// modelNamed returns a model, the default one for an empty name, with its key.
func (s *Service) modelNamed(name string) (store.Model, string, error) {
	m, err := s.storedModel(name)
	if err != nil {
		return m, "", err
	}
	return s.resolveModelForm(ModelForm{Model: m})
}

// resolveModelForm returns a form's model with its headers' variables filled in, and its key.
func (s *Service) resolveModelForm(form ModelForm) (store.Model, string, error) {
	key, err := s.key(form)
	form.Headers = form.FillHeaders(func(name string) string {
		if os.Getenv(name) == "" {
			err = problem.New("Set it to the value of the model's header, and try again.", "The variable %s is not set.", name)
		}
		return os.Getenv(name)
	})
	return form.Model, key, err
}

// sameOrigin reports whether two addresses have the same scheme, host and port.
func sameOrigin(a, b string) bool {
	first, err := url.Parse(strings.TrimSpace(a))
	if err != nil {
		return false
	}
	second, err := url.Parse(strings.TrimSpace(b))
	return err == nil && first.Scheme == second.Scheme && strings.EqualFold(first.Host, second.Host)
}

// key returns the key for a form. A stored key goes only to the origin that it was stored for.
func (s *Service) key(form ModelForm) (string, error) {
	if key := strings.TrimSpace(form.Key); key != "" {
		return key, nil
	}
	if form.KeyEnv != "" {
		if key := os.Getenv(form.KeyEnv); key != "" {
			return key, nil
		}
		return "", problem.New("Set it to the model's key, and try again.", "The variable %s is not set.", form.KeyEnv)
	}
	if stored, err := s.storedModel(form.Name); err != nil || stored.Name != form.Name || !sameOrigin(stored.URL, form.URL) {
		return "", nil
	}
	key, err := s.store.Secret(store.ProfileScope, store.ModelSecret(form.Name))
	if errors.Is(err, store.ErrNotFound) {
		return "", nil
	}
	return key, err
}

func (form ModelForm) check() error {
	if err := checkName("model", form.Name); err != nil {
		return err
	}
	if _, inClear := form.HeaderSecrets(); inClear {
		return problem.New("Put the secret in a variable, and write ${NAME} in its place.",
			"One of the extra headers looks like a credential, and headers are stored in clear.")
	}
	_, err := model.New(form.Model, strings.TrimSpace(form.Key))
	return err
}

func (s modelService) saveKey(form ModelForm) error {
	if key := strings.TrimSpace(form.Key); key != "" {
		return s.store.SetSecret(store.ProfileScope, store.ModelSecret(form.Name), key)
	}
	return nil
}

// AddModel implements [ModelsAPI].
func (s modelService) AddModel(form ModelForm) error {
	if err := cmp.Or(form.check(), s.checkAccount(form)); err != nil {
		return err
	}
	if err := s.store.AddModel(form.Model, s.settingRecord("You added the model %s, at %s.", form.Name, s.mask(form.URL))); err != nil {
		return err
	}
	return s.applyConfig(s.saveKey(form))
}

// UpdateModel implements [ModelsAPI].
func (s modelService) UpdateModel(form ModelForm) error {
	if err := cmp.Or(form.check(), s.checkAccount(form)); err != nil {
		return err
	}
	before, err := s.storedModel(form.Name)
	if err == nil && !sameOrigin(before.URL, form.URL) {
		err = s.store.DeleteSecret(store.ProfileScope, store.ModelSecret(form.Name))
	}
	if err == nil {
		err = s.store.UpdateModel(form.Model, s.settingRecord("You changed the model %s, at %s.", form.Name, s.mask(form.URL)))
	}
	if err == nil {
		err = s.saveKey(form)
	}
	return s.applyConfig(err)
}

// RemoveModel implements [ModelsAPI].
func (s modelService) RemoveModel(name string) error {
	return s.applyConfig(s.store.RemoveModel(name, s.settingRecord("You removed the model %s.", name)))
}

// SetDefaultModel implements [ModelsAPI].
func (s modelService) SetDefaultModel(name string) error {
	return s.applyConfig(s.store.SetDefaultModel(name, s.settingRecord("You made %s the default model.", name)))
}

// TestModel implements [ModelsAPI].
func (s modelService) TestModel(ctx context.Context, form ModelForm) error {
	m, key, err := s.resolveModelForm(form)
	if err != nil {
		return err
	}
	return model.Test(ctx, m, key, s.signIns())
}

// ListModels implements [ModelsAPI].
func (s modelService) ListModels(ctx context.Context, form ModelForm) ([]model.Listed, error) {
	m, key, err := s.resolveModelForm(form)
	if err != nil {
		return nil, err
	}
	return model.List(ctx, m, key, s.signIns())
}

// ListedContext returns the context size that the provider's list states for the form's model, or zero.
func (s modelService) ListedContext(ctx context.Context, form ModelForm) int {
	m, key, err := s.resolveModelForm(form)
	if err != nil || form.check() != nil {
		return 0
	}
	return model.ListedContext(ctx, m, key, s.signIns())
}

// FindLocalModels implements [ModelsAPI].
func (s modelService) FindLocalModels(ctx context.Context) []model.Local {
	return model.FindLocal(ctx, model.Presets())
}

// PullModel implements [ModelsAPI].
func (s modelService) PullModel(ctx context.Context, form ModelForm) error {
	m, key, err := s.resolveModelForm(form)
	if err != nil {
		return err
	}
	ctx, done, err := s.begin(ctx, taskName{kind: downloadWork})
	if err != nil {
		return err
	}
	defer done()
	var told time.Time
	return model.Pull(ctx, m, key, func(d model.Download) {
		if time.Since(told) > 200*time.Millisecond {
			told = time.Now()
			s.emit(Event{Type: EventDownload, Download: &d})
		}
	})
}

// StopPull implements [ModelsAPI].
func (s modelService) StopPull() { s.stop(taskName{kind: downloadWork}) }
