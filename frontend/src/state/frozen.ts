/** Says that the window started this page afresh, because the last one stopped responding after it had shown a frame. */
export const wasFrozen = location.search === "?frozen";
