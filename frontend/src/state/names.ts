/** A workspace's name as it is shown. The one that always exists is named for the command line. */
export const workspaceName = (name: string) => (name === "default" ? "Default" : name);
