package command

import (
	"context"
	"fmt"
	"io/fs"
	"path/filepath"
	"time"

	"assent/mcphost/sandbox"
	"assent/mcphost/workspace/internal/disk"
	"assent/policy/problem"
)

// checkEvery is how often a running command is measured. An ordinary user has no control group that would do it for us.
const checkEvery = 250 * time.Millisecond

// bounds are the limits on one command.
type bounds struct {
	time                  time.Duration
	processes             int
	memory, disk, reserve int64
}

// supervise returns when the process has ended, with the reason if it had to be stopped.
func (b bounds) supervise(ctx context.Context, process *sandbox.Process, meter *diskMeter) error {
	ctx, cancel := context.WithTimeoutCause(ctx, b.time,
		limitProblem("Split the work up, and start nothing that runs for ever.", "ran for more than %g minutes", b.time.Minutes()))
	defer cancel()
	ticker := time.NewTicker(checkEvery)
	defer ticker.Stop()
	for {
		select {
		case <-process.Done():
			return nil
		case <-ctx.Done():
			// Asking first lets a program such as git take its lock files away.
			process.Stop()
			return context.Cause(ctx)
		case <-ticker.C:
			if err := b.check(process.Usage(b.memory), meter); err != nil {
				process.Kill()
				return err
			}
		}
	}
}

func (b bounds) check(usage sandbox.Usage, meter *diskMeter) error {
	switch {
	case usage.Processes > b.processes:
		return limitProblem("Run fewer at a time.", "had more than %d processes at once", b.processes)
	case usage.Memory > b.memory:
		return limitProblem("Work on less data at a time.", "used more than %s of memory", size(b.memory))
	case meter.exceeds(b.disk):
		return b.diskProblem()
	case meter.fills(b.reserve):
		return limitProblem("Delete what it wrote, or free some space.",
			"was filling the disk, which has less than %s left", size(b.reserve))
	}
	return nil
}

func (b bounds) diskProblem() error {
	return limitProblem("Delete what it wrote, and write less.", "wrote more than %s to the disk", size(b.disk))
}

func limitProblem(remedy, format string, args ...any) error {
	return problem.New(remedy, "The command was stopped, because %w: it %s.", ErrLimit, fmt.Sprintf(format, args...))
}

func size(bytes int64) string {
	if bytes >= 1<<30 {
		return fmt.Sprintf("%d GiB", bytes>>30)
	}
	return fmt.Sprintf("%d MiB", bytes>>20)
}

// diskMeter measures what a command adds to some folders. Adding up their files is
// slow, so it does that only once their disks have lost enough free space, to anyone.
type diskMeter struct {
	dirs  []string
	since time.Time
	// first and last hold the free space of each folder's disk.
	first, last []int64
	// atMost is the last sum of the files, and all the free space that was lost after it.
	atMost int64
}

func newDiskMeter(dirs []string) *diskMeter {
	// Files' times come from a coarser clock than ours.
	m := &diskMeter{dirs: dirs, since: time.Now().Add(-20 * time.Millisecond)}
	for _, dir := range dirs {
		free := freeSpace(dir)
		m.first, m.last = append(m.first, free), append(m.last, free)
	}
	return m
}

func (m *diskMeter) exceeds(limit int64) bool {
	for i, dir := range m.dirs {
		free := freeSpace(dir)
		m.atMost, m.last[i] = m.atMost+max(m.last[i]-free, 0), free
	}
	if m.atMost > limit {
		m.atMost = m.written()
	}
	return m.atMost > limit
}

// fills reports whether a disk had less than reserve left at the last measurement, and has lost a real part of
// that. A command that only reads or deletes still runs on a full disk.
func (m *diskMeter) fills(reserve int64) bool {
	const noticeable = 16 << 20
	for i, free := range m.last {
		if free < reserve && m.first[i]-free > noticeable {
			return true
		}
	}
	return false
}

func (m *diskMeter) written() (bytes int64) {
	const block = 4096
	for _, dir := range m.dirs {
		_ = filepath.WalkDir(dir, func(_ string, entry fs.DirEntry, err error) error {
			if err != nil {
				return nil //nolint:nilerr // The reserve still holds for what cannot be counted.
			}
			if info, err := entry.Info(); err == nil && disk.StampOf(info).Changed >= m.since.UnixNano() {
				bytes += max(info.Size(), block)
			}
			return nil
		})
	}
	return bytes
}
