package sandbox

import (
	"errors"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"

	"golang.org/x/sys/unix"

	"assent/policy"
)

// mountScript takes the mount program, pairs of options and mount points, "--", and then the command to become.
// Bubblewrap's own option for overlays is missing before version 0.11, and cannot make one volatile.
const mountScript = `mount=$1; shift
while [ "$1" != -- ]; do "$mount" -n -i -t overlay -o "$1" overlay "$2" || exit; shift 2; done
shift; exec "$@"`

func isWhiteout(info fs.FileInfo) bool {
	stat, ok := info.Sys().(*syscall.Stat_t)
	return ok && info.Mode()&fs.ModeCharDevice != 0 && stat.Rdev == 0
}

func isOpaque(dir string) bool {
	var value [1]byte
	n, err := unix.Lgetxattr(dir, "user.overlay.opaque", value[:])
	return err == nil && n == 1 && value[0] == 'y'
}

// source returns the path from which bubblewrap takes what it shows at path.
func (p *plan) source(path string) string {
	i := p.spec.overlayAt(path)
	if i < 0 || policy.Within(path, p.hidden) {
		return path
	}
	return filepath.Join(p.job().MountPoints, strconv.Itoa(i), strings.TrimPrefix(path, p.job().Overlays[i].Path))
}

// mountFirst makes cmd, which is bubblewrap, start in namespaces of its own in which the job's overlays are mounted.
func (j *Job) mountFirst(cmd *exec.Cmd) error {
	mount, err := exec.LookPath("mount")
	if err != nil {
		return err
	}
	args := []string{"assent-stage", "-c", mountScript, "sh", mount}
	for i, o := range j.Overlays {
		point := strconv.Itoa(i)
		err = errors.Join(err, os.Mkdir(filepath.Join(j.MountPoints, point), 0o700))
		// The options name links, because a comma, colon or quote in a path would be read as part of their syntax.
		var names []string
		for n, dir := range append([]string{o.Work}, o.Layers()...) {
			names = append(names, point+"."+strconv.Itoa(n))
			err = errors.Join(err, os.Symlink(dir, filepath.Join(j.MountPoints, names[n])))
		}
		// Unless it is volatile, unmounting waits until all that any program has written to that disk is stored.
		args = append(args, "userxattr,volatile,workdir="+names[0]+",upperdir="+names[1]+",lowerdir="+strings.Join(names[2:], ":"), point)
	}
	// Only root may mount, so the user is root in the outer namespace, and is mapped back in bubblewrap's.
	self := []string{"--unshare-user", "--uid", strconv.Itoa(os.Geteuid()), "--gid", strconv.Itoa(os.Getegid())}
	cmd.Args = slices.Concat(args, []string{"--", cmd.Path}, self, cmd.Args[1:])
	cmd.Path, cmd.Dir = "/bin/sh", j.MountPoints
	cmd.SysProcAttr.Cloneflags = syscall.CLONE_NEWUSER | syscall.CLONE_NEWNS
	cmd.SysProcAttr.UidMappings = []syscall.SysProcIDMap{{HostID: os.Geteuid(), Size: 1}}
	cmd.SysProcAttr.GidMappings = []syscall.SysProcIDMap{{HostID: os.Getegid(), Size: 1}}
	return err
}
