package chat

import (
	"context"
	"fmt"

	"assent/mcphost/chat/toolbox"
	"assent/mcphost/model"

	"github.com/go-json-experiment/json"
)

// hostTool answers a call that touches nothing outside the turn, in so many bytes. Results is the entry that will hold the answer.
func (t *turn) hostTool(ctx context.Context, call model.Call, room int, results *entry) model.Result {
	switch call.Name {
	case toolbox.FindTool:
		var arguments struct {
			Query string `json:"query"`
		}
		if json.Unmarshal([]byte(call.Arguments), &arguments) != nil || arguments.Query == "" {
			return misfit(call)
		}
		return model.Result{Text: t.tools.Find(arguments.Query)}
	case toolbox.WaitTool:
		return t.wait(ctx, call)
	case toolbox.ChecklistTool:
		return results.setChecklist(call)
	}
	page, _ := t.readMore(call, room)
	return page
}

func misfit(call model.Call) model.Result {
	return model.Result{
		Text: fmt.Sprintf("The arguments do not fit the schema of %s. Correct them and call it again.", call.Name), IsError: true,
	}
}

// pageRequest is the arguments of read_more.
type pageRequest struct {
	Call   string `json:"call"`
	Offset int    `json:"offset"`
}

func (t *turn) readMore(call model.Call, room int) (_ model.Result, asked pageRequest) {
	if json.Unmarshal([]byte(call.Arguments), &asked) != nil || asked.Call == "" || asked.Offset < 0 {
		return misfit(call), asked
	}
	page, err := t.memory.Page(asked.Call, asked.Offset, room)
	if err != nil {
		return model.Result{Text: "Error: " + err.Error() + ".", IsError: true}, asked
	}
	return model.Result{Text: page}, asked
}
