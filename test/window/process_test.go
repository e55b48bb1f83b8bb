package window

import (
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
)

// family returns the /proc folders of a process and all that descend from it.
func family(pid int) []string {
	folders := []string{fmt.Sprintf("/proc/%d", pid)}
	for _, list := range readAll(folders, "task/*/children") {
		for _, child := range strings.Fields(list) {
			folders = append(folders, family(number(child))...)
		}
	}
	return folders
}

// readAll reads the files that match a pattern in each folder. A thread that ends meanwhile is left out.
func readAll(folders []string, pattern string) (texts []string) {
	for _, path := range globAll(folders, pattern) {
		if text, err := os.ReadFile(path); err == nil {
			texts = append(texts, string(text))
		}
	}
	return texts
}

func globAll(folders []string, pattern string) (paths []string) {
	for _, folder := range folders {
		found, _ := filepath.Glob(filepath.Join(folder, pattern))
		paths = append(paths, found...)
	}
	return paths
}

// number is the first word of a text, which the kernel wrote as a number.
func number(text string) int {
	n, _ := strconv.Atoi(strings.Fields(text)[0])
	return n
}

// ports lists the TCP and UDP sockets that the processes hold, as rows of the kernel's tables.
func ports(folders []string) (rows []string) {
	held := map[string]bool{}
	for _, path := range globAll(folders, "fd/*") {
		link, _ := os.Readlink(path)
		held[link] = true
	}
	for _, table := range readAll(folders[:1], "net/[tu][cd]p*") {
		for row := range strings.Lines(table) {
			if fields := strings.Fields(row); len(fields) > 9 && held["socket:["+fields[9]+"]"] {
				rows = append(rows, row)
			}
		}
	}
	return rows
}
