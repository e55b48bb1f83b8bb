import { app } from "../state/app.svelte";

/** The workspace's servers that are switched on and have tools in use. */
export const serversWithTools = () => app.overview.servers.filter(({ tools, state }) => tools && state !== "off");
