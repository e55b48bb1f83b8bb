//go:build desktop

enum { THEME_SYSTEM, THEME_LIGHT, THEME_DARK };

// gnome_is_dark reads GNOME's colour scheme, and needs no display.
int gnome_is_dark(void);

// web_view returns the window's web view, or null before there is one. Only GTK's main loop may call it.
void *web_view(void);

// isolate_frames waits for GTK's main loop, so that loop must not call it.
int isolate_frames(void);

// show_look has GTK's main loop apply the zoom and the theme. Any thread may call it.
void show_look(double zoom, int theme);
