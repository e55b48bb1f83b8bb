package server

import (
	"context"
	"crypto/sha256"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"

	"assent/mcphost/sandbox"
	"assent/mcphost/sites"
	"assent/policy/problem"
)

// Download returns the step that fetches the server's package, or nil where the server can do that itself:
// it has the network, and nothing keeps it from the registry or it has no folders to hide from an installer.
func (c Config) Download(spec sandbox.Spec) *sandbox.Download {
	download := sandbox.DownloadOf(spec)
	if download == nil {
		return nil
	}
	if plan := sandbox.PlanFolders(spec); plan.Network && !(plan.HeldToSites && c.Entry.Reach.HasFolders()) {
		return nil
	}
	return download
}

// downloadMark names the file that says which package has been fetched. It lies outside the home, which the server can change.
func (c Config) downloadMark() string { return filepath.Join(filepath.Dir(c.Home), "downloaded") }

// packageDownload is the download within one attempt to connect.
type packageDownload struct {
	tried bool
	// failure does not stop the start, since an earlier download may serve. It explains a start that fails.
	failure error
}

// fetch downloads the server's package, at review or if that has not been done, and returns the spec that runs it.
func (f *packageDownload) fetch(ctx context.Context, c *Conn, spec sandbox.Spec) sandbox.Spec {
	config := c.config
	download := config.Download(spec)
	if download == nil {
		return spec
	}
	wanted := fmt.Sprintf("%x", sha256.Sum256(fmt.Appendf(nil, "%q %q", download.Spec.Program, download.Spec.Args)))
	had, unmarked := os.ReadFile(config.downloadMark())
	_, homeless := os.Stat(config.Home)
	// For a server without the network, nothing is fetched unless the user has just agreed to it.
	if due := config.InReview || !spec.NoNetwork && (string(had) != wanted || homeless != nil); !due || f.tried {
		return download.Offline(spec)
	}
	f.tried = true

	// The gaps of having the network are those of a step that the user agreed to with the start.
	download.Spec.Accepted = append([]string{sandbox.GapSites, sandbox.GapDisplay}, spec.Accepted...)
	// What the server has left in its home could act in this step, so once it has run, only its own sites are added to the registries.
	fresh := config.NeverReviewed && unmarked != nil
	download.Spec.Sites = &sites.Policy{
		Registries: true, Log: c.log.note,
		Rules: func() (rules sites.Rules) {
			if spec.Sites != nil {
				rules = spec.Sites.Rules()
			}
			rules.Open, rules.Given = rules.Open || fresh, slices.Concat(rules.Given, sites.Named(download.Spec.Args, nil))
			return rules
		},
		OnContact: func(contact sites.Contact, allowed bool) {
			if !allowed {
				c.log.note("Its download was kept from " + contact.String() + ", which is not one of its sites.")
			}
		},
	}
	var stderrTail tail
	if err := download.Run(ctx, func(output io.Reader) { c.log.copy(output, &stderrTail) }); err != nil {
		f.failure = problem.New("Check its command and your connection. "+seeLog,
			"The package of %s could not be downloaded (%w).%s", config.Name, c.mask(err), stderrTail.quote())
	} else {
		_ = os.WriteFile(config.downloadMark(), []byte(wanted), 0o600) // A lost mark costs one more download.
	}
	return download.Offline(spec)
}

// explain returns the error of a start that failed, and has the next one download again: the runtime may be another by now.
func (f *packageDownload) explain(c *Conn, err error) error {
	if c.config.Home != "" && c.life.Err() == nil {
		_ = os.Truncate(c.config.downloadMark(), 0) // Most servers have no mark.
	}
	if f.failure != nil {
		return f.failure
	}
	return err
}
