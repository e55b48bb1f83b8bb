//go:build desktop && !linux

package desktop

// isolateFrames reports that no frame may be shown. Nobody has shown that this system's web view holds one in:
// a content policy does not bind WebRTC or a preconnection, and on Windows, Wails grants a frame every permission.
func isolateFrames() bool { return false }
