// SPDX-License-Identifier: GPL-2.0
/* The verdict, the findings and the past; and what is chosen, which the address bar holds. */
/* global FabricMap, addressed, anchor, briefly, bullet, byId, details, duration, el, episodeItem,
   fabrics, facts, findingMark, span, startSearch, time */
"use strict";

const VERDICTS = { ok: "✓", warning: "!", critical: "×", unknown: "?" };
const FEW_ITEMS = 3, OLD_MS = 15 * 60000;
const OF_A_DUMP = "A dump has only the links that were up, and no counters: " +
	"lost nodes, errors and load are not known.";

const put = (id, ...children) => byId(id).replaceChildren(el("div", {}, children));
const fabricPrefix = name => name && fabrics.length > 1 && `${name}: `;

function showOrigin() {
	const source = ({ name, dump, observer, swept_ms: swept }) => dump ? `the dump ${dump}` :
		name + (observer ? ` through ${observer}` : "") + (swept ? `, swept ${time(swept)}` : "");
	const written = facts.snapshot ? `the snapshot ${facts.snapshot} of` : "written";

	byId("origin").textContent = [...fabrics.map(source),
		`${written} ${time(facts.written_ms)} ${facts.utc_offset}`,
		`ibfabric ${facts.version}`].join(" · ");
}

function showVerdict() {
	const status = facts.status.toUpperCase(), age = Date.now() - facts.written_ms;

	document.title = `${status}: ${facts.summary}`;
	byId("verdict").className = facts.status;
	put("verdict",
		el("span", { class: "sign", "aria-hidden": true }, VERDICTS[facts.status]),
		el("p", {}, el("strong", {}, status), " ", el("span", { id: "summary" }, facts.summary),
			fabrics.some(fabric => fabric.dump) && el("small", {}, OF_A_DUMP)),
		age > OLD_MS && el("b", "age", `This was ${duration(age)} ago`));
}

function showFindings() {
	const item = ({ target, text }) => el("li", {}, target ? anchor(target, text) : text);

	byId("findings").hidden = !facts.findings.length;
	put("findings", facts.findings.map(finding => el("div", "finding",
		bullet(findingMark(finding)),
		el("div", {},
			el("h3", {}, `${finding.severity}: `, fabricPrefix(finding.fabric), finding.text, " ",
				el("code", {}, finding.kind)),
			briefly(finding.items, FEW_ITEMS, item)))));
}

function gapItem(gap) {
	return el("li", {}, bullet("unseen"), el("div", {},
		el("b", {}, "gap in the record"), " ", fabricPrefix(gap.fabric), facts.gap_kinds[gap.kind],
		el("div", "quiet", span(gap.from_ms, gap.to_ms))));
}

function pastOf({ episodes, gaps, more_episodes: moreEpisodes, more_gaps: moreGaps }) {
	const kinds = [...new Set(episodes.map(episode => episode.kind))];
	const more = moreEpisodes + moreGaps;

	return [
		kinds.map(kind => briefly(episodes.filter(episode => episode.kind === kind), FEW_ITEMS,
			episode => episodeItem(episode))),
		!kinds.length && el("p", {}, "Nothing, in what was recorded."),
		!facts.snapshot && fabrics.filter(fabric => !fabric.timeline)
			.map(({ name }) => el("p", {}, `${name} has no record of this period.`)),
		briefly(gaps, FEW_ITEMS, gapItem),
		more > 0 && el("p", {}, `${more} more are not in this page; see 'ibfabric report --all'.`),
	];
}

function showPast() {
	const { report } = facts;

	put("past",
		el("div", "heading", el("h2", {}, "What happened"),
			report && el("span", "quiet", span(report.since_ms, report.until_ms))),
		report ? pastOf(report) :
			el("p", "quiet", "Not known: there is no history, or it cannot be read."));
}

const maps = fabrics.map(fabric => new FabricMap(fabric));
let cameFrom;

function showChosen() {
	const thing = addressed.get(location.hash.slice(1));
	let nodes = [], links = [];

	if (thing && thing.is === "link") {
		nodes = thing.ends.map(end => end.node);
		links = [thing];
	} else if (thing) {
		nodes = thing.nodes || [thing];
		links = nodes.flatMap(node => node.ends.map(end => end.link));
	}
	put("panel", details(thing));
	byId("panel").scrollTop = 0;
	maps.forEach(map => map.choose(nodes, links));
	return thing;
}

/* The keyboard follows into the details, and Escape leads back to where it was. */
function follow() {
	const panel = byId("panel"), beside = getComputedStyle(panel).position === "sticky";

	if (!panel.contains(document.activeElement))
		cameFrom = document.activeElement;
	if (!showChosen()) {
		if (cameFrom)
			cameFrom.focus();
		return;
	}
	const onMap = document.querySelector("[data-chosen=self]");

	panel.focus({ preventScroll: true });
	if (!beside)
		panel.scrollIntoView();
	else if (onMap && cameFrom === byId("search"))
		onMap.scrollIntoView({ block: "nearest" });
}

showOrigin();
showVerdict();
setInterval(showVerdict, 60000);
showFindings();
showPast();
put("maps", maps.map(map => map.element));
byId("page").hidden = false;
showChosen();
startSearch(thing => {
	if (location.hash.slice(1) === thing.address)
		follow();
	location.hash = thing.address;
});
window.addEventListener("hashchange", follow);
document.addEventListener("keydown", event => {
	if (event.key === "Escape" && event.target !== byId("search") && location.hash)
		location.hash = "-";
});
byId("unready").remove();
