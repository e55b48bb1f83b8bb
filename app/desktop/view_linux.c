//go:build desktop

#include <gtk/gtk.h>
#include <webkit2/webkit2.h>

#include "view_linux.h"

typedef struct {
	double zoom;
	int theme;
} Look;

static Look look = {1, THEME_SYSTEM};

// gnome_settings is NULL on a desktop that lacks the colour-scheme setting, where asking for it would abort.
static GSettings *gnome_settings(void) {
	GSettingsSchemaSource *source = g_settings_schema_source_get_default();
	g_autoptr(GSettingsSchema) schema = source ? g_settings_schema_source_lookup(source, "org.gnome.desktop.interface", TRUE) : NULL;
	return schema && g_settings_schema_has_key(schema, "color-scheme") ? g_settings_new_full(schema, NULL, NULL) : NULL;
}

static gboolean prefers_dark(GSettings *gnome) {
	g_autofree char *scheme = gnome ? g_settings_get_string(gnome, "color-scheme") : NULL;
	return g_strcmp0(scheme, "prefer-dark") == 0;
}

int gnome_is_dark(void) {
	g_autoptr(GSettings) gnome = gnome_settings();
	return prefers_dark(gnome);
}

// GTK 3 predates GNOME's setting. Its own preference darkens the menus and pickers, and WebKit passes it to the page.
static void apply_theme(GSettings *gnome) {
	const char *property = "gtk-application-prefer-dark-theme";
	static int applied = THEME_SYSTEM;
	int theme = look.theme == THEME_SYSTEM && prefers_dark(gnome) ? THEME_DARK : look.theme;
	if (theme == applied) return; // GTK would read its whole theme again.
	applied = theme;
	if (theme == THEME_SYSTEM) {
		gtk_settings_reset_property(gtk_settings_get_default(), property);
	} else {
		g_object_set(gtk_settings_get_default(), property, theme == THEME_DARK, NULL);
	}
}

// A menu item has one shortcut, and on many keyboards "+" needs Shift.
static gboolean zoom_alias(GtkWidget *window, GdkEventKey *event) {
	guint key = event->keyval;
	guint meant = key == GDK_KEY_equal || key == GDK_KEY_KP_Add ? GDK_KEY_plus : key == GDK_KEY_KP_Subtract ? GDK_KEY_minus : 0;
	return meant && (event->state & GDK_CONTROL_MASK) && gtk_accel_groups_activate(G_OBJECT(window), meant, GDK_CONTROL_MASK);
}

// Wails does not hand out its web view.
static void find_view(GtkWidget *widget, gpointer found) {
	if (WEBKIT_IS_WEB_VIEW(widget)) {
		*(GtkWidget **)found = widget;
	} else if (GTK_IS_CONTAINER(widget)) {
		gtk_container_foreach(GTK_CONTAINER(widget), find_view, found);
	}
}

void *web_view(void) {
	GtkWidget *view = NULL;
	g_autoptr(GList) windows = gtk_window_list_toplevels();
	g_list_foreach(windows, (GFunc)find_view, &view);
	return view;
}

static gboolean apply(gpointer wanted) {
	static GtkWidget *view;
	static GSettings *gnome;
	if (!view) {
		if (!(view = web_view())) return G_SOURCE_REMOVE;
		g_object_ref(view);
		// GTK's cursor comes to rest after a while. WebKit's would keep an idle window drawing for ever.
		// Told not to blink, it wakes for every frame instead, so it blinks once a week.
		g_object_set(gtk_settings_get_default(), "gtk-cursor-blink", TRUE, "gtk-cursor-blink-time", 7 * 24 * 3600 * 1000, NULL);
		g_signal_connect(gtk_widget_get_toplevel(view), "key-press-event", G_CALLBACK(zoom_alias), NULL);
		if ((gnome = gnome_settings())) g_signal_connect(gnome, "changed::color-scheme", G_CALLBACK(apply_theme), NULL);
	}
	look = *(Look *)wanted;
	apply_theme(gnome);
	webkit_web_view_set_zoom_level(WEBKIT_WEB_VIEW(view), look.zoom);
	return G_SOURCE_REMOVE;
}

void show_look(double zoom, int theme) {
	Look *wanted = g_new(Look, 1);
	*wanted = (Look){zoom, theme};
	g_idle_add_full(G_PRIORITY_HIGH, apply, wanted, g_free);
}
