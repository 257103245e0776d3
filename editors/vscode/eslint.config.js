import js from "@eslint/js";
import globals from "globals";

export default [
  { ignores: ["dist"] },
  js.configs.recommended,
  { rules: { eqeqeq: "error", "prefer-const": "error", "no-var": "error" } },
  { ignores: ["webview/**"], languageOptions: { globals: globals.node } },
  { files: ["webview/**"], languageOptions: { globals: { ...globals.browser, acquireVsCodeApi: "readonly" } } },
];
