// Loaded by LD_PRELOAD in tests, so that WebKitWebDriver can drive the
// production program, which holds no hook of its own.
#define _GNU_SOURCE
#include <dlfcn.h>
#include <string.h>
#include <webkit2/webkit2.h>

static GtkWidget *view;

static GtkWidget *give_view(WebKitAutomationSession *session, gpointer data) { return view; }

static void started(WebKitWebContext *context, WebKitAutomationSession *session, gpointer data) {
	WebKitApplicationInfo *info = webkit_application_info_new();
	webkit_application_info_set_name(info, "Assent");
	webkit_automation_session_set_application_info(session, info);
	webkit_application_info_unref(info);
	g_signal_connect(session, "create-web-view", G_CALLBACK(give_view), NULL);
}

GtkWidget *webkit_web_view_new_with_user_content_manager(WebKitUserContentManager *manager) {
	unsetenv("LD_PRELOAD"); // Not for the programs that it starts.
	WebKitWebContext *context = webkit_web_context_get_default();
	webkit_web_context_set_automation_allowed(context, TRUE);
	g_signal_connect(context, "automation-started", G_CALLBACK(started), NULL);
	view = g_object_new(WEBKIT_TYPE_WEB_VIEW, "user-content-manager", manager, "is-controlled-by-automation", TRUE, NULL);
	return view;
}

// The program unsets the variable that opens the driver's port.
int unsetenv(const char *name) {
	int (*next)(const char *) = dlsym(RTLD_NEXT, "unsetenv");
	return strcmp(name, "WEBKIT_INSPECTOR_SERVER") == 0 ? 0 : next(name);
}
