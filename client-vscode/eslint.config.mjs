import js from "@eslint/js";
import { defineConfig } from "eslint/config";
import typescript from "typescript-eslint";

export default defineConfig(
  js.configs.recommended,
  typescript.configs.strictTypeChecked,
  { languageOptions: { parserOptions: { projectService: true } } },
  {
    ignores: ["src/display.ts"],
    rules: {
      "no-restricted-syntax": [
        "error",
        {
          selector:
            "MemberExpression[property.name=/^(show(Information|Warning|Error)Message|showQuickPick|withProgress)$/]",
          message: "Use display.ts, which keeps text from becoming a command link.",
        },
      ],
    },
  },
);
