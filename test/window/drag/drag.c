// A window from which one file can be dragged, as from a file manager.

#include <gtk/gtk.h>

static void give(GtkWidget *window, GdkDragContext *drag, GtkSelectionData *data, guint info, guint time, gpointer path) {
	gtk_selection_data_set_uris(data, (gchar *[]){g_filename_to_uri(path, NULL, NULL), NULL});
}

int main(int argc, char **argv) {
	gtk_init(&argc, &argv);
	GtkWidget *window = gtk_window_new(GTK_WINDOW_TOPLEVEL);
	gtk_window_set_title(GTK_WINDOW(window), "Drag");
	gtk_drag_source_set(window, GDK_BUTTON1_MASK, NULL, 0, GDK_ACTION_COPY);
	gtk_drag_source_add_uri_targets(window);
	g_signal_connect(window, "drag-data-get", G_CALLBACK(give), argv[1]);
	gtk_widget_show(window);
	gtk_main();
}
