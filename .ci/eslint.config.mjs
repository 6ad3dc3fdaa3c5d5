import { createRequire } from "node:module";

const require = createRequire(new URL("../.tools/", import.meta.url));
const globals = require("globals");

export default [
  require("@eslint/js").configs.recommended,
  { rules: { eqeqeq: ["error", "smart"], "no-var": "error", "prefer-const": "error" } },
  { ignores: ["src/app/web/page/**"], languageOptions: { globals: globals.node } },
  // Browser tests hold functions that run in the page.
  { files: ["src/app/web/page/**", "tests/**"], languageOptions: { globals: globals.browser } },
];
