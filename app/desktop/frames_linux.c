//go:build desktop

#include <gtk/gtk.h>
#include <webkit2/webkit2.h>

#include "view_linux.h"

// Only a frame could ask for a file or a password. It must not put a dialog of the system's over the window.
static gboolean refuse_files(WebKitWebView *view, WebKitFileChooserRequest *request) {
	webkit_file_chooser_request_cancel(request);
	return TRUE;
}

static gboolean refuse_password(WebKitWebView *view, WebKitAuthenticationRequest *request) {
	webkit_authentication_request_cancel(request);
	return TRUE;
}

// Wails keeps the page's own menu to text. A frame's would offer to download a link, which no content policy binds.
static gboolean text_menu_only(WebKitWebView *view, WebKitContextMenu *menu, GdkEvent *event, WebKitHitTestResult *hit) {
	guint context = webkit_hit_test_result_get_context(hit);
	guint text = WEBKIT_HIT_TEST_RESULT_CONTEXT_EDITABLE | WEBKIT_HIT_TEST_RESULT_CONTEXT_SELECTION;
	guint address = WEBKIT_HIT_TEST_RESULT_CONTEXT_LINK | WEBKIT_HIT_TEST_RESULT_CONTEXT_IMAGE | WEBKIT_HIT_TEST_RESULT_CONTEXT_MEDIA;
	return !(context & text) || (context & address);
}

// FROZEN_SECONDS is how long the page may go on ignoring the user after WebKit has noticed, which takes it three.
#define FROZEN_SECONDS 12

static guint restarting;

// The page reads "frozen" in its address, tells the user, and starts no frame again until it is asked to.
static gboolean restart_page(gpointer view) {
	restarting = 0;
	webkit_web_view_terminate_web_process(view);
	webkit_web_view_load_uri(view, "wails://wails/?frozen");
	return G_SOURCE_REMOVE;
}

// A frame runs on the page's own thread, so one that loops can be stopped only together with the page.
static void watch_for_freeze(WebKitWebView *view) {
	g_clear_handle_id(&restarting, g_source_remove);
	if (!webkit_web_view_get_is_web_process_responsive(view)) restarting = g_timeout_add_seconds(FROZEN_SECONDS, restart_page, view);
}

// switch_off_hints stops the connections and look-ups that a page can ask for ahead of need. It fails where WebKit has no such switch.
static gboolean switch_off_hints(WebKitSettings *settings) {
	gboolean preconnect = FALSE;
#if WEBKIT_CHECK_VERSION(2, 42, 0)
	g_autoptr(WebKitFeatureList) features = webkit_settings_get_all_features();
	for (gsize i = 0; i < webkit_feature_list_get_length(features); i++) {
		WebKitFeature *feature = webkit_feature_list_get(features, i);
		const char *name = webkit_feature_get_identifier(feature);
		if (strstr(name, "Preconnect") || strstr(name, "Prefetch")) webkit_settings_set_feature_enabled(settings, feature, FALSE);
		preconnect |= strcmp(name, "LinkPreconnect") == 0;
	}
#endif
	return preconnect;
}

static gboolean isolate(gpointer answers) {
	GtkWidget *view = web_view();
	gboolean held = FALSE;
	if (view) {
		WebKitSettings *settings = webkit_web_view_get_settings(WEBKIT_WEB_VIEW(view));
		g_object_set(settings, "enable-webrtc", FALSE, "enable-media-stream", FALSE, "enable-fullscreen", FALSE, NULL);
		g_signal_connect(view, "run-file-chooser", G_CALLBACK(refuse_files), NULL);
		g_signal_connect(view, "authenticate", G_CALLBACK(refuse_password), NULL);
		g_signal_connect(view, "context-menu", G_CALLBACK(text_menu_only), NULL);
		g_signal_connect(view, "notify::is-web-process-responsive", G_CALLBACK(watch_for_freeze), NULL);
		held = switch_off_hints(settings);
	}
	g_async_queue_push(answers, GINT_TO_POINTER(held + 1)); // A queue takes no null.
	return G_SOURCE_REMOVE;
}

int isolate_frames(void) {
	GAsyncQueue *answers = g_async_queue_new();
	g_idle_add_full(G_PRIORITY_HIGH, isolate, g_async_queue_ref(answers), (GDestroyNotify)g_async_queue_unref);
	int held = GPOINTER_TO_INT(g_async_queue_pop(answers)) - 1;
	g_async_queue_unref(answers);
	return held;
}
