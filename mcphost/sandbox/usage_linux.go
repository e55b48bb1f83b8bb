package sandbox

import (
	"bytes"
	"os"
	"slices"
	"strconv"
	"strings"
)

// Usage measures the process and its descendants. Memory that processes share, or that only
// caches a file, is counted in full unless that makes more than roughUpTo: telling it apart is slow.
func (p *Process) Usage(roughUpTo int64) (usage Usage) {
	members := p.tree.members()
	usage.Processes = len(members)
	for _, member := range members {
		usage.Memory += member.resident
	}
	if usage.Memory > roughUpTo {
		usage.Memory = 0
		for _, member := range members {
			usage.Memory += member.ownMemory()
		}
	}
	return usage
}

// member is one process, with its ids as /proc spells them.
type member struct {
	id, parent, group string
	resident          int64
}

// members returns the processes of the tree's group, but for the watchdog, with their descendants.
func (t *tree) members() (members []member) {
	entries, _ := os.ReadDir("/proc") // What cannot be seen cannot be counted.
	group, children := strconv.Itoa(t.group()), map[string][]member{}
	for _, entry := range entries {
		switch m, ok := readMember(entry.Name()); {
		case !ok || m.id == group:
		case m.group == group:
			members = append(members, m)
		default:
			children[m.parent] = append(children[m.parent], m)
		}
	}
	for i := 0; i < len(members); i++ {
		members = append(members, children[members[i].id]...)
	}
	return members
}

func readMember(id string) (member, bool) {
	const parent, group, resident = 1, 2, 21
	if id[0] < '0' || id[0] > '9' {
		return member{}, false
	}
	stat, _ := os.ReadFile("/proc/" + id + "/stat") // It may have ended.
	// The fields follow the program's name, which may hold anything.
	fields := strings.Fields(string(stat[bytes.LastIndexByte(stat, ')')+1:]))
	if len(fields) <= resident {
		return member{}, false
	}
	pages, err := strconv.ParseInt(fields[resident], 10, 64)
	return member{id, fields[parent], fields[group], pages * int64(os.Getpagesize())}, err == nil
}

// ownMemory is the process's share of the memory that no file backs.
func (m member) ownMemory() (own int64) {
	rollup, err := os.ReadFile("/proc/" + m.id + "/smaps_rollup")
	if os.IsPermission(err) {
		return m.resident
	}
	for line := range strings.Lines(string(rollup)) {
		if fields := strings.Fields(line); len(fields) == 3 && slices.Contains([]string{"Pss_Anon:", "Pss_Shmem:", "SwapPss:"}, fields[0]) {
			kibibytes, _ := strconv.ParseInt(fields[1], 10, 64) // The kernel writes a number there.
			own += kibibytes << 10
		}
	}
	return own
}
