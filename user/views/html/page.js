// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
// Elements, words and numbers for both reports. Names are hostile: they only ever become text nodes.
"use strict";

const data = JSON.parse(document.getElementById("data").textContent);
const main = document.querySelector("main");
const COLOURS = 8;
const TABLE_ROWS = 12;
const PROCESS_KEYS = ["pid", "comm", "app", "uid", "pid_generation", "cgroup"];
const BY_ENGINE = "By engine. Engines work side by side, so a bar can pass 100%.";
const STAGES = ["wait-fence", "wait-apply", "wait-flip", "on-screen"];

// Controls and direction marks would hide or reorder the text around them.
function printable(text) {
	return String(text).replace(/[\p{Cc}\p{Bidi_Control}\p{Zl}\p{Zp}]/gu,
		character => "\\u" + character.codePointAt(0).toString(16).padStart(4, "0"));
}

function fill(node, attributes, children) {
	for (const [name, value] of Object.entries(attributes))
		node.setAttribute(name, value);
	for (const child of children.flat(Infinity))
		if (child || child === 0)
			node.append(child instanceof Node ? child : printable(child));
	return node;
}

const html = (tag, attributes = {}, ...children) =>
	fill(document.createElement(tag), attributes, children);
const svg = (tag, attributes = {}, ...children) =>
	fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
const faint = (...children) => html("span", { class: "faint" }, children);
const colour = number => `var(--c${number % COLOURS})`;
const swatch = paint => html("span", { class: "swatch", style: `background: ${paint}` });

const sum = values => values.reduce((total, value) => total + value, 0);
const most = values => values.reduce((a, b) => Math.max(a, b), -Infinity);
const least = values => values.reduce((a, b) => Math.min(a, b), Infinity);

function groupBy(items, keyOf) {
	const groups = new Map();
	for (const item of items) {
		const key = keyOf(item);
		(groups.get(key) ?? groups.set(key, []).get(key)).push(item);
	}
	return [...groups];
}

function scaled(value, step, units) {
	let unit = 0;
	for (; value >= 999.5 && unit + 1 < units.length; unit++)
		value /= step;
	return `${value >= 99.95 ? Math.round(value) : unit ? value.toPrecision(3) : +value.toFixed(1)} ${units[unit]}`;
}

const time = seconds => seconds ? scaled(seconds * 1e9, 1000, ["ns", "µs", "ms", "s"]) : "0 s";
const hertz = value => scaled(value, 1000, ["Hz", "kHz", "MHz", "GHz"]);
const whole = value => Math.round(value).toLocaleString("en");
const percent = share => (share && share < 0.001 ? (100 * share).toPrecision(1) : (100 * share).toFixed(1)) + "%";
const perSecond = rate => (rate >= 100 ? whole(rate) : +rate.toPrecision(3)) + "/s";

// The unit of a counter or a gauge is the end of its name.
function amount(name, value) {
	if (/_seconds(_total)?$/.test(name))
		return time(value);
	if (name.endsWith("_bytes"))
		return scaled(value, 1024, ["B", "KiB", "MiB", "GiB", "TiB"]);
	if (name.endsWith("_celsius"))
		return `${value.toFixed(1)} °C`;
	return name.endsWith("_hertz") ? hertz(value) : whole(value);
}

const rate = (name, value) => name.endsWith("_seconds_total") ? percent(value) : perSecond(value);
const capital = text => text[0].toUpperCase() + text.slice(1);
const titleOf = name => data.metrics[name].title;

const everySeries = (data.dump ?? data.diff).series;
const severalGpus = new Set(everySeries.map(series => series.labels.gpu).filter(Boolean)).size > 1;

function processName({ comm, app, pid, pid_generation: generation }) {
	const name = pid !== undefined || !app ? comm ?? app : !comm || app.includes(comm) ? app : `${comm} [${app}]`;
	const owner = pid === undefined ? "" : /^\d/.test(pid) && !name ? `pid ${pid}` : `(${pid})`;
	return [name, owner, generation && `#${generation}`].filter(Boolean).join(" ");
}

// All labels but the process's, from the whole to the part.
function placeName(series, without = []) {
	const first = ["gpu", "card", "crtc", "engine", "source", "cause", "reason"];
	const labels = series.labels, perProcess = data.metrics[series.name].per_process;
	return [...new Set([...first, ...Object.keys(labels)])]
		.filter(key => key in labels && !without.includes(key) && (key !== "gpu" || severalGpus))
		.filter(key => !perProcess || !PROCESS_KEYS.includes(key))
		.map(key => key === "hertz" ? hertz(+labels[key]) :
			key === "crtc" || key === "uid" ? `${key} ${labels[key]}` : labels[key])
		.join(" ");
}

function seriesName(series, without = []) {
	const name = [processName(series.labels), placeName(series, without)].filter(Boolean).join(", ");
	return (name || series.labels.gpu || "all") + (series.estimate ? " (estimate)" : "");
}

const APP_HEADINGS = ["frames", "fps", "1% low", "longest", "GPU time per frame", "late", "pauses"];
const fps = rate => rate?.toFixed(1) ?? "-";
const appName = app => processName(app.labels) || "all";
const appCells = app => [whole(app.frames), fps(app.fps), fps(app.low_fps),
	...[app.longest_seconds, app.gpu_seconds_per_frame].map(seconds => seconds === undefined ? "-" : time(seconds)),
	...[app.late, app.pauses].map(count => html("span", { class: count ? "worse" : "" }, whole(count)))];

function contextText(key, value) {
	if (key === "frequency_hertz" && typeof value === "number")
		return hertz(value);
	if (Array.isArray(value))
		return value.map(item => contextText("", item)).join(" ");
	if (value && typeof value === "object")
		return Object.entries(value).map(([name, item]) => `${name}=${contextText(name, item)}`).join(" ");
	return String(value);
}

function runText(run) {
	return time(run.duration_seconds) + (run.start_time ? ` from ${run.start_time}` : " of a trace") +
		(run.context.simulated === true ? ", on a simulated GPU" : "");
}

// The first `names` columns are text and the rest are numbers. A long table opens on request.
function table(headings, names, items, cellsOf, limit = TABLE_ROWS) {
	const cell = tag => (content, column) => html(tag, column < names ? {} : { class: "number" }, content);
	const row = item => html("tr", {}, cellsOf(item).map(cell("td")));
	const body = html("tbody", {}, items.slice(0, limit).map(row));
	const more = html("button", {}, `Show all ${whole(items.length)}`);
	more.onclick = () => {
		items.slice(limit).forEach(item => body.append(row(item)));
		more.remove();
	};
	return items.length > 0 && html("div", { class: "scroll" },
		html("table", {}, html("thead", {}, html("tr", {}, headings.map(cell("th")))), body),
		items.length > limit && more);
}

const tile = (value, caption, kind = "") =>
	html("div", { class: "tile" }, html("b", { class: kind }, value), faint(caption));

const FINDINGS_AT_FIRST = 4;

// Each with its sentence what to try, and its figures. `mark` goes before a sentence.
function findingList(findings, mark = () => "") {
	const entry = finding => html("li", { class: finding.change === "gone" ? "gone" : finding.severity },
		html("b", { class: "severity" }, finding.severity),
		html("div", {}, html("p", {}, mark(finding), finding.summary, finding.estimate && faint(" (estimate)")),
			finding.severity !== "info" && finding.run !== "a" && html("p", { class: "advice" }, html("b", {}, "Try: "), finding.advice),
			html("small", {}, faint([finding.code,
				...finding.evidence.map(({ name, value }) => `${name} ${+value.toPrecision(4)}`)].join(" · ")))));
	const list = html("ol", { class: "findings" }, findings.slice(0, FINDINGS_AT_FIRST).map(entry));
	const more = html("button", {}, `Show all ${findings.length}`);
	more.onclick = () => {
		list.append(...findings.slice(FINDINGS_AT_FIRST).map(entry));
		more.remove();
	};
	return findings.length > 0 && [list, findings.length > FINDINGS_AT_FIRST && more];
}

const navigation = html("nav");

// A section with no content is left out.
function section(id, title, help, ...content) {
	if (!content.flat(Infinity).some(Boolean))
		return;
	navigation.append(html("a", { href: `#${id}` }, title));
	main.append(html("section", { id }, html("h2", {}, title), help && html("p", {}, faint(help)), content));
}

const tip = document.body.appendChild(html("div", { id: "tip", hidden: "" }));

// Each line is text or an array of nodes. With no lines, the tip goes away.
function showTip(event, lines) {
	tip.hidden = !lines;
	if (!lines)
		return;
	tip.replaceChildren(...lines.filter(Boolean).map(line => html("div", {}, line)));
	const beside = (at, size, room) => Math.max(0, at + 14 + size > room ? at - 14 - size : at + 14);
	tip.style.left = tip.style.top = 0;
	const { width, height } = tip.getBoundingClientRect();
	tip.style.left = beside(event.clientX, width, document.documentElement.clientWidth) + "px";
	tip.style.top = beside(event.clientY, height, innerHeight) + "px";
}

function withTip(node, linesAt) {
	node.onpointermove = node.onpointerdown = event => showTip(event, linesAt(event));
	node.onpointerleave = () => showTip();
	return node;
}
