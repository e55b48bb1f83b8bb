//go:build !linux

package notify

import (
	"context"
	"os"
	"os/exec"
	"runtime"
)

// toast borrows PowerShell's name, since Windows shows a notification only for a program that it knows.
const toast = `$manager = [Windows.UI.Notifications.ToastNotificationManager, Windows.UI.Notifications, ContentType = WindowsRuntime];
$xml = $manager::GetTemplateContent([Windows.UI.Notifications.ToastTemplateType]::ToastText02);
$texts = $xml.GetElementsByTagName('text');
$texts.Item(0).InnerText = $env:ASSENT_TITLE; $texts.Item(1).InnerText = $env:ASSENT_BODY;
$manager::CreateToastNotifier('{1AC14E77-02E7-4E5D-B744-2EB1AE5198B7}\WindowsPowerShell\v1.0\powershell.exe').Show(
[Windows.UI.Notifications.ToastNotification]::new($xml))`

// send hands the texts over apart from the script, so that they stay text.
func send(ctx context.Context, title, body string) error {
	if runtime.GOOS == "windows" {
		cmd := exec.CommandContext(ctx, "powershell", "-NoProfile", "-NonInteractive", "-Command", toast)
		cmd.Env = append(os.Environ(), "ASSENT_TITLE="+title, "ASSENT_BODY="+body)
		return cmd.Run()
	}
	return exec.CommandContext(ctx, "osascript", "-e", "on run texts",
		"-e", "display notification (item 2 of texts) with title (item 1 of texts)", "-e", "end run", title, body).Run()
}
