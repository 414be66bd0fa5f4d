// SPDX-License-Identifier: GPL-2.0
/* Elements and words. Nothing is ever parsed as markup, so names stay text. */
/* exported facts, byId, el, svg, briefly, byName, count, duration, percent, scaled, span, time */
"use strict";

const byId = id => document.getElementById(id);
const facts = JSON.parse(byId("facts").textContent);

function fill(element, attributes, children) {
	for (const [name, value] of Object.entries(typeof attributes === "string" ?
		{ class: attributes } : attributes))
		element.setAttribute(name, value);
	for (const child of children.flat(Infinity)) {
		if (child)
			element.append(child);
	}
	return element;
}

/* @attributes may be just the classes. Children that are false or undefined are left out. */
function el(tag, attributes = {}, ...children) {
	return fill(document.createElement(tag), attributes, children);
}

function svg(tag, attributes, ...children) {
	return fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

/* A list of the first few items, and a button that draws the rest. */
function briefly(items, few, draw) {
	const shown = items.length > few + 1 ? few : items.length;
	const list = el("ul", "items", items.slice(0, shown).map(draw));
	const button = el("button", { type: "button" }, `Show ${items.length - shown} more`);

	if (shown < items.length)
		list.append(el("li", {}, button));
	button.onclick = () => {
		button.parentNode.remove();
		fill(list, {}, items.slice(shown).map(draw));
		list.children[shown].tabIndex = -1;
		list.children[shown].focus();
	};
	return list;
}

const collator = new Intl.Collator("en", { numeric: true });
const byName = (a, b) => collator.compare(a.name, b.name);

const thousands = new Intl.NumberFormat("en");

function count(n, noun, plural = `${noun}s`) {
	return `${thousands.format(n)} ${n === 1 ? noun : plural}`;
}

function percent(value) {
	return value === undefined ? "?" : `${Math.round(value)}%`;
}

function scaled(value, digits = 2) {
	const rounded = Number(value.toPrecision(digits));
	const power = rounded < 1000 ? 0 : Math.min(Math.floor(Math.log10(rounded) / 3), 4);

	return power ? rounded / 1000 ** power + " kMGT"[power] : String(Math.round(rounded));
}

function duration(ms) {
	const units = [["d", 86400], ["h", 3600], ["min", 60], ["s", 1]];
	const seconds = Math.round(ms / 1000);
	const first = units.findIndex(([, size]) => seconds >= size);
	const parts = units.map(([unit, size], i) =>
		[Math.floor((i ? seconds % units[i - 1][1] : seconds) / size), unit]);

	return first < 0 ? "0 s" :
		parts.slice(first, first + 2).filter(([n]) => n).flat().join(" ");
}

/* In the writer's zone, as the times in the findings are. */
function time(ms) {
	const hhmm = Number(facts.utc_offset), minutes = Math.trunc(hhmm / 100) * 60 + hhmm % 100;

	return new Date(ms + minutes * 60000).toISOString().slice(0, 19).replace("T", " ");
}

function span(from, to) {
	const a = time(from), b = time(to);

	return a === b ? a : `${a} to ${a.slice(0, 10) === b.slice(0, 10) ? b.slice(11) : b}`;
}
