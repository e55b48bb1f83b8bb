import type { store } from "../backend/api";
import { backend } from "../backend/backend";
import type { Problem } from "../backend/problem";

const usageUrl = "https://chatgpt.com/settings/usage";

/** Whether a ChatGPT plan pays for a model. */
export const usesPlan = (model?: Pick<store.Model, "provider">) => model?.provider === "chatgpt";

/** Whether a problem is best mended in ChatGPT's usage settings. */
export const isUsageLimit = (problem?: Problem | null) => !!problem?.remedy?.includes(usageUrl);

export const manageUsage = () => backend.OpenLink(usageUrl);
