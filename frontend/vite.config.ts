import { svelte } from "@sveltejs/vite-plugin-svelte";
import { svelteTesting } from "@testing-library/svelte/vite";
import { defineConfig } from "vitest/config";
import { diagramPage } from "./diagram.plugin.ts";

export default defineConfig({
  plugins: [svelte(), svelteTesting(), diagramPage()],
  // Each of lucide's icons imports this path.
  resolve: { alias: { "../Icon.svelte": "/src/ui/Icon.svelte" } },
  build: {
    target: "safari17",
    modulePreload: { polyfill: false },
    reportCompressedSize: false,
    rolldownOptions: { checks: { bundlerTimings: false } },
  },
  test: {
    environment: "jsdom",
    setupFiles: "src/testing/setup.ts",
    testTimeout: 30_000,
    // Tests are not tree-shaken, and would compile every component of the library.
    alias: { "bits-ui": "/node_modules/bits-ui/dist/bits/dropdown-menu/index.js" },
  },
});
