/** A folder that the user wants to give a server, from the call that needed it until the server's review has opened. */
export const folderOffer = $state<{ pending?: { server: string; folder: string } }>({});
