package importer

import "golang.org/x/sys/windows"

// listedFolder returns one of the user's folders as Windows has it, which OneDrive may have moved, or "".
func listedFolder(_, key string) string {
	id := map[string]*windows.KNOWNFOLDERID{
		"DESKTOP": windows.FOLDERID_Desktop, "DOCUMENTS": windows.FOLDERID_Documents, "DOWNLOAD": windows.FOLDERID_Downloads,
	}[key]
	path, _ := windows.KnownFolderPath(id, windows.KF_FLAG_DEFAULT) // Without it, the usual name is used.
	return path
}
