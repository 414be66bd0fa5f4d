// SPDX-License-Identifier: GPL-2.0
/* A link's past: one direction above the axis, and the other below. */
/* global duration, el, facts, percent, scaled, span, svg, time */
/* exported peakLoad, plots */
"use strict";

/* As in out/page_fabric.c. */
const TRACKS = ["load", "peak", "wait", "errors"], CODE_UNKNOWN = 255;
const CODES_PER_PERCENT = 2, CODES_PER_DOUBLING = 7;

const WIDTH = 420, LEFT = 38, HALF = 46, MARGIN = 6;
/* The axis of a longer period has dates; of a shorter one, seconds. */
const DATED_MS = 20 * 3600000, TIMED_MS = 10 * 60000;
const DOWN_KINDS = ["outage", "switch_lost", "node_lost"];

/* A value for each step; undefined where it is not known. */
function track(end, name) {
	const codes = atob(end.steps || "");

	return Array.from({ length: end.link.fabric.timeline.count }, (_, i) => {
		const code = codes.charCodeAt(i * TRACKS.length + TRACKS.indexOf(name));

		if (!(code < CODE_UNKNOWN))
			return undefined;
		return name === "load" || name === "peak" ? code / CODES_PER_PERCENT :
			2 ** (code / CODES_PER_DOUBLING) - 1;
	});
}

function most(values) {
	return values.reduce((a, b) => a === undefined || b > a ? b : a, undefined);
}

function peakLoad(end) {
	if (!("peak" in end))
		end.peak = most(track(end, "peak"));
	return end.peak;
}

function roundedUp(value) {
	const power = 10 ** Math.floor(Math.log10(value));

	return [1, 2, 5, 10].map(n => n * power).find(n => n >= value * 0.95);
}

const direction = end => `${end.node.short} → ${end.far ? end.far.node.short : "?"}`;
const about = value => (value > 10 ? "about " : "") + scaled(value);

const PLOTS = [
	{ title: "Load", unit: "mean, and peak as a line", area: "load", line: "peak", least: 100,
		side: direction, tick: percent, words: percent },
	{ title: "Congestion", unit: "peak wait ticks a second", area: "wait", least: 100000,
		side: direction, tick: scaled, words: about },
	{ title: "Errors", unit: "in each step", area: "errors", least: 10,
		side: end => `counted by ${end.node.short}`, tick: scaled, words: about },
];

class Plot {
	constructor(link, kind) {
		const middle = MARGIN + HALF;

		this.kind = kind;
		this.timeline = link.fabric.timeline;
		this.sides = link.ends.map(end => ({
			end, area: track(end, kind.area), line: track(end, kind.line || kind.area) }));
		this.top = kind.line ? kind.least :
			roundedUp(Math.max(kind.least, most(this.sides.flatMap(side => side.line)) || 0));
		this.cursor = svg("rect", { class: "cursor", y: MARGIN, height: 2 * HALF });
		this.readings = this.sides.map(() => el("b"));
		const caption = i => this.sides[i] &&
			el("div", "side", el("span", {}, kind.side(link.ends[i])), this.readings[i]);

		this.svg = svg("svg", { viewBox: `0 0 ${WIDTH} ${2 * middle}`, "aria-hidden": true },
			this.band("ground", this.timeline.from_ms, this.timeline.to_ms),
			this.sides.map((side, i) => this.half(side, i ? 1 : -1)),
			facts.report.gaps.filter(gap => gap.fabric === link.fabric.name)
				.map(gap => this.band("unknown", gap.from_ms, gap.to_ms)),
			[link, ...link.ends.map(end => end.node)].flatMap(thing => thing.episodes)
				.filter(episode => DOWN_KINDS.includes(episode.kind) &&
					(episode.target === link || !episode.node.port))
				.map(episode => this.outage(episode)),
			svg("path", { class: "axis", d: `M${LEFT} ${middle}H${WIDTH}` }),
			[-1, 0, 1].map(sign => svg("text", { x: LEFT - 5, y: middle + sign * (HALF - 3) + 4 },
				sign ? kind.tick(this.top) : "0")),
			this.cursor);
		this.element = el("figure", `plot ${kind.area}`,
			el("figcaption", {}, el("b", {}, kind.title), " ", el("span", "quiet", kind.unit)),
			caption(0), this.svg, caption(1));
	}

	x(ms) {
		const { from_ms: from, to_ms: to } = this.timeline;

		return LEFT + (WIDTH - LEFT) * Math.min(Math.max((ms - from) / (to - from), 0), 1);
	}

	edge(step) {
		return this.x(this.timeline.from_ms + step * this.timeline.step_ms);
	}

	band(name, from, to) {
		return to > this.timeline.from_ms && svg("rect", { class: name, y: MARGIN, height: 2 * HALF,
			x: Math.min(this.x(from), WIDTH - 2), width: Math.max(this.x(to) - this.x(from), 2) });
	}

	outage({ from_ms: from, to_ms: to }) {
		const x = Math.min((this.x(from) + this.x(to)) / 2, WIDTH - 5);

		return [this.band("down", from, to),
			svg("text", { class: "down", x, y: MARGIN + 12 }, "×")];
	}

	half({ area, line }, sign) {
		const zero = MARGIN + HALF;
		/* However little, it is more than nothing. */
		const y = value => zero +
			sign * (value && Math.max(Math.min(value / this.top, 1) * HALF, 1));
		const boxes = (values, to) => values.map((value, i) => to(value) === undefined ? "" :
			`M${this.edge(i)} ${zero}V${to(value)}H${this.edge(i + 1)}V${zero}z`).join("");
		const stairs = line.map((value, i) => value === undefined ? "" :
			(line[i - 1] === undefined ? "M" : "L") +
			`${this.edge(i)} ${y(value)}H${this.edge(i + 1)}`);

		return [
			svg("path", { class: "unknown",
				d: boxes(area, value => value === undefined ? zero + sign * HALF : undefined) }),
			svg("path", { class: "area", d: boxes(area, value => value ? y(value) : undefined) }),
			this.kind.line && svg("path", { class: "line", d: stairs.join("") }),
		];
	}

	/* With no step, the most of the whole period. */
	read(step) {
		const { words, line: hasPeak } = this.kind, whole = step === undefined;

		this.cursor.setAttribute("x", whole ? 0 : this.edge(step));
		this.cursor.setAttribute("width", whole ? 0 : this.edge(step + 1) - this.edge(step));
		this.sides.forEach(({ area, line }, i) => {
			const peak = whole ? most(line) : line[step];

			this.readings[i].textContent = peak === undefined ? "not known" :
				whole ? peak ? `up to ${words(peak)}` : "none" :
					hasPeak ? `${words(area[step])}, peak ${words(peak)}` : words(peak);
		});
	}
}

function hatching() {
	return svg("svg", { class: "patterns", "aria-hidden": true }, svg("pattern", {
		id: "hatch", width: 5, height: 5,
		patternUnits: "userSpaceOnUse", patternTransform: "rotate(45)",
	}, svg("rect", { width: 1.5, height: 5 })));
}

function plots(link) {
	const { from_ms: from, to_ms: to, step_ms: size, count: steps } = link.fabric.timeline;
	const all = PLOTS.map(kind => new Plot(link, kind)), when = el("p", "when");
	const tick = part => el("span", {}, time(from + part * (to - from))
		.slice(to - from > DATED_MS ? 5 : 11, to - from > TIMED_MS ? 16 : 19));
	const element = el("div", { class: "plots", tabindex: 0, role: "group", "aria-live": "polite",
		"aria-label": "Plots. The left and right arrows step through time." },
	hatching(), when, all.map(plot => plot.element), el("div", "ticks", [0, 0.5, 1].map(tick)),
	el("div", "legend", el("span", {}, el("i", "cell unread"), "not known"),
		el("span", {}, el("i", "cell fault", "×"), "down"),
		el("span", "quiet", `steps of ${duration(size)}`)));
	let step;
	const read = wanted => {
		step = wanted === undefined ? wanted : Math.min(Math.max(wanted, 0), steps - 1);
		when.textContent = step === undefined ? span(from, to) :
			span(from + step * size, Math.min(from + (step + 1) * size, to));
		all.forEach(plot => plot.read(step));
	};

	element.onpointermove = ({ clientX }) => {
		const box = all[0].svg.getBoundingClientRect();
		const part = ((clientX - box.left) / box.width * WIDTH - LEFT) / (WIDTH - LEFT);

		read(Math.floor(part * (to - from) / size));
	};
	element.onpointerleave = element.onblur = () => read(undefined);
	element.onkeydown = event => {
		const next = { ArrowLeft: step === undefined ? steps : step - 1,
			ArrowRight: step === undefined ? 0 : step + 1, Home: 0, End: steps }[event.key];

		if (next !== undefined && !event.altKey) {
			event.preventDefault();
			read(next);
		}
	};
	read(undefined);
	return element;
}
