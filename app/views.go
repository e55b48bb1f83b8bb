package app

import (
	"context"
	"crypto/rand"

	"github.com/go-json-experiment/json"

	"assent/mcphost/catalog"
	"assent/mcphost/gate"
	"assent/mcphost/memory"
	"assent/mcphost/result"
	"assent/policy/limits"
	"assent/policy/problem"
)

// ViewsAPI shows a call's result in its tool's view, and takes what the view asks for through the gate.
// Without mayAsk, a request that needs a dialog is refused.
type ViewsAPI interface {
	// OpenView checks a call's view against its pin. The window then serves its HTML once, under the view's id.
	OpenView(ctx context.Context, call string) (OpenedView, error)
	// CheckView says why an open view must be closed, if the user has changed something that it rests on.
	CheckView(id string) error
	// CloseView stops what the view has under way, and withdraws its questions.
	CloseView(id string)
	// ViewCallTool calls a tool of the view's own server. The arguments are JSON text.
	ViewCallTool(ctx context.Context, id string, tool string, arguments string, mayAsk bool) (ViewReply, error)
	ViewReadResource(ctx context.Context, id string, uri string, mayAsk bool) (ViewReply, error)
	ViewOpenLink(ctx context.Context, id string, url string, mayAsk bool) (ViewReply, error)
	// ViewMessage asks whether a message may go to the model. If the card says that it succeeded, attach it by the card's id.
	ViewMessage(ctx context.Context, id string, text string, mayAsk bool) (ViewReply, error)
}

type viewService struct{ scope }

// OpenedView is what the page needs in order to run a view.
type OpenedView struct {
	ID string `json:"id"`
	// Arguments and Result are the call's, as masked JSON text.
	Arguments string `json:"arguments"`
	Result    string `json:"result"`
	// Sites are those that it can reach. Inward were given too, but their names lead to this computer or its network.
	// Denied are the others that it asks for.
	Sites  []string `json:"sites"`
	Inward []string `json:"inward"`
	Denied []string `json:"denied"`
}

// ViewReply is what became of a view's request.
type ViewReply struct {
	Card result.Card `json:"card"`
	// Answer is the server's, as masked JSON text. It is empty where there is none.
	Answer string `json:"answer,omitempty"`
}

// openView is a view that the page shows. The service's lock guards content and requests.
type openView struct {
	*gate.View
	content  *gate.ViewContent
	requests int
}

var errViewClosed = problem.New("Show it again.", "This view has been closed.")

// OpenView implements [ViewsAPI].
func (s viewService) OpenView(ctx context.Context, call string) (OpenedView, error) {
	ctx, done, err := s.begin(ctx, taskName{kind: otherWork})
	if err != nil {
		return OpenedView{}, err
	}
	defer done()
	view, content, err := s.gate.OpenView(ctx, s.workspace, call)
	if err != nil {
		return OpenedView{}, err
	}
	id := rand.Text()
	s.mu.Lock()
	defer s.mu.Unlock()
	s.views[id] = &openView{View: view, content: &content}
	return OpenedView{
		ID: id, Arguments: content.Arguments, Result: content.Result, Sites: view.Sites, Inward: view.Inward, Denied: view.Denied,
	}, nil
}

// TakeViewPage returns an open view's HTML and its content policy, once. So a view cannot load itself, or another, anew.
func (s *Service) TakeViewPage(id string) (html []byte, contentPolicy string, ok bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	v := s.views[id]
	if v == nil || v.content == nil {
		return nil, "", false
	}
	content := v.content
	v.content = nil
	return content.HTML, content.ContentPolicy, true
}

// CheckView implements [ViewsAPI].
func (s viewService) CheckView(id string) error {
	s.mu.Lock()
	v := s.views[id]
	s.mu.Unlock()
	if v == nil {
		return errViewClosed
	}
	return v.Check()
}

// CloseView implements [ViewsAPI].
func (s viewService) CloseView(id string) {
	s.mu.Lock()
	delete(s.views, id)
	s.mu.Unlock()
	s.stop(taskName{viewWork, id})
}

// ViewCallTool implements [ViewsAPI].
func (s viewService) ViewCallTool(ctx context.Context, id, tool, arguments string, mayAsk bool) (ViewReply, error) {
	return s.viewRequest(ctx, id, func(ctx context.Context, v *gate.View, seen *memory.Memory) (result.Card, []byte, error) {
		return v.Request(ctx, seen, catalog.Key{Kind: catalog.KindTool, Name: tool}, []byte(arguments), mayAsk)
	})
}

// ViewReadResource implements [ViewsAPI].
func (s viewService) ViewReadResource(ctx context.Context, id, uri string, mayAsk bool) (ViewReply, error) {
	arguments, err := json.Marshal(map[string]string{"uri": uri})
	if err != nil {
		return ViewReply{}, err
	}
	return s.viewRequest(ctx, id, func(ctx context.Context, v *gate.View, seen *memory.Memory) (result.Card, []byte, error) {
		return v.Request(ctx, seen, catalog.Key{Kind: catalog.KindResources, Name: catalog.ResourcesName}, arguments, mayAsk)
	})
}

// ViewOpenLink implements [ViewsAPI].
func (s viewService) ViewOpenLink(ctx context.Context, id, url string, mayAsk bool) (ViewReply, error) {
	return s.viewRequest(ctx, id, func(ctx context.Context, v *gate.View, seen *memory.Memory) (result.Card, []byte, error) {
		card, err := v.OpenLink(ctx, seen, url, mayAsk, s.openURL)
		return card, nil, err
	})
}

// ViewMessage implements [ViewsAPI].
func (s viewService) ViewMessage(ctx context.Context, id, text string, mayAsk bool) (ViewReply, error) {
	return s.viewRequest(ctx, id, func(ctx context.Context, v *gate.View, seen *memory.Memory) (result.Card, []byte, error) {
		card, err := v.Message(ctx, seen, text, mayAsk)
		return card, nil, err
	})
}

// viewRequest runs one request of an open view, as work that closing the view stops.
func (s viewService) viewRequest(
	ctx context.Context, id string, run func(context.Context, *gate.View, *memory.Memory) (result.Card, []byte, error),
) (ViewReply, error) {
	// The work is registered first, so that a view which closes at this very moment either stops it or is not found.
	ctx, done, err := s.begin(ctx, taskName{viewWork, id})
	if err != nil {
		return ViewReply{}, err
	}
	defer done()
	v, err := s.countViewRequest(id)
	if err != nil {
		return ViewReply{}, err
	}
	defer func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		v.requests--
	}()
	card, answer, err := run(ctx, v.View, s.chat.Memory(v.Call.Conversation))
	return ViewReply{card, string(answer)}, err
}

func (s viewService) countViewRequest(id string) (*openView, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	v := s.views[id]
	if v == nil {
		return nil, errViewClosed
	} else if v.requests == limits.ViewRequests {
		return nil, problem.New("Wait for one to end.", "A view can have at most %d requests under way.", limits.ViewRequests)
	}
	v.requests++
	return v, nil
}
