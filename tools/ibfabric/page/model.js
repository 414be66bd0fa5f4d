// SPDX-License-Identifier: GPL-2.0
/*
 * The facts of out/page_fabric.c, joined up. Each node, host and link gets a mark, and
 * an address by which the page's own links name it.
 */
/* global facts, byName, el */
/* exported MARKS, addressed, anchor, badge, bullet, endName, fabrics, findingMark,
   linkMarkAt, loadLevel, portName, shortName, worst */
"use strict";

/* Worst first. */
const MARKS = {
	fault: { sign: "×", words: "down or lost" },
	warn: { sign: "!", words: "warning" },
	unseen: { sign: "?", words: "not seen" },
	muted: { sign: "–", words: "muted" },
};
const RANKS = Object.keys(MARKS);
/* In percent, where the levels above 0 begin. From the last on, `report` calls a link busy. */
const LOAD_LEVELS = [5, 30, 55, 80];
const UNSEEN_KINDS = new Set([...facts.unseen_kinds, "counters_unreadable", "saturated"]);

const fabrics = facts.fabrics;
const addressed = new Map();

const worst = marks => RANKS.find(mark => marks.includes(mark));

function loadLevel(load) {
	return load === undefined ? "unread" :
		`load${LOAD_LEVELS.filter(from => load >= from).length}`;
}

function badge(mark) {
	return mark && el("span",
		{ class: `badge ${mark}`, role: "img", "aria-label": MARKS[mark].words }, MARKS[mark].sign);
}

/* In a list, where no mark takes the same room. */
const bullet = mark => badge(mark) || el("span", "badge");
const anchor = (thing, ...text) => el("a", { href: `#${thing.address}` }, text);
const portName = end => end.port + (end.panel ? ` (panel ${end.panel})` : "");
const endName = end => `${end.node.short}:${portName(end)}`;

function register(thing, is, fabric, address) {
	Object.assign(thing, { is, fabric, found: [], episodes: [] });
	thing.address = `${fabric.name}/${address}`;
	addressed.set(thing.address, thing);
}

function joinLink(fabric, link) {
	link.ends.forEach((end, i) => {
		Object.assign(end, { link, node: fabric.nodes[end.node], far: link.ends[1 - i] });
		end.node.ends.push(end);
		addressed.set(`${end.node.address}/${end.port}`, link);
	});
	register(link, "link", fabric, `${link.ends[0].node.guid}/${link.ends[0].port}`);
}

function join(fabric) {
	const hosts = new Map();

	for (const node of fabric.nodes) {
		register(node, "node", fabric, node.guid);
		node.ends = [];
	}
	fabric.links.forEach(link => joinLink(fabric, link));
	fabric.nodes.sort(byName);
	for (const node of fabric.nodes) {
		node.ends.sort((a, b) => a.port - b.port);
		if (node.host && !hosts.has(node.host))
			hosts.set(node.host, { name: node.host, nodes: [] });
		node.host = hosts.get(node.host);
		if (node.host)
			node.host.nodes.push(node);
	}
	fabric.hosts = [...hosts.values()];
	for (const host of fabric.hosts)
		register(host, "host", fabric, `host/${encodeURIComponent(host.name)}`);
}

/* The link, or else the node, that a finding or an episode names. */
function locate(fabricName, named) {
	for (const fabric of named ? fabrics : []) {
		const node = `${fabric.name}/${named.guid}`;

		if ((!fabricName || fabricName === fabric.name) && addressed.has(node))
			return addressed.get(`${node}/${named.port}`) || addressed.get(node);
	}
	return undefined;
}

/* One that has been retired is only in the past. */
function shortName(fabricName, named) {
	return (addressed.get(`${fabricName}/${named.guid}`) || { short: named.name }).short;
}

function findingMark(finding) {
	if (finding.severity === "note")
		return undefined;
	if (finding.severity === "unknown" || UNSEEN_KINDS.has(finding.kind))
		return "unseen";
	return finding.severity === "critical" ? "fault" : "warn";
}

function setMark(thing, own) {
	const { stale, unwatched } = thing.fabric;
	const found = thing.found.map(({ finding }) => findingMark(finding));

	thing.mark = unwatched ? "unseen" :
		worst([...thing.muted ? ["muted"] : own, ...found, stale && "unseen"]);
}

/* A lost switch stands out: its neighbours have only a warning for it. */
function linkMarkAt({ link, far }) {
	return far && far.node.lost && far.node.tier && link.mark === "fault" ? "warn" : link.mark;
}

fabrics.forEach(join);
for (const finding of facts.findings) {
	for (const item of finding.items) {
		item.finding = finding;
		item.target = locate(finding.fabric, item.node);
		if (item.target)
			item.target.found.push(item);
	}
}
for (const [rank, episode] of (facts.report ? facts.report.episodes : []).entries()) {
	episode.rank = rank;
	episode.target = locate(episode.fabric, episode.node);
	if (episode.target)
		episode.target.episodes.push(episode);
}
for (const fabric of fabrics) {
	for (const link of fabric.links) {
		const down = link.broken && (link.state === "DOWN" || !link.unseen);

		setMark(link, [down && "fault", link.slow && "warn", link.unseen && "unseen"]);
	}
	for (const node of fabric.nodes) {
		setMark(node, [node.lost && "fault"]);
		node.overall = worst([node.mark, ...node.ends.map(linkMarkAt)]);
	}
	for (const host of fabric.hosts)
		host.overall = worst(host.nodes.map(node => node.overall));
}
