import js from "@eslint/js";
import reactHooks from "eslint-plugin-react-hooks";
import typescript from "typescript-eslint";

export default typescript.config(
  { ignores: ["dist", "src/api/schema.d.ts"] },
  js.configs.recommended,
  {
    files: ["**/*.{ts,tsx}"],
    extends: [typescript.configs.strictTypeChecked, reactHooks.configs["recommended-latest"]],
    languageOptions: { parserOptions: { projectService: true } },
    rules: {
      eqeqeq: ["error", "always", { null: "ignore" }],
      "@typescript-eslint/no-confusing-void-expression": ["error", { ignoreArrowShorthand: true }],
      "@typescript-eslint/restrict-template-expressions": ["error", { allowNumber: true }],
    },
  },
  { files: ["vite.config.ts"], extends: [typescript.configs.disableTypeChecked] },
  {
    files: ["src/domain/**", "src/canvas/**"],
    rules: {
      "no-restricted-imports": [
        "error",
        { patterns: ["react", "@tanstack/*", "../pages/*", "../ui/*", "../app/*"] },
      ],
    },
  },
);
