package command

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"

	"assent/mcphost/sandbox"
	"assent/policy"
	"assent/store"
)

// Mode is how safely a command runs.
type Mode int

const (
	// Unconfined promises nothing, although a command still gets what sandbox there is. It is administrative.
	Unconfined Mode = iota
	// Confined keeps a command to its folders and off the network, but it changes the real files.
	Confined
	// Staged also keeps its changes in layers, so that nothing real changes.
	Staged
)

// Ability is the best that this computer can do for some roots.
type Ability struct {
	Mode Mode
	// Why tells the user why it cannot do better. It is empty for Staged.
	Why string
}

// Ability tries each writable root once, and remembers the outcome until a disk is mounted or removed.
func (r *Runner) Ability(roots []store.Root) Ability {
	switch sandbox.PlanFolders(sandbox.Spec{Hidden: r.data, NoNetwork: true}).Layer {
	case sandbox.None:
		return Ability{Unconfined, "This computer cannot confine a command. It can read and change all that you can, and use the network."}
	case sandbox.Landlock:
		return Ability{Unconfined, "Without bubblewrap, a command changes your files at once, and can read the passwords in your folders."}
	case sandbox.Seatbelt:
		return Ability{Unconfined, "On macOS a command changes your files at once, and its sandbox has never been tested."}
	}
	for _, root := range roots {
		// A root that has gone is left out of the command, so it decides nothing.
		if _, err := os.Stat(root.Path); root.ReadOnly || err != nil {
			continue
		}
		if why := r.trials.outcome(root.Path, r.whyNotStaged); why != "" {
			return Ability{Confined, fmt.Sprintf("A command's changes to %s cannot be held back for review, because %s.", root.Path, why)}
		}
	}
	return Ability{Mode: Staged}
}

// trials remembers, for each root, why it cannot be staged, or "".
type trials struct {
	mu     sync.Mutex
	mounts string
	why    map[string]string
}

func (t *trials) outcome(root string, try func(root string) string) string {
	t.mu.Lock()
	defer t.mu.Unlock()
	if now := mountTable(); t.why == nil || now != t.mounts {
		t.mounts, t.why = now, map[string]string{}
	}
	why, tried := t.why[root]
	if !tried {
		why = try(root)
		t.why[root] = why
	}
	return why
}

func (t *trials) forget() {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.why = nil
}

// mountTable changes whenever a disk is mounted or removed. It is empty except on Linux.
func mountTable() string {
	table, _ := os.ReadFile("/proc/self/mountinfo")
	return string(table)
}

func (r *Runner) whyNotStaged(root string) string {
	if policy.Within(r.data, root) {
		return "that folder holds Assent's own data"
	}
	if r.tryStaging(root) == nil {
		return ""
	}
	// The table writes a space in a path as an escape.
	if strings.Contains(mountTable(), " "+strings.ReplaceAll(root, " ", `\040`)+"/") {
		return "another disk is mounted inside that folder"
	}
	return "this computer does not let Assent make an overlay mount there"
}

// tryStaging replaces a folder of a layer of its own, which takes all that staging needs of the system and the disks.
func (r *Runner) tryStaging(root string) error {
	const folder = ".assent-trial"
	dir, err := os.MkdirTemp(r.data, "trial-")
	if err != nil {
		return err
	}
	defer func() { _ = RemoveAll(dir) }() // It holds only empty folders.
	space, err := openScratch(context.Background(), dir)
	if err != nil {
		return err
	}
	defer space.close()
	overlay := sandbox.Overlay{Path: root, Lower: []string{space.path("lower")}, Upper: space.path("upper"), Work: space.path("work")}
	if err := errors.Join(os.MkdirAll(filepath.Join(overlay.Lower[0], folder), 0o700), os.Mkdir(overlay.Upper, 0o700)); err != nil {
		return err
	}
	spec := space.spec(r.data)
	spec.NoNetwork, spec.Dir, spec.Folders, spec.Job.Overlays = true, root, []store.Root{{Path: root}}, []sandbox.Overlay{overlay}
	spec.Env = []string{"PATH=" + os.Getenv("PATH") + ":/usr/bin:/bin"}
	run := task{spec: spec, reach: sandbox.PlanFolders(spec), command: []string{"/bin/sh", "-c", `rmdir "$0" && exec mkdir "$0"`, folder}}
	result, err := r.execute(context.Background(), run)
	if err == nil && result.Status != 0 {
		return errors.New(result.Text())
	}
	return err
}
