package policy

import (
	"path"
	"slices"
	"strings"
	"sync"
)

// The tables hold runs of path components, parted by "|". A run matches anywhere in a path,
// so a folder covers all that is inside it. A component may hold "*", but not at both ends.
const (
	credentialPaths = ".ssh|.gnupg|.aws|.azure|.kube|.docker/config.json|.config/gcloud|.config/gh|.config/op|.config/rclone|" +
		".password-store|keychains|keyrings|.env|.env.*|*.env|.envrc|.dev.vars|.netrc|_netrc|.npmrc|.pypirc|.pgpass|.my.cnf|" +
		".git-credentials|.htpasswd|.s3cfg|.boto|.vault-token|.terraformrc|.m2/settings.xml|.gradle/gradle.properties|id_rsa*|" +
		"id_dsa*|id_ecdsa*|id_ed25519*|*.pem|*.key|*.p12|*.pfx|*.p8|*.ppk|*.jks|*.keystore|*.kdbx|*.ovpn|*.tfstate|*.tfvars|" +
		"credentials|credentials.json|credentials.toml|credentials.csv|.credentials.json|auth.json|token.json|client_secret*|" +
		"service-account.json|service_account.json|serviceaccountkey.json|kubeconfig|.secrets|secrets.json|secrets.yaml|secrets.yml|" +
		"secrets.toml|wallet.dat|login data|logins.json|key4.db|cookies.sqlite|default/cookies|network/cookies|.bash_history|" +
		".zsh_history|.psql_history|.mysql_history|etc/shadow|wp-config*.php|wp-config|sites/default/settings.php|localsettings.php|" +
		"local.settings.json|.streamlit/secrets*|*_accesskeys.csv|accesskeys.csv|rootkey.csv|*_credentials.csv|*credentials.json|" +
		"credentials.yml|credentials.yaml|credentials.xml|credentials.txt|credentials.tfrc.json|*-firebase-adminsdk-*.json|" +
		"*.publishsettings|*.tfvars.json|*.secret|*.secrets|.env-*|.env_*|.flaskenv|.authinfo|.msmtprc|.fetchmailrc|.dockercfg|" +
		".dockerconfigjson|containers/auth.json|.databrickscfg|.oci|.config/hub|.config/doctl|.config/sops|.cache/huggingface/token|" +
		".huggingface/token|kaggle.json|rclone.conf|.mylogin.cnf|pgpass.conf|.pg_service.conf|.smbcredentials|.vault_pass*|" +
		".vault-pass*|sftp-config.json|.ftpconfig|.vscode/sftp.json|sitemanager.xml|recentservers.xml|winscp.ini|system-connections|" +
		"wpa_supplicant.conf|etc/wireguard|etc/gshadow|ssh_host_*_key|*.keytab|*.pkcs12|*.keychain|*.keychain-db|*.kwallet|*.kdb|" +
		"*.psafe3|secring.*|key3.db|signons.sqlite|login data for account|cookies.binarycookies|cookies.txt|fish_history|" +
		".python_history|.node_repl_history|.sqlite_history|.rediscli_history|consolehost_history.txt|" +
		passwordExports + "|" + hostConfigs

	// What browsers and password managers call their exports, and what people call their own lists.
	passwordExports = "*password*.csv|*passw?rter*.csv|*kennw?rter*.csv|*mots de passe*.csv|*contrase*as*.csv|*wachtwoorden*.csv|" +
		"*senhas*.csv|*passwords.txt|*passwords.tsv|*passwords.json|*passwords.xlsx|*passwords.xls|*passwords.ods|*passwords.docx|" +
		"*passwords.md|*passwords.pdf|*passwords.rtf|password.txt|logins.csv|bitwarden_*export*|lastpass*.csv|dashlane*.csv|" +
		"keepass*.csv|keepass*.xml|nordpass*.csv|proton pass_export*|*.1pux|*.1pif|*.opvault|1password emergency kit*|" +
		"*recovery?codes.txt|backup?codes*.txt"

	// Other hosts' configurations both hold keys and name commands.
	hostConfigs = "mcp.json|.mcp.json|mcp_config.json|*mcp_settings.json|claude_desktop_config.json|.claude.json|.codex/config.toml|" +
		".gemini/settings.json|goose/config.yaml|goose/config/config.yaml|opencode.json|opencode.jsonc|zed/settings.json|.zed/settings.json"

	runsLaterPaths = ".profile|.bashrc|.bashrc.d|.bash_profile|.bash_login|.bash_logout|.bash_aliases|.zshrc|.zshenv|.zprofile|.zlogin|" +
		".zlogout|.cshrc|.tcshrc|.kshrc|.login|.xprofile|.xinitrc|.xsession|.xsessionrc|.pam_environment|.config/fish|.oh-my-zsh|" +
		"*profile.ps1|.envrc|.git|.gitconfig|.config/git|.githooks|.husky|.pre-commit-config.yaml|lefthook.yml|.hg/hgrc|" +
		".github/workflows|.gitlab-ci.yml|autostart|launchagents|launchdaemons|programs/startup|systemd/user|systemd/system|" +
		"environment.d|*.desktop|.local/bin|crontab|crontabs|etc/cron*|etc/profile*|etc/init.d|.ssh|.vimrc|.config/nvim|.emacs|" +
		".emacs.d|.tmux.conf|.vscode/tasks.json|.vscode/settings.json|.vscode/launch.json|user/settings.json|*.code-workspace|" +
		".devcontainer|.claude/settings*|.claude/hooks|.cursor/hooks.json|.npmrc|.yarnrc*|.cargo/config*|sitecustomize.py|" +
		"usercustomize.py|site-packages|" + hostConfigs

	// harmlessEndings mark the copies that are made to be shared.
	harmlessEndings = "*.example|*.sample|*.template|*.dist|*.pub|wp-config-sample.php"

	// In other people's code and among git's branches, a name such as "credentials" or "cacert.pem" holds none.
	publishedPaths = "node_modules|site-packages|.git/refs|.git/logs"
)

// table holds runs by the last byte of their first component, or by its first byte if it ends with "*".
type table struct{ byLast, byFirst map[byte][][]string }

// lazyTable builds a table on first use, so that it costs nothing at launch.
func lazyTable(runs string) func() table {
	return sync.OnceValue(func() table {
		t := table{byLast: map[byte][][]string{}, byFirst: map[byte][][]string{}}
		for text := range strings.SplitSeq(runs, "|") {
			run := strings.Split(text, "/")
			if first, last := run[0][0], run[0][len(run[0])-1]; last == '*' {
				t.byFirst[first] = append(t.byFirst[first], run)
			} else {
				t.byLast[last] = append(t.byLast[last], run)
			}
		}
		return t
	})
}

var (
	credentialTable = lazyTable(credentialPaths)
	runsLaterTable  = lazyTable(runsLaterPaths)
	harmlessTable   = lazyTable(harmlessEndings)
	publishedTable  = lazyTable(publishedPaths)
)

// HoldsCredentials reports whether path is, or lies in, a place that usually holds passwords or keys, or a copy of one.
func HoldsCredentials(path string) bool {
	parts := components(path)
	originals := slices.Clone(parts)
	for i, part := range parts {
		originals[i] = originalName(part)
	}
	copied := !slices.Equal(parts, originals)
	published := false
	for i, part := range parts {
		counts := !published || strings.HasPrefix(part, ".")
		if counts && (credentialTable().starts(parts[i:], false) || (copied && credentialTable().starts(originals[i:], false))) {
			return !harmlessTable().starts(originals[len(parts)-1:], false)
		}
		// An empty component was "..", which may lead out again.
		published = part != "" && (published || publishedTable().starts(parts[i:], false))
	}
	return false
}

// LeadsToCredentials reports whether a folder's own name is part of what marks a file in it as holding credentials, as .docker is.
func LeadsToCredentials(folder string) bool {
	parts := components(folder)
	for i, part := range parts {
		parts[i] = originalName(part)
	}
	return credentialTable().within(parts, true)
}

// IsPublished reports whether path is, or lies in, a place where few names count as holding credentials.
func IsPublished(path string) bool { return publishedTable().within(components(path), false) }

// RunsLater reports whether path is, or lies in, a place from which other programs take
// commands unasked: shell profiles, git hooks, autostart entries, other hosts' MCP configurations.
// The folder of such a file counts too, since one can be moved into place with the file in it.
func RunsLater(path string) bool { return runsLaterTable().within(components(path), true) }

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

// originalName undoes what editors, file managers and people add to the name of a copy:
// ".netrc~", "#.env#", "id.pem.2024-05-01.bak", "credentials (1).json", "Copy of secrets - Copy.yml".
func originalName(name string) string {
	if swapped, ok := strings.CutSuffix(name, ".swp"); ok && strings.Count(swapped, ".") > 1 {
		name = strings.TrimPrefix(swapped, ".") // Vim hides its copy of a file.
	}
	name = withoutCopyMarks(strings.TrimPrefix(strings.Trim(name, "#"), "copy of "))
	if dot := strings.LastIndexByte(name, '.'); dot > 0 {
		if stem := withoutCopyMarks(name[:dot]); len(stem) < dot {
			return stem + name[dot:]
		}
	}
	return name
}

func withoutCopyMarks(name string) string {
	for {
		name = strings.TrimRight(name, "~) -_")
		cut := strings.LastIndexAny(name, ".-_ (~")
		if cut <= 0 {
			return name
		}
		switch mark := name[cut+1:]; mark {
		case "bak", "bk", "bkp", "backup", "old", "orig", "save", "saved", "copy", "kopie", "copie", "swp", "swo", "tmp", "gz", "zip":
		default:
			if strings.Trim(mark, "0123456789") != "" {
				return name
			}
		}
		name = name[:cut]
	}
}

// within reports whether a run of the table starts anywhere in parts.
func (t table) within(parts []string, orFolder bool) bool {
	for i := range parts {
		if t.starts(parts[i:], orFolder) {
			return true
		}
	}
	return false
}

// starts reports whether parts start with a run of the table. With orFolder, they may end before the run does.
func (t table) starts(parts []string, orFolder bool) bool {
	name := parts[0]
	if name == "" {
		return false
	}
	matches := func(run []string) bool {
		for i, pattern := range run {
			if i == len(parts) {
				return orFolder
			}
			if !matchesName(pattern, parts[i]) {
				return false
			}
		}
		return true
	}
	return slices.ContainsFunc(t.byLast[name[len(name)-1]], matches) || slices.ContainsFunc(t.byFirst[name[0]], matches)
}

func matchesName(pattern, name string) bool {
	wild := strings.LastIndexAny(pattern, "*?")
	if wild < 0 {
		return pattern == name
	}
	if !strings.HasSuffix(name, pattern[wild+1:]) { // This settles most names, and quickly.
		return false
	}
	matched, _ := path.Match(pattern, name) // The tables' patterns are well formed.
	return matched
}
