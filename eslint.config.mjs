import js from "@eslint/js";
import globals from "globals";

export default [
    js.configs.recommended,
    {
        languageOptions: { sourceType: "script", globals: globals.browser },
        rules: {
            eqeqeq: "error",
            "max-len": ["error", 100],
            "max-lines-per-function": ["error", 50],
            "no-shadow": "error",
            "no-var": "error",
            "prefer-const": "error",
            semi: "error",
        },
    },
];
