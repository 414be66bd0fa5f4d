// SPDX-License-Identifier: GPL-2.0
/* eslint-env node */
module.exports = {
	extends: "eslint:recommended",
	env: { browser: true, es6: true },
	parserOptions: { ecmaVersion: 2019 },
	rules: {
		eqeqeq: "error",
		"max-len": ["error", { code: 100, tabWidth: 4 }],
		"no-eval": "error",
		"no-new-func": "error",
		"no-shadow": "error",
		"no-var": "error",
		"prefer-const": "error",
		quotes: ["error", "double"],
		semi: "error",
		/* Names from the fabric stay text. */
		"no-restricted-properties": ["error", { object: "document", property: "write" },
			...["innerHTML", "outerHTML", "insertAdjacentHTML"].map(property => ({ property }))],
	},
};
