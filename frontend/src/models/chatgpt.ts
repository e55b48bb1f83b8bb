import type { store } from "../backend/api";
import { backend } from "../backend/backend";

const usageUrl = "https://chatgpt.com/settings/usage";

/** Whether a ChatGPT plan pays for a model. */
export const usesPlan = (model?: Pick<store.Model, "provider">) => model?.provider === "chatgpt";

export const manageUsage = () => backend.OpenLink(usageUrl);
