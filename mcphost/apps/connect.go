package apps

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/aymanbagabas/go-udiff"

	"assent/policy/problem"
)

// Launch is how another app starts Assent.
type Launch struct {
	Command string
	Args    []string
	Env     map[string]string
	// Variables are those of the app's environment that Assent's servers need.
	Variables []string
}

// Link is what disconnecting needs to know of connecting. Its JSON is the form in which it is stored. It holds no secret.
type Link struct {
	// Moved names the app's own servers that were taken out of its configuration.
	Moved []string `json:"moved,omitempty"`
	// File and AllowFile are where the app kept its servers, and the list of what it runs without asking.
	File      string `json:"file,omitempty"`
	AllowFile string `json:"allowFile,omitempty"`
	// Files has, by path, the files that were changed.
	Files map[string]Changed `json:"files,omitempty"`
}

// Changed is a file that connecting changed.
type Changed struct {
	// Backup is the path of its earlier content, or empty where there was no file.
	Backup string `json:"backup,omitempty"`
	// Written is the digest of what Assent left in it.
	Written string `json:"written"`
}

// State is how an app stands on this computer.
type State struct {
	Found bool
	// File holds its servers, and Servers names those other than Assent.
	File    string
	Servers []string
	// Launch is nil unless it is connected.
	Launch *Launch
}

// State reads an app's configuration. With an error, it still says whether the app was found, and where.
func (a App) State(link Link) (State, error) {
	p, err := a.placeOf(link)
	if err != nil {
		return State{}, err
	}
	state := State{Found: p.found(), File: p.file}
	data, err := read(p.file)
	if err != nil {
		return state, err
	}
	d := parse(p.file, data)
	servers, _ := d.get(p.table).(map[string]any)
	state.Servers = slices.DeleteFunc(slices.Sorted(maps.Keys(servers)), func(name string) bool { return name == ServerName })
	state.Launch = p.launchIn(d)
	return state, unusable(p.file, d.err)
}

// launchIn returns Assent's entry. Another server of the same name is not that.
func (p place) launchIn(d *document) *Launch {
	var launch Launch
	launch.Command, _ = d.get(p.table, ServerName, "command").(string)
	args, _ := d.get(p.table, ServerName, "args").([]any)
	for _, arg := range args {
		launch.Args = append(launch.Args, fmt.Sprint(arg))
	}
	if !slices.Contains(launch.Args, "serve") {
		return nil
	}
	return &launch
}

func unusable(path string, err error) error {
	if err == nil {
		return nil
	}
	return problem.New("Correct it, or connect the app by hand. Nothing was changed.", "Assent cannot edit %s: %w.", path, err)
}

// Plan is a change to an app's files that has not been made.
type Plan struct {
	Edits []Edit
	// Notes are sentences for the user.
	Notes []string
	// Secrets are the keys of the moved servers, which no backup holds in the clear. The caller adds those of the ones that it moves now.
	Secrets []string
	moved   []string
	// file and allowFile are for the new link. Disconnecting leaves them empty.
	file, allowFile string
	sealer          Sealer
	// earlier is the link that this plan undoes.
	earlier Link
}

// Edit is the change to one file.
type Edit struct {
	Path string
	// plain is the file without Assent's changes.
	now, plain, after content
}

// Diff is a unified diff, which is empty if the file stays as it is. It may hold secrets.
func (e Edit) Diff() string {
	lines := func(c content) string { return strings.ReplaceAll(string(c), "\r\n", "\n") }
	return udiff.Unified(e.Path, e.Path, lines(e.now), lines(e.after))
}

// Disconnect plans to take Assent out of an app's configuration, and to put back what connecting took out.
// A file that nobody has changed since becomes its backup again. In any other, the later changes stay.
func (a App) Disconnect(link Link, sealer Sealer) (Plan, error) {
	p, err := a.placeOf(link)
	if err != nil {
		return Plan{}, err
	}
	plan := Plan{earlier: link, sealer: sealer}
	err = plan.undo(p.file, func(d, backup *document) {
		if p.launchIn(d) != nil {
			d.remove(p.table, ServerName)
		}
		for _, name := range link.Moved {
			if d.has(p.table, name) || !backup.has(p.table, name) {
				plan.Notes = append(plan.Notes, fmt.Sprintf("%q is not put back: %s has such a server again, or the backup has gone.", name, a.Name))
			}
			d.restore(backup, p.table, name)
		}
	})
	if allow := p.allow; err == nil && allow != nil {
		err = plan.undo(allow.file, func(d, backup *document) {
			// Where connecting did not change this file, the item is the user's own.
			if _, changed := link.Files[allow.file]; changed && allow.in(d) && !allow.in(backup) {
				d.set(setListed(d.text, allow.path, allow.item, false))
			}
		})
	}
	return plan, err
}

func (l *allowList) in(d *document) bool {
	items, _ := d.get(l.path...).([]any)
	return slices.ContainsFunc(items, func(item any) bool { text, _ := item.(string); return text == l.item })
}

// undo adds the edit that takes Assent's changes out of one file.
func (plan *Plan) undo(path string, revert func(d, backup *document)) error {
	now, err := read(path)
	if err != nil {
		return err
	}
	changed, known := plan.earlier.Files[path]
	var backup content
	if changed.Backup != "" {
		var secrets []string
		if backup, secrets, err = readBackup(changed.Backup, plan.sealer); err != nil {
			return err
		}
		plan.Secrets = append(plan.Secrets, secrets...)
	}
	plain := backup
	if !known || changed.Written != now.digest() || (changed.Backup != "" && backup == nil) {
		d := parse(path, now)
		before := d.text
		if revert(d, parse(path, backup)); d.err != nil {
			return unusable(path, d.err)
		}
		if plain = now; d.text != before {
			plain = d.bytes()
		}
	}
	plan.Edits = append(plan.Edits, Edit{path, now, plain, plain})
	return nil
}

// Connect plans to add Assent to an app's configuration, to keep the app from asking about Assent's tools alone, and to take
// out some of its own servers. Connecting again starts from what disconnecting would leave, so that one backup has it all.
func (a App) Connect(launch Launch, move []string, link Link, sealer Sealer) (Plan, error) {
	plan, err := a.Disconnect(link, sealer)
	if err != nil {
		return plan, err
	}
	p, err := a.placeOf(link)
	if err != nil {
		return plan, err
	}
	servers := &plan.Edits[0]
	d := parse(p.file, servers.plain)
	if d.has(p.table, ServerName) && p.launchIn(d) == nil {
		return plan, problem.New("Rename it there first.", "%s has another server named %q.", a.Name, ServerName)
	}
	current := parse(p.file, servers.now)
	for _, name := range slices.Concat(link.Moved, move) {
		// One that the user has added again since it was moved stays.
		if d.has(p.table, name) && (slices.Contains(move, name) || !current.has(p.table, name)) {
			if d.remove(p.table, name); d.has(p.table, name) {
				return plan, unusable(p.file, errors.New("its servers are written as one value"))
			}
			plan.moved = append(plan.moved, name)
		}
	}
	own := p.options
	own.Command, own.Args, own.Env = launch.Command, launch.Args, launch.Env
	own.Forward = slices.Concat(own.Forward, launch.Variables)
	if d.put(p.table, ServerName, own); d.err != nil {
		return plan, unusable(p.file, d.err)
	}
	if servers.after, plan.Notes = d.bytes(), nil; p.byHand != "" {
		plan.Notes = []string{p.byHand}
	}
	if plan.file = p.file; p.usualFile != "" {
		plan.Notes = append(plan.Notes, fmt.Sprintf("%s is connected through %s. To use %s, disconnect it first.", a.Name, p.file, p.usualFile))
	}
	if allow := p.allow; allow != nil {
		plan.allowFile = allow.file
		if d = parse(allow.file, plan.Edits[1].plain); d.err == nil && !allow.in(d) {
			d.set(setListed(d.text, allow.path, allow.item, true))
			plan.Edits[1].after = d.bytes()
		}
		return plan, unusable(allow.file, d.err)
	}
	return plan, nil
}

// Apply makes all of the changes or none. It first writes the backups, and has keep store the new link, so that
// whatever a crash leaves can be disconnected. The link is empty after disconnecting.
func (plan Plan) Apply(keep func(Link) error) (link Link, err error) {
	link = Link{Moved: plan.moved, File: plan.file, AllowFile: plan.allowFile, Files: map[string]Changed{}}
	defer func() {
		if err != nil {
			link.removeBackups()
		}
	}()
	for _, e := range plan.Edits {
		if e.after.same(e.plain) {
			continue
		}
		changed := Changed{Written: e.after.digest()}
		if e.plain != nil {
			backup, err := e.seal(plan.sealer, plan.Secrets)
			if err != nil {
				return link, err
			}
			changed.Backup = backupPath(e.Path)
			if err := write(changed.Backup, backup); err != nil {
				return link, err
			}
		}
		link.Files[e.Path] = changed
	}
	// Disconnecting forgets the link last, since a crash before the files are written must leave it.
	connecting := len(link.Files) > 0
	if connecting {
		if err := keep(link); err != nil {
			return link, err
		}
	}
	if err := writeAll(plan.Edits); err != nil {
		return link, errors.Join(err, keep(plan.earlier))
	}
	if !connecting {
		if err := keep(link); err != nil {
			return link, err
		}
	}
	plan.dropSpentBackups()
	return link, nil
}

// writeAll puts back the files that it has written if one fails, or has been changed by somebody else since it was read.
func writeAll(edits []Edit) error {
	if len(edits) == 0 {
		return nil
	}
	e := edits[0]
	if e.after.same(e.now) {
		return writeAll(edits[1:])
	}
	if now, err := read(e.Path); err != nil {
		return err
	} else if !now.same(e.now) {
		return problem.New("Try again.", "%s changed just now, so nothing was written.", e.Path)
	}
	if err := write(e.Path, e.after); err != nil {
		return err
	}
	if err := writeAll(edits[1:]); err != nil {
		return errors.Join(err, write(e.Path, e.now))
	}
	return nil
}

func backupPath(path string) string {
	stem := path + ".before-assent-" + time.Now().Format("20060102")
	for n, free := 2, stem; ; n++ {
		if _, err := os.Lstat(free); err != nil {
			return free
		}
		free = fmt.Sprint(stem, "-", n)
	}
}

// dropSpentBackups removes the earlier backups that hold nothing which is not now in the file, or in its new backup.
func (plan Plan) dropSpentBackups() {
	for _, e := range plan.Edits {
		if path := plan.earlier.Files[e.Path].Backup; path != "" {
			if backup, _, err := readBackup(path, plan.sealer); err == nil && backup.same(e.plain) {
				_ = os.Remove(path) // One that stays does no harm.
			}
		}
	}
}

func (l Link) removeBackups() {
	for _, changed := range l.Files {
		if changed.Backup != "" {
			_ = os.Remove(changed.Backup) // One that stays does no harm.
		}
	}
}
