// SPDX-License-Identifier: GPL-2.0
/* A fabric by tiers: a tile for each switch, with a cell for each link to a host. */
/* global MARKS, badge, count, el, endName, fabrics, linkMarkAt, loadLevel, peakLoad, percent, svg,
   worst */
/* exported FabricMap */
"use strict";

const DENSE_SWITCHES = 120, ROOMY_SWITCHES = 24;
/* More lines than these hide more than they show. */
const MAX_WIRES = 400, MAX_MARKED_WIRES = 40;
const SHORT_LABEL = 12, MAX_LABEL = 24;

const presentLoad = end => end.load;

function busiest(loads) {
	const known = loads.filter(load => load !== undefined);

	return known.length ? Math.max(...known) : undefined;
}

function tierName(tier, top) {
	if (!tier)
		return "On no switch";
	if (top > 3)
		return `Tier ${tier}`;
	return top === 1 ? "Switches" : ["Leaves", "Spines", "Cores"][tier - 1];
}

/* In the middle, as names mostly differ at their ends. */
function cut(letters) {
	if (letters.length > MAX_LABEL)
		letters.splice(MAX_LABEL / 3, letters.length - MAX_LABEL + 1, "…");
	return letters.join("");
}

/* Long names without the words that all share; where they are alike, the ends of the GUIDs. */
function labelsOf(nodes) {
	const uses = new Map();

	for (const { short } of nodes)
		uses.set(short, (uses.get(short) || 0) + 1);
	const names = nodes.map(({ short, guid }) =>
		uses.get(short) > 1 ? `…${guid.slice(-6)}` : short);
	let stem = names[0];

	for (const name of names) {
		while (stem && (!name.startsWith(stem) || name === stem))
			stem = stem.slice(0, -1);
	}
	stem = stem.match(/^(.*[-_ /])?/)[0];
	if (names.length < 2 || names.every(name => name.length <= SHORT_LABEL))
		stem = "";
	return { stem, labels: names.map(name => cut([...name.slice(stem.length)])) };
}

class FabricMap {
	constructor(fabric) {
		const switches = fabric.nodes.filter(node => node.tier);
		const loose = fabric.nodes.filter(node => !node.tier && !node.aggregation &&
			!node.ends.some(end => end.far && end.far.node.tier));
		const top = switches.reduce((most, node) => Math.max(most, node.tier), 0);
		const size = switches.length > DENSE_SWITCHES ? "dense" :
			switches.length > ROOMY_SWITCHES ? "" : "roomy";

		Object.assign(this, { fabric, tiles: new Map(), cells: new Map(), things: new Map(),
			chosen: [], loadOf: presentLoad });
		this.bundles = this.bundle();
		this.wires = svg("svg", { class: "wires", "aria-hidden": true });
		this.map = el("div", `map ${size}`, this.wires);
		for (let tier = top; tier >= 0; tier--) {
			const nodes = tier ? switches.filter(node => node.tier === tier) : loose;

			if (nodes.length)
				this.map.append(this.band(tierName(tier, top), nodes));
		}
		this.element = el("div", "card", this.heading(switches.length),
			this.tiles.size ? [this.map, this.legend()] : el("p", "quiet", "No node is known."));
		this.paint();
		this.listen();
	}

	heading(switches) {
		const { name, nodes, links, timeline } = this.fabric;
		const inner = nodes.filter(node => node.aggregation).length;
		const choice = (text, loadOf) => {
			const input = el("input", { type: "radio", name });

			input.checked = loadOf === presentLoad;
			input.onchange = () => {
				this.loadOf = loadOf;
				this.paint();
				this.wire();
			};
			return el("label", {}, input, text);
		};

		return el("div", "heading", el("h2", {}, fabrics.length > 1 ? `Map of ${name}` : "Map"),
			el("span", "quiet", [count(switches, "switch", "switches"),
				count(nodes.filter(node => node.type === "ca" && !node.aggregation).length, "HCA"),
				inner && count(inner, "aggregation node"),
				count(links.filter(link => link.ends.length > 1).length, "link"),
			].filter(Boolean).join(" · ")),
			timeline && el("span", { class: "choice", role: "radiogroup", "aria-label": "Load" },
				choice("Load now", presentLoad), choice("Peak of the period", peakLoad)));
	}

	legend() {
		const key = (sample, words) => el("span", {}, sample, words);

		return el("div", "legend",
			Object.entries(MARKS).map(([mark, { words }]) => key(badge(mark), words)),
			key([0, 10, 40, 60, 90].map(load => el("i", `cell ${loadLevel(load)}`)),
				"load, 0 to 100%"),
			key(el("i", "cell unread"), "load not known"),
			el("p", "quiet", "Square: a host's link. Bar: a switch's busiest link. ",
				"Filled: the switch is at fault. Outlined: a link of it.",
				el("span", "unwired", " Choose a switch to see its cables.")));
	}

	band(title, nodes) {
		const { stem, labels } = labelsOf(nodes);
		const tiles = el("div", "tiles", nodes.map((node, i) => this.tile(node, labels[i])));
		const longest = Math.max(...labels.map(label => label.length));
		const cells = Math.max(...[...tiles.children].map(tile => tile.lastChild.children.length));

		tiles.style.setProperty("--letters", longest);
		tiles.style.setProperty("--columns", cells > 48 ? 12 : Math.min(cells, 8));
		return el("div", "band", el("h3", {}, el("span", {}, title, " ",
			el("span", "quiet", String(nodes.length), stem && ` · ${stem}…`))), tiles);
	}

	tile(node, label) {
		const toHosts = node.ends.filter(({ far }) => node.tier &&
			!(far && (far.node.tier || far.node.aggregation)));
		const mark = worst([node.overall, ...toHosts.map(({ far }) => far && far.node.mark)]);
		const tile = el("a", {
			class: `tile ${mark || ""} ${mark && mark === node.mark ? "own" : ""}`,
			href: `#${node.address}`,
			tabindex: this.tiles.size ? -1 : 0,
			"aria-label": node.name + (mark ? `, ${MARKS[mark].words}` : ""),
		}, el("span", "label", label), badge(mark), el("span", "bar"),
		el("span", "cells", toHosts.map(({ link }) => {
			const cell = el("i");

			this.cells.set(link, cell);
			this.things.set(cell, link);
			return cell;
		})));

		this.tiles.set(node, tile);
		this.things.set(tile, node);
		return tile;
	}

	/* The links between each two tiles. */
	bundle() {
		const bundles = new Map();

		for (const link of this.fabric.links) {
			const nodes = link.ends.map(end => end.node);

			if (nodes.length < 2 || !nodes[0].tier !== !nodes[1].tier)
				continue;
			const key = nodes.map(node => node.guid).sort().join();

			if (!bundles.has(key))
				bundles.set(key, { nodes, links: [] });
			bundles.get(key).links.push(link);
		}
		return [...bundles.values()];
	}

	load(links) {
		return busiest(links.flatMap(link => link.ends.map(this.loadOf)));
	}

	paint() {
		for (const [link, cell] of this.cells) {
			const far = link.ends[1], mark = worst([link.mark, far && far.node.mark]);

			cell.className = `cell ${mark || loadLevel(this.load([link]))}`;
			cell.textContent = mark ? MARKS[mark].sign : "";
		}
		for (const [node, tile] of this.tiles) {
			const load = this.load(node.ends.map(end => end.link));
			const bar = tile.querySelector(".bar");

			bar.className = `bar ${loadLevel(load)}`;
			bar.style.setProperty("--load", `${Math.min(load || 0, 100)}%`);
		}
	}

	path(nodes) {
		const [a, b] = nodes.map(node => this.tiles.get(node)).map(tile => ({
			x: tile.offsetLeft + tile.offsetWidth / 2,
			top: tile.offsetTop,
			bottom: tile.offsetTop + tile.offsetHeight,
		})).sort((p, q) => p.top - q.top);
		const rise = a.top - 16 - Math.min(Math.abs(a.x - b.x) / 12, 28);
		const loop = nodes[0] === nodes[1] ? 14 : 0, from = a.x - loop, to = b.x + loop;

		return a.top !== b.top ? `M${a.x} ${a.bottom}L${b.x} ${b.top}` :
			`M${from} ${a.top}C${from} ${rise} ${to} ${rise} ${to} ${b.top}`;
	}

	/* All links are drawn only where each tier fits into one row. */
	fit() {
		const rows = [...this.map.querySelectorAll(".tiles")];

		return this.map.classList.toggle("wired", this.bundles.length <= MAX_WIRES) &&
			this.map.classList.toggle("wired", rows.every(row =>
				row.lastChild.offsetLeft + row.lastChild.offsetWidth <= row.offsetWidth + 1));
	}

	wire() {
		const chosen = new Set(this.chosen), wired = this.fit();
		const all = this.bundles.map(({ nodes, links }) => ({
			nodes, links,
			chosen: links.some(link => chosen.has(link)),
			mark: worst(links.map(link => link.mark)),
		}));
		/* On a large map, a lost switch's tile says enough. */
		const marked = b => b.mark && !b.nodes.some(node => node.lost);
		const few = all.filter(marked).length <= MAX_MARKED_WIRES;
		const height = b => 2 * b.chosen + !!b.mark;
		const shown = all.filter(b => wired || b.chosen || (few && marked(b)))
			.sort((a, b) => height(a) - height(b));

		this.wires.classList.toggle("chosen", all.some(b => b.chosen));
		this.wires.classList.toggle("many", shown.length > 100);
		this.wires.replaceChildren(...shown.map(b => svg("path", {
			class: `${b.mark || loadLevel(this.load(b.links))} ${b.chosen ? "chosen" : ""}`,
			d: this.path(b.nodes),
		})));
	}

	choose(nodes, links) {
		const ends = links.flatMap(link => link.ends.map(end => end.node));

		for (const element of this.map.querySelectorAll("[data-chosen]"))
			element.removeAttribute("data-chosen");
		const mark = (element, how) => element && element.setAttribute("data-chosen", how);

		ends.forEach(node => mark(this.tiles.get(node), "near"));
		nodes.forEach(node => mark(this.tiles.get(node), "self"));
		if (!nodes.some(node => node.tier) || links.length === 1)
			links.forEach(link => mark(this.cells.get(link), "self"));
		this.chosen = links;
		this.wire();
	}

	describe(thing) {
		const links = thing.is === "link" ? [thing] : thing.ends.map(end => end.link);
		const marked = thing.is === "link" ? [] : thing.ends.filter(linkMarkAt);
		const load = this.load(links);

		return [thing.name || thing.ends.map(endName).join(" ↔ "),
			thing.mark && MARKS[thing.mark].words,
			marked.length && `${count(marked.length, "link")} to look at`,
			load === undefined ? "load not known" : `load up to ${percent(load)}`,
		].filter(Boolean).join("\n");
	}

	/* The tile that an arrow key leads to. */
	beside(tile, key) {
		const tiles = [...this.tiles.values()];
		const across = { ArrowLeft: -1, ArrowRight: 1 }[key];
		const down = { ArrowUp: -1, ArrowDown: 1 }[key];
		const distance = other => Math.abs(other.offsetTop - tile.offsetTop) * 1e4 +
			Math.abs(other.offsetLeft - tile.offsetLeft);

		if (across)
			return tiles[tiles.indexOf(tile) + across];
		return down && tiles.filter(other => (other.offsetTop - tile.offsetTop) * down > 0)
			.sort((a, b) => distance(a) - distance(b))[0];
	}

	listen() {
		new ResizeObserver(() => requestAnimationFrame(() => this.wire())).observe(this.map);
		this.map.onpointerover = ({ target }) => {
			const element = target.closest(".cell, .tile");

			if (element)
				element.title = this.describe(this.things.get(element));
		};
		this.map.onclick = event => {
			if (!event.target.matches(".cell"))
				return;
			event.preventDefault();
			location.hash = this.things.get(event.target).address;
		};
		/* The whole map is one stop of the Tab key. */
		this.map.addEventListener("focusin", ({ target }) => {
			this.map.querySelector("[tabindex='0']").tabIndex = -1;
			target.tabIndex = 0;
		});
		this.map.onkeydown = event => {
			const next = !event.altKey && this.beside(event.target, event.key);

			if (next) {
				event.preventDefault();
				next.focus();
			}
		};
	}
}
