//go:build desktop

package desktop

/*
#include "view_linux.h"
*/
import "C"

// isolateFrames closes the ways out of a frame that a content policy leaves open, and reports whether it closed them all.
func isolateFrames() bool { return C.isolate_frames() != 0 }
