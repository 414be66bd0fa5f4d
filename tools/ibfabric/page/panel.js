// SPDX-License-Identifier: GPL-2.0
/* The details of what is chosen: a host, a node, a link, or nothing. */
/* global anchor, badge, briefly, bullet, count, duration, el, endName, fabrics, facts, findingMark,
   loadLevel, percent, plots, portName, scaled, shortName, time */
/* exported details, episodeItem */
"use strict";

const TOP_LINKS = 6;
const EPISODES = {
	switch_lost: { words: "switch lost", mark: "fault" },
	outage: { words: "outage", mark: "fault" },
	node_lost: { words: "node lost", mark: "fault" },
	slow: { words: "slow", mark: "warn" },
	errors: { words: "errors", mark: "warn", joint: "from" },
	congestion: { words: "congestion", joint: "to" },
	load: { words: "high load", joint: "to" },
	unread: { words: "not read", mark: "unseen", joint: "to" },
};

const quiet = (...text) => el("div", "quiet", text);
const row = (...cells) => el("tr", {}, cells.map(cell => el("td", {}, cell)));
const nodeAnchor = node => anchor(node, node.short);
const gauge = load => el("span", "gauge", percent(load), el("i", `cell ${loadLevel(load)}`));

function table(name, headings, rows) {
	return el("table", name, el("thead", {}, el("tr", {}, headings.map(th => el("th", {}, th)))),
		el("tbody", {}, rows));
}

function episodeItem(episode, here) {
	const { kind, node, peer, target, from_ms: from, to_ms: to } = episode;
	const { words, mark, joint } = EPISODES[kind];
	const where = [node, peer].filter(Boolean)
		.map(end => shortName(episode.fabric, end) + (end.port ? `:${portName(end)}` : ""))
		.join(` ${joint || "↔"} `);

	return el("li", {}, bullet(mark), el("div", {}, el("b", {}, words), " ",
		target && target !== here ? anchor(target, where) : where, `: ${episode.text}`,
		quiet(time(from), episode.began_earlier && " or before",
			to > from && `, for ${duration(to - from)}`, episode.lasted_longer && " and on")));
}

function stateOf({ fabric, state, broken, rate }) {
	if (fabric.unwatched || state === "UNKNOWN")
		return "not seen";
	if (broken)
		return state === "DOWN" ? "down" : "no answer";
	return (state === "ACTIVE" ? "" : `${state}, `) + (rate || "rate unknown");
}

function remarks(link) {
	return [link.muted && "muted", link.note, link.last_peer && `it was ${link.last_peer}`,
		link.backplane && "internal"].filter(Boolean).join("; ");
}

function linkRow(end, name) {
	const { link, far } = end, loaded = !link.broken && !link.fabric.dump;
	const label = ({ panel }) => panel && [" ", el("span", "quiet whole", `panel ${panel}`)];

	return row(badge(link.mark), [anchor(link, name), label(end)],
		!far ? "?" : [nodeAnchor(far.node), `:${far.port}`, label(far),
			!link.backplane && quiet(far.node.place)],
		[el("span", "whole", stateOf(link)), quiet(remarks(link))],
		loaded && gauge(end.load), loaded && gauge(far && far.load));
}

function linkTable({ dump }, rows) {
	return !rows.length ? el("p", "quiet", "No link is known.") :
		table("links", ["", "Port", "Cabled to", "Link", !dump && "Out", !dump && "In"], rows);
}

/* @body, between what the findings and the history say of @things. */
function sheet(thing, name, about, things, ...body) {
	const items = things.flatMap(one => one.found);
	const episodes = things.flatMap(one => one.episodes).sort((a, b) => a.rank - b.rank);
	const item = ({ finding, text }) => el("li", {}, bullet(findingMark(finding)),
		el("div", {}, text, " ", el("code", {}, finding.kind)));

	return [
		el("div", "heading", el("h2", {}, badge(thing.overall || thing.mark), name),
			el("a", { href: "#-", class: "close" }, "Close")),
		quiet(about.filter(Boolean).join(" · ")),
		briefly(items, 3, item),
		body,
		episodes.length > 0 && el("h3", {}, "What happened"),
		briefly(episodes, 5, episode => episodeItem(episode, thing)),
		facts.report && facts.report.more_episodes > 0 &&
			el("p", "quiet", "Not all that happened is in this page; see 'ibfabric report --all'."),
	];
}

function withLinks(nodes) {
	return [...nodes, ...new Set(nodes.flatMap(node => node.ends.map(end => end.link)))];
}

function hostDetails(host) {
	const adapter = ({ node, port }) => `${node.name.replace(/^\S+\s+/, "")}:${port}`;
	const rows = host.nodes.flatMap(node => node.ends).map(end => linkRow(end, adapter(end)));

	return sheet(host, host.name, ["host", count(host.nodes.length, "HCA")], withLinks(host.nodes),
		linkTable(host.fabric, rows));
}

function nodeDetails(node) {
	const about = [
		node.tier ? `switch of tier ${node.tier}` : node.type === "ca" ? "HCA" : node.type,
		node.guid, node.lid && `LID ${node.lid}`, node.firmware && `firmware ${node.firmware}`,
		node.place, node.muted && "muted",
		node.lost && `lost${node.seen_ms ? `, last seen ${time(node.seen_ms)}` : ""}`,
	];

	return sheet(node, node.name, about, withLinks([node]),
		linkTable(node.fabric, node.ends.map(end => linkRow(end, String(end.port)))),
		node.host && el("p", {}, "In the host ", anchor(node.host, node.host.name)));
}

function errorsOf({ errors, unread }) {
	const lines = Object.entries(errors || {})
		.map(([name, value]) => el("div", {}, `${name} ${value.toLocaleString("en")}`));

	if (!errors)
		return unread ? `not known: ${unread}` : "not known";
	return lines.length ? lines : "none";
}

/* A line of the table of a link's two ends; those that neither end has are left out. */
const END_FACTS = {
	Port: end => portName(end),
	Place: end => end.node.place,
	Sends: ({ load, link }) => !link.broken && (load === undefined ? "not known" :
		`${percent(load)}, ${Number((load * link.bits / 1e11).toPrecision(3))} Gb/s`),
	Waits: ({ wait, link }) => !link.broken &&
		(wait === undefined ? "not known" : `${scaled(wait, 3)} ticks a second`),
	"Errors in all": end => !end.link.broken && errorsOf(end),
	Serial: ({ cable }) => cable && cable.serial,
	"Raw BER": ({ cable }) => cable && cable.raw_ber,
	"Symbol BER": ({ cable }) => cable && cable.symbol_ber,
	"Cable read": ({ cable }) => cable && time(cable.read_ms),
};

function linkDetails(link) {
	const { ends, changed_ms: changed } = link, nodes = ends.map(end => end.node);
	const rows = Object.entries(END_FACTS).map(([name, fact]) => [name, ends.map(fact)])
		.filter(([, cells]) => cells.some(Boolean)).map(([name, cells]) => row(name, ...cells));

	return sheet(link, ends.map(endName).join(" ↔ "),
		[stateOf(link), remarks(link), changed && `last change ${time(changed)}`],
		[link, ...new Set(nodes)],
		table("ends", ["", ...nodes.map(nodeAnchor)], rows),
		link.fabric.timeline ? plots(link) :
			el("p", "quiet", "There is no record of traffic here, so nothing is plotted."));
}

function leaders(links, heading, measure, words) {
	const ends = links.flatMap(link => link.ends).filter(end => end[measure] >= 0.5)
		.sort((a, b) => b[measure] - a[measure]).slice(0, TOP_LINKS);

	return ends.length > 0 && table("leaders", [heading, ""], ends.map(end =>
		row(anchor(end.link, `${endName(end)} → ${endName(end.far || end)}`),
			words(end[measure]))));
}

function rates(links) {
	const counts = new Map();

	for (const state of links.map(stateOf))
		counts.set(state, (counts.get(state) || 0) + 1);
	return counts.size > 0 && table("leaders", ["Links", ""], [...counts]
		.sort((a, b) => b[1] - a[1]).map(([state, n]) => row(state, n.toLocaleString("en"))));
}

function overview() {
	const links = fabrics.flatMap(fabric => fabric.links);

	return [
		el("h2", {}, "Details"),
		quiet("Search for a host or switch, or choose one on the map, to see its links. ",
			"On the map, the arrow keys move and Enter chooses."),
		rates(links),
		leaders(links, "Busiest now", "load", gauge),
		leaders(links, "Most congested now", "wait", wait => `${scaled(wait, 3)} ticks/s`),
	];
}

function details(thing) {
	const kinds = { host: hostDetails, node: nodeDetails, link: linkDetails };

	return thing ? kinds[thing.is](thing) : overview();
}
