package policy

import "strings"

// The tables hold runs of path components, parted by "|". A run matches anywhere in a path,
// so a folder covers all that is inside it. One component may start or end with "*".
const (
	credentialPaths = ".ssh|.gnupg|.aws|.azure|.kube|.docker/config.json|.config/gcloud|.config/gh|.config/op|.config/rclone|" +
		".password-store|keychains|keyrings|.env|.env.*|*.env|.envrc|.dev.vars|.netrc|_netrc|.npmrc|.pypirc|.pgpass|.my.cnf|" +
		".git-credentials|.htpasswd|.s3cfg|.boto|.vault-token|.terraformrc|.m2/settings.xml|.gradle/gradle.properties|" +
		"id_rsa*|id_dsa*|id_ecdsa*|id_ed25519*|*.pem|*.key|*.p12|*.pfx|*.p8|*.ppk|*.jks|*.keystore|*.kdbx|*.ovpn|*.tfstate|*.tfvars|" +
		"credentials|credentials.json|credentials.toml|credentials.csv|.credentials.json|auth.json|token.json|client_secret*|" +
		"service-account.json|service_account.json|serviceaccountkey.json|kubeconfig|.secrets|secrets.json|secrets.yaml|secrets.yml|secrets.toml|" +
		"passwords.txt|passwords.csv|passwords.xlsx|wallet.dat|login data|logins.json|key4.db|cookies.sqlite|default/cookies|network/cookies|" +
		".bash_history|.zsh_history|.psql_history|.mysql_history|etc/shadow|" + hostConfigs

	// Other hosts' configurations both hold keys and name commands.
	hostConfigs = "mcp.json|.mcp.json|mcp_config.json|*mcp_settings.json|claude_desktop_config.json|.claude.json|.codex/config.toml|" +
		".gemini/settings.json|goose/config.yaml|goose/config/config.yaml|opencode.json|opencode.jsonc|zed/settings.json|.zed/settings.json"

	runsLaterPaths = ".profile|.bashrc|.bashrc.d|.bash_profile|.bash_login|.bash_logout|.bash_aliases|.zshrc|.zshenv|.zprofile|.zlogin|.zlogout|" +
		".cshrc|.tcshrc|.kshrc|.login|.xprofile|.xinitrc|.xsession|.xsessionrc|.pam_environment|.config/fish|.oh-my-zsh|*profile.ps1|.envrc|" +
		".git|.gitconfig|.config/git|.githooks|.husky|.pre-commit-config.yaml|lefthook.yml|.hg/hgrc|.github/workflows|.gitlab-ci.yml|" +
		"autostart|launchagents|launchdaemons|programs/startup|systemd/user|systemd/system|environment.d|*.desktop|.local/bin|" +
		"crontab|crontabs|etc/cron*|etc/profile*|etc/init.d|.ssh|.vimrc|.config/nvim|.emacs|.emacs.d|.tmux.conf|" +
		".vscode/tasks.json|.vscode/settings.json|.vscode/launch.json|user/settings.json|*.code-workspace|.devcontainer|" +
		".claude/settings*|.claude/hooks|.cursor/hooks.json|.npmrc|.yarnrc*|.cargo/config*|sitecustomize.py|usercustomize.py|site-packages|" + hostConfigs

	// harmlessEndings mark the copies that are made to be shared.
	harmlessEndings = "*.example|*.sample|*.template|*.dist|*.pub"
)

// HoldsCredentials reports whether path is, or lies in, a place that usually holds passwords or keys.
func HoldsCredentials(path string) bool {
	parts := components(path)
	return matchesAny(parts, credentialPaths, false) && !matchesAny(parts[len(parts)-1:], harmlessEndings, false)
}

// RunsLater reports whether path is, or lies in, a place from which other programs take
// commands unasked: shell profiles, git hooks, autostart entries, other hosts' MCP configurations.
// The folder of such a file counts too, since one can be moved into place with the file in it.
func RunsLater(path string) bool { return matchesAny(components(path), runsLaterPaths, true) }

// components drops what some file system ignores in a name: case, and on Windows a stream
// name and trailing dots and spaces.
func components(path string) []string {
	parts := strings.FieldsFunc(strings.ToLower(strings.ToUpper(path)), func(r rune) bool { return r == '/' || r == '\\' })
	for i, part := range parts {
		part, _, _ = strings.Cut(part, ":")
		parts[i] = strings.TrimRight(part, ". ")
	}
	return parts
}

// matchesAny looks for a run of the table in a path. With orFolder, the path may end before the run does.
func matchesAny(parts []string, table string, orFolder bool) bool {
	for run := range strings.SplitSeq(table, "|") {
		for i := range parts {
			if startsWithRun(parts[i:], run, orFolder) {
				return true
			}
		}
	}
	return false
}

func startsWithRun(parts []string, run string, orFolder bool) bool {
	for _, part := range parts {
		want, rest, more := strings.Cut(run, "/")
		switch last := len(want) - 1; {
		case want[0] == '*' && strings.HasSuffix(part, want[1:]):
		case want[last] == '*' && strings.HasPrefix(part, want[:last]):
		case part != want:
			return false
		}
		if !more {
			return true
		}
		run = rest
	}
	return orFolder
}
