//go:build desktop

enum { THEME_SYSTEM, THEME_LIGHT, THEME_DARK };

// gnome_is_dark reads GNOME's colour scheme, and needs no display.
int gnome_is_dark(void);

// show_look has GTK's main loop apply the zoom and the theme. Any thread may call it.
void show_look(double zoom, int theme);
