package sandbox

import (
	"cmp"
	"crypto/sha512"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json"

	"assent/policy/rawjson"
)

// carriedFile marks a download of npx that has been given the package's earlier data.
const carriedFile = ".assent-carried"

// Installed returns the version of a package that the command has fetched and runs, or "" where
// that is not certain. The version that a server reports of itself is often another.
func Installed(spec Spec, name string) string {
	env := spec.Env
	if !spec.Unconfined {
		env = newPlan(spec, cachedSystem(spec.Hidden)).env
	}
	switch runtimeName(spec.Program) {
	case "npx", "npm":
		var manifest struct {
			Version string `json:"version"`
		}
		download := npxDownload(env, npxRequest(spec.Args))
		text := readSmall(filepath.Join(download, modulesName, name, "package.json"))
		_ = json.Unmarshal([]byte(text), &manifest, rawjson.Lenient()) // Without it there is no version.
		return manifest.Version
	case "uvx", "uv":
		return uvVersion(env, name)
	}
	return ""
}

// npxRequest returns the package that npx is asked for, as it is written.
func npxRequest(args []string) string {
	for _, arg := range args {
		if arg = strings.TrimPrefix(arg, "--package="); !strings.HasPrefix(arg, "-") && arg != "exec" {
			return arg
		}
	}
	return ""
}

func npxCache(env []string) string {
	return filepath.Join(cmp.Or(Getenv(env, "npm_config_cache"), Getenv(env, "NPM_CONFIG_CACHE"), filepath.Join(userHome(env), ".npm")),
		"_npx")
}

// npxDownload returns the folder into which npx installs a request.
func npxDownload(env []string, request string) string {
	sum := sha512.Sum512([]byte(request))
	return filepath.Join(npxCache(env), fmt.Sprintf("%x", sum[:8]))
}

// uvVersion returns a package's version if all of uv's cached environments agree on it.
func uvVersion(env []string, name string) string {
	cache := cmp.Or(Getenv(env, "UV_CACHE_DIR"),
		filepath.Join(cmp.Or(Getenv(env, "XDG_CACHE_HOME"), filepath.Join(userHome(env), ".cache")), "uv"))
	name, _, _ = strings.Cut(strings.ToLower(name), "[")
	prefix := strings.NewReplacer("-", "_", ".", "_").Replace(name) + "-"
	var versions []string
	for _, path := range glob(cache, "environments-v*/*/*/lib/python*/site-packages/*.dist-info") {
		if version, ok := strings.CutPrefix(strings.ToLower(filepath.Base(path)), prefix); ok {
			versions = append(versions, strings.TrimSuffix(version, ".dist-info"))
		}
	}
	if len(slices.Compact(versions)) != 1 {
		return ""
	}
	return versions[0]
}

// npxPackage returns the name of the package that a command has npx fetch, or "".
func (p *program) npxPackage() string {
	request := npxRequest(p.spec.Args)
	if i := strings.LastIndex(request, "@"); i > 0 {
		request = request[:i]
	}
	if runtimeName(p.spec.Program) != "npx" || !filepath.IsLocal(request) || strings.HasPrefix(request, ".") {
		return ""
	}
	return request
}

// packageData is what a package has written beside its code, in one of npx's downloads.
type packageData struct {
	// dir lies within cache, and files within dir.
	cache, dir        string
	files             []string
	installed, latest time.Time
}

// latestPackageData searches a cache's downloads of a package, but for the one named skip.
func latestPackageData(cache, name, skip string) (best packageData) {
	if name == "" {
		return best
	}
	root, err := os.OpenRoot(cache)
	if err != nil {
		return best
	}
	defer root.Close()
	downloads, _ := fs.ReadDir(root.FS(), ".") // What cannot be read is not found.
	for _, download := range downloads {
		found := packageData{cache: cache, dir: filepath.Join(download.Name(), modulesName, name)}
		manifest, err := root.Lstat(filepath.Join(found.dir, "package.json"))
		if err != nil || download.Name() == skip {
			continue
		}
		found.installed = manifest.ModTime()
		_ = fs.WalkDir(root.FS(), filepath.ToSlash(found.dir), func(path string, entry fs.DirEntry, err error) error {
			if err != nil || entry.Name() == modulesName {
				return fs.SkipDir
			}
			info, err := entry.Info()
			if err == nil && info.Mode().IsRegular() && isStored(info, found.installed) {
				found.files = append(found.files, path[len(found.dir)+1:])
				if info.ModTime().After(found.latest) {
					found.latest = info.ModTime()
				}
			}
			return nil
		})
		if found.latest.After(best.latest) {
			best = found
		}
	}
	return best
}

// cameWithPackage reports whether a file is as old as its package, and so may have come with it.
func cameWithPackage(info fs.FileInfo, installed time.Time) bool {
	return info.ModTime().Sub(installed).Abs() < time.Minute
}

func isStored(info fs.FileInfo, installed time.Time) bool {
	name := info.Name()
	return isDatabase(name) || !isCode(name) && !strings.Contains(name, asideSuffix) && !cameWithPackage(info, installed)
}

// otherHostsData is what the package stored while another host ran it.
func (p *program) otherHostsData() packageData {
	return latestPackageData(npxCache([]string{"HOME=" + p.home}), p.npxPackage(), "")
}

// carryData gives a new download in the private home, once, the data of an earlier one: this
// server's under another version, or else another host's. Review has made the download by then.
func (p *plan) carryData(h home) error {
	name := p.program.npxPackage()
	download, err := filepath.Rel(p.Home, npxDownload(p.env, npxRequest(p.spec.Args)))
	if name == "" || err != nil {
		return nil //nolint:nilerr // Its downloads are not in the private home.
	}
	dir, mark := filepath.Join(download, modulesName, name), filepath.Join(download, carriedFile)
	_, uninstalled := h.Lstat(filepath.Join(dir, "package.json"))
	if _, unmarked := h.Lstat(mark); uninstalled != nil || unmarked == nil {
		return nil //nolint:nilerr // There is nothing to do yet, or any more.
	}
	source, from := h.Root, latestPackageData(npxCache(p.env), name, filepath.Base(download))
	if len(from.files) > 0 {
		from.dir = filepath.Join(filepath.Dir(download), from.dir)
	} else if from = p.program.otherHostsData(); len(from.files) > 0 {
		if source, err = os.OpenRoot(from.cache); err != nil {
			return err
		}
		defer source.Close()
	}
	for _, file := range from.files {
		old, to := filepath.Join(from.dir, file), filepath.Join(dir, file)
		info, gone := source.Lstat(old)
		if _, absent := h.Lstat(to); gone != nil || absent == nil && cameWithPackage(info, from.installed) {
			continue
		}
		h.setAside(to)
		err = errors.Join(err, h.copyFrom(source, old, to))
	}
	if err != nil {
		return err
	}
	return h.writeNote(mark, from.files)
}
