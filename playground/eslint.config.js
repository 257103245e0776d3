import js from "@eslint/js";
import globals from "globals";

export default [
  { ignores: ["generated"] },
  js.configs.recommended,
  { rules: { eqeqeq: "error", "prefer-const": "error", "no-var": "error" } },
  {
    files: ["src/**"],
    languageOptions: { globals: globals.browser },
    rules: {
      "no-restricted-syntax": [
        "error",
        { selector: "Identifier[name=/^(inner|outer|insertAdjacent)HTML$/]", message: "A chart's text stays text." },
      ],
    },
  },
  { files: ["build.js", "test/**"], languageOptions: { globals: { ...globals.node, ...globals.browser } } },
];
