// Package desktop is the window: it serves the page, carries its calls to the
// service and the service's events back, and does what needs the operating system.
//
// Only the files tagged "desktop" use Wails, so the rest is tested without a display.
package desktop

import (
	"context"
	"fmt"
	"log/slog"
	"reflect"
	"runtime/debug"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	jsonv1 "github.com/go-json-experiment/json/v1"

	"assent/app"
	"assent/policy/problem"
)

const reportFault = "This is a fault in Assent. If it happens again, restart Assent."

// Bridge is the one object that the page can reach.
type Bridge struct {
	ctx    context.Context
	native Native
	events *outbox
	// service waits until the profile is open. An empty workspace is the one that the window last showed.
	service func(workspace string) (app.API, error)
}

// Reply holds a call's result or its problem. A method with no result has neither.
type Reply struct {
	Result  jsontext.Value   `json:"result,omitempty"`
	Problem *problem.Problem `json:"problem,omitempty"`
}

// Call runs a method of [app.API] or [Native], and no other method of the values behind them.
// The page names the workspace that it shows, so a request never lands in one that was opened after it was made.
func (b *Bridge) Call(workspace, method string, args []jsontext.Value) (reply Reply) {
	// Wails would log the arguments, keys included, and leave the page waiting.
	// The panic's value can quote them too, so only its type is kept.
	defer func() {
		if cause := recover(); cause != nil {
			slog.Error("a call from the page panicked", "method", method, "type", fmt.Sprintf("%T", cause), "stack", string(debug.Stack()))
			reply = Reply{Problem: problem.New(reportFault, "Something went wrong inside Assent, in %s.", method)}
		}
	}()
	result, err := b.call(workspace, method, args)
	b.events.flush()
	return Reply{Result: result, Problem: problem.Of(err)}
}

func (b *Bridge) call(workspace, name string, args []jsontext.Value) (jsontext.Value, error) {
	method, err := b.find(workspace, name)
	if err != nil {
		return nil, err
	}
	in, err := decode(b.ctx, method.Type(), args)
	if err != nil {
		return nil, problem.New(reportFault, "The window's request for %s was malformed: %w.", name, err)
	}
	out := method.Call(in)
	if last := len(out) - 1; last >= 0 && out[last].Type() == reflect.TypeFor[error]() {
		if err, failed := out[last].Interface().(error); failed {
			return nil, err
		}
		out = out[:last]
	}
	if len(out) == 0 {
		return nil, nil
	}
	return encode(out[0].Interface())
}

// find looks a method up through the interfaces, which hide the rest.
func (b *Bridge) find(workspace, name string) (reflect.Value, error) {
	if method := reflect.ValueOf(&b.native).Elem().MethodByName(name); method.IsValid() {
		return method, nil
	}
	if _, ok := reflect.TypeFor[app.API]().MethodByName(name); !ok {
		return reflect.Value{}, problem.New(reportFault, "The window asked for %.80q, which does not exist.", name)
	}
	service, err := b.service(workspace)
	if err != nil {
		return reflect.Value{}, err
	}
	return reflect.ValueOf(&service).Elem().MethodByName(name), nil
}

func decode(ctx context.Context, signature reflect.Type, args []jsontext.Value) ([]reflect.Value, error) {
	var in []reflect.Value
	if signature.NumIn() > 0 && signature.In(0) == reflect.TypeFor[context.Context]() {
		in = append(in, reflect.ValueOf(ctx))
	}
	if want := signature.NumIn() - len(in); len(args) != want {
		return nil, fmt.Errorf("it takes %d arguments, not %d", want, len(args))
	}
	for i, arg := range args {
		value := reflect.New(signature.In(len(in)))
		if err := json.Unmarshal(arg, value.Interface(), jsonv1.DefaultOptionsV1()); err != nil {
			return nil, fmt.Errorf("argument %d: %w", i+1, err)
		}
		in = append(in, value.Elem())
	}
	return in, nil
}

// encode follows the rules of encoding/json, as Wails does, except that a nil slice or map is an empty one, as the page's types say.
func encode(value any) (jsontext.Value, error) {
	return json.Marshal(value, jsonv1.DefaultOptionsV1(), json.FormatNilSliceAsNull(false), json.FormatNilMapAsNull(false))
}
