// SPDX-License-Identifier: GPL-2.0
/* The search for a host or a node: by any words of its name, by GUID or by LID. */
/* global bullet, byId, count, el, fabrics */
/* exported startSearch */
"use strict";

const MAX_MATCHES = 12;

/* The lower the better; undefined if it does not match. */
function distance(thing, query) {
	const name = thing.name.toLowerCase(), short = (thing.short || name).toLowerCase();
	const digits = query.replace(/^0x|:/g, "");

	if (short === query || name === query)
		return 0;
	if (short.startsWith(query))
		return thing.host ? 2 : 1;
	if (query.split(/\s+/).every(word => name.includes(word)))
		return thing.host ? 4 : 3;
	if (thing.guid && digits.length >= 4 && thing.guid.includes(digits))
		return 6;
	return thing.lid === Number(query) ? 5 : undefined;
}

function matching(query) {
	return fabrics.flatMap(fabric => [...fabric.hosts, ...fabric.nodes])
		.map(thing => ({ thing, distance: distance(thing, query) }))
		.filter(match => match.distance !== undefined)
		.sort((a, b) => a.distance - b.distance).map(match => match.thing);
}

function option(thing, index) {
	return el("div", { role: "option", id: `match${index}` }, bullet(thing.overall),
		el("span", "name", thing.name), el("span", "quiet",
			fabrics.length > 1 && `${thing.fabric.name}, `,
			thing.nodes ? `host, ${count(thing.nodes.length, "HCA")}` :
				`…${thing.guid.slice(-6)}`));
}

function startSearch(go) {
	const input = byId("search"), list = byId("matches");
	let matches = [], active = 0;
	const open = shown => {
		list.hidden = !shown;
		input.setAttribute("aria-expanded", shown);
	};
	const activate = index => {
		active = index;
		input.setAttribute("aria-activedescendant", matches.length ? `match${index}` : "");
		matches.forEach((_, i) => list.children[i].setAttribute("aria-selected", i === index));
	};

	input.oninput = input.onfocus = () => {
		const query = input.value.trim().toLowerCase(), all = query ? matching(query) : [];

		matches = all.slice(0, MAX_MATCHES);
		list.replaceChildren(...matches.map(option));
		if (all.length !== matches.length || !all.length)
			list.append(el("p", "quiet", all.length ? `and ${all.length - matches.length} more` :
				"No host or switch matches."));
		activate(0);
		open(!!query);
	};
	input.onblur = () => open(false);
	input.onkeydown = event => {
		const move = { ArrowDown: 1, ArrowUp: -1 }[event.key];

		if (!matches.length || !(move || event.key === "Enter"))
			return;
		event.preventDefault();
		if (move)
			activate((active + move + matches.length) % matches.length);
		else
			go(matches[active]);
	};
	/* A click would come after the list has closed. */
	list.onmousedown = event => {
		const thing = matches[[...list.children].indexOf(event.target.closest("[role=option]"))];

		event.preventDefault();
		if (thing)
			go(thing);
	};
	document.addEventListener("keydown", event => {
		if (event.key === "/" && event.target !== input && !event.ctrlKey && !event.metaKey) {
			event.preventDefault();
			input.focus();
			input.select();
		}
	});
}
