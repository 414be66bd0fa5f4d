// SPDX-License-Identifier: GPL-2.0
/* Check style sheets for syntax, unknown properties, wrong values and variables never set. */
/* eslint-env node */
"use strict";

const { find, lexer, parse, walk } = require("css-tree");
const { readFileSync } = require("fs");

/* page/map.js sets these. */
const SET_BY_SCRIPTS = ["--columns", "--letters", "--load"];

for (const file of process.argv.slice(2)) {
	const text = readFileSync(file, "utf8");
	const complain = (line, message) => {
		console.log(`${file}:${line}: ${message.split("\n")[0]}`);
		process.exitCode = 1;
	};
	const tree = parse(text, { positions: true, parseCustomProperty: true,
		onParseError: error => complain(error.line, error.message) });

	walk(tree, node => {
		const isVariable = part => part.type === "Function" && part.name === "var";
		const name = isVariable(node) && node.children.first.name;

		if (name && !text.includes(`${name}:`) && !SET_BY_SCRIPTS.includes(name))
			complain(node.loc.start.line, `${name} is never set`);
		if (node.type !== "Declaration" || node.property.startsWith("--"))
			return;
		const error = find(node, isVariable) ? lexer.checkPropertyName(node.property) :
			lexer.matchDeclaration(node).error;

		if (error)
			complain(node.loc.start.line, `${node.property}: ${error.message}`);
	});
}
