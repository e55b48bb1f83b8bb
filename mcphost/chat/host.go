package chat

import (
	"fmt"

	"assent/mcphost/chat/toolbox"
	"assent/mcphost/model"
	"assent/mcphost/result"

	"github.com/go-json-experiment/json"
)

// hostTool answers a call that never leaves the process, in so many bytes.
func (t *turn) hostTool(call model.Call, room int) model.Result {
	var arguments struct {
		Query  string `json:"query"`
		Call   string `json:"call"`
		Offset int    `json:"offset"`
	}
	switch err := json.Unmarshal([]byte(call.Arguments), &arguments); {
	case err == nil && call.Name == toolbox.FindTool && arguments.Query != "":
		return model.Result{Text: t.tools.Find(arguments.Query)}
	case err == nil && call.Name == result.PageTool && arguments.Call != "" && arguments.Offset >= 0:
		page, err := t.memory.Page(arguments.Call, arguments.Offset, room)
		if err != nil {
			return model.Result{Text: "Error: " + err.Error() + ".", IsError: true}
		}
		return model.Result{Text: page}
	}
	return model.Result{Text: fmt.Sprintf("The arguments do not fit the schema of %s. Correct them and call it again.", call.Name), IsError: true}
}
