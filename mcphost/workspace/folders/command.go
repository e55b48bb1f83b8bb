package folders

import (
	"context"
	"errors"
	"net/url"
	"os"
	"path/filepath"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"assent/mcphost/workspace"
	"assent/mcphost/workspace/command"
	"assent/mcphost/workspace/stage"
	"assent/policy/problem"
)

// Scratch is the folder in which a conversation's commands have their home. It goes with the conversation, by [command.RemoveAll].
func Scratch(data, conversation string) string {
	return filepath.Join(data, "scratch", "of-"+url.QueryEscape(conversation))
}

func runCommand(ctx context.Context, call Call, raw []byte) (*mcp.CallToolResult, error) {
	args, err := decode[struct {
		Command string `json:"command"`
	}](raw)
	if err != nil {
		return nil, err
	}
	request := command.Request{
		Command: args.Command, Mode: call.Mode, Workspace: call.Workspace, Scratch: Scratch(call.Space.Data(), call.Conversation),
		Unreadable: call.Space.Blocks(), Unchangeable: call.Unchangeable, Live: call.Output,
	}
	if call.Skills != nil {
		if request.Skills, err = call.Skills(); err != nil {
			return nil, err
		}
	}
	if call.Conversation == "" {
		request.Scratch = Scratch(call.Space.Data(), call.ID)
		defer func() { _ = command.RemoveAll(request.Scratch) }()
	}
	if err := markFirstCommand(request.Scratch); err != nil {
		return nil, err
	}
	if call.Mode != command.Staged {
		for _, root := range call.Space.Roots() {
			request.Folders = append(request.Folders, command.Folder{Path: root.Path, ReadOnly: root.ReadOnly})
		}
		return commandResult(call.Commands.Run(ctx, request))
	}
	if call.Conversation == "" {
		return nil, problem.New("Run it in a conversation.", "A staged command needs a conversation in which its changes can wait.")
	}
	var result command.Result
	notes, err := call.set().Run(ctx, call.onStage(), func(layers []stage.Layer) (err error) {
		for _, layer := range layers {
			request.Folders = append(request.Folders, command.Folder(layer))
		}
		result, err = call.Commands.Run(ctx, request)
		return err
	})
	result.Notes = append(result.Notes, notes...)
	answer, err := commandResult(result, err)
	if len(notes) > 0 && err == nil {
		answer.Meta = mcp.Meta{MetaNotices: notes, MetaCause: answer.Meta[MetaCause]}
	}
	return answer, err
}

// firstCommand names a file in a scratch folder whose date is that of the conversation's first command.
const firstCommand = "first-command"

func markFirstCommand(scratch string) error {
	path := filepath.Join(scratch, firstCommand)
	if _, err := os.Lstat(path); err == nil {
		return nil
	}
	if err := errors.Join(os.MkdirAll(scratch, 0o700), os.WriteFile(path, nil, 0o600)); err != nil {
		return problem.New("Check that the disk has room.", "The command was not run, because its scratch space cannot be written (%w).", err)
	}
	return nil
}

// checkUnchangedSinceCommand refuses to replace a real file that the model can know only from a command's output, if
// it may have changed since. What a command printed is not known, so all that counts is the date.
func (c Call) checkUnchangedSinceCommand(space workspace.Space, place workspace.Place) error {
	first, noCommand := os.Lstat(filepath.Join(Scratch(c.Space.Data(), c.Conversation), firstCommand))
	onDisk, notReal := c.Space.Lstat(place)
	staged, absent := space.Lstat(place)
	if noCommand == nil && notReal == nil && absent == nil && c.lastRead(place.Path) == "" &&
		staged.ModTime().Equal(onDisk.ModTime()) && onDisk.ModTime().After(first.ModTime()) {
		return problem.New("Read it with read_file first.", "%q has changed during this conversation, so it was left as it is.", place.Path)
	}
	return nil
}

func installPackages(ctx context.Context, call Call, raw []byte) (*mcp.CallToolResult, error) {
	packages, err := Packages(raw)
	if err != nil {
		return nil, err
	}
	return commandResult(call.Commands.Install(ctx, call.Workspace, packages, call.Output))
}

// Packages reads the arguments of install_packages, and refuses all but names and versions.
func Packages(arguments []byte) (command.Packages, error) {
	packages, err := decode[command.Packages](arguments)
	if err != nil {
		return packages, err
	}
	return packages, packages.Check()
}

// commandResult keeps the output of a command that was stopped, which tells how far it got.
func commandResult(result command.Result, err error) (*mcp.CallToolResult, error) {
	switch {
	case err == nil:
		return say(result.Text()), nil
	case result.Output == "" || errors.Is(err, context.Canceled):
		return nil, err
	}
	return failure(err, strings.TrimSpace(result.Text())), nil
}
