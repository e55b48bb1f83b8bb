/** Counts the undos made in this window. One can touch the files of many cards, which then look again. */
export const undos = $state({ made: 0 });
