import react from "@vitejs/plugin-react";
import { defineConfig } from "vitest/config";

export default defineConfig({
  // Relative URLs let a proxy put the dashboard under any path.
  base: "./",
  plugins: [react()],
  build: {
    // weftd's content security policy refuses fonts in data URLs.
    assetsInlineLimit: 0,
    // One file, so that a page that is open while weftd is upgraded never asks for a part that is gone.
    chunkSizeWarningLimit: 1000,
    reportCompressedSize: false,
  },
  server: {
    proxy: { "/api": { target: process.env.WEFT_SERVER ?? "http://127.0.0.1:9810", ws: true } },
  },
  test: {
    projects: [
      { test: { name: "unit", include: ["tests/unit/*.test.ts"], testTimeout: 60_000 } },
      {
        test: {
          name: "browser",
          include: ["tests/browser/*.test.ts"],
          globalSetup: "tests/browser/demo.ts",
          // They share one demo, and some change it.
          poolOptions: { forks: { singleFork: true } },
          testTimeout: 180_000,
          hookTimeout: 180_000,
          expect: { poll: { timeout: 60_000, interval: 250 } },
        },
      },
    ],
  },
});
