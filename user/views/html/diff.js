// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
// The report of two runs: the answer first, then the evidence. The series come worst first.

const diff = data.diff;
for (const named of [...diff.series, ...diff.felt, ...diff.rules.flatMap(rule => rule.broken_by)])
	if (named.comm)
		named.labels.comm = named.comm;
const SIDES = ["a", "b"];
const OPEN_AT_FIRST = 6;
const DOUBTS = {
	"sample-size": ["?", "too few samples to tell it from chance"],
	"bucket-width": ["=", "within a bucket's width (4.4%)"],
};

const pairs = diff.series.filter(series => !series.verdict.startsWith("only"));
const withVerdict = (...verdicts) => diff.series.filter(series => verdicts.includes(series.verdict));
const lacksSamples = judged => judged.verdict === "same" && judged.doubt === "sample-size";
const verdictOf = judged => html("span", { class: judged.verdict },
	lacksSamples(judged) ? "too few samples" : judged.verdict === "same" ? "within noise" : judged.verdict);
const sideName = side => [swatch(colour(SIDES.indexOf(side))), side.toUpperCase()];

// What stands for a series in one line.
const chiefStatistic = series => ({ histogram: "p50", counter: "rate", gauge: "value" })[series.kind];

function valueText(series, statistic, side) {
	const value = series[statistic][side];
	if (value === undefined)
		return "-";
	if (series.name in FACETS)
		return hardwareValue(series, value);
	if (statistic === "rate")
		return rate(series.name, value);
	return statistic === "count" ? whole(value) : amount(series.name, value);
}

function changeText(figure) {
	const change = figure.change_percent, [mark, why] = DOUBTS[figure.doubt] ?? [];
	if (figure.supported === undefined)
		return "-";
	const text = change === undefined ? "from 0" :
		(change > -0.05 ? "+" : "−") + Math.abs(change).toFixed(Math.abs(change) < 99.95 ? 1 : 0) + "%";
	return mark ? withTip(faint(`${text} ${mark}`), () => [why]) : html("b", {}, text);
}

const changeCells = (series, statistic) =>
	[...SIDES.map(side => valueText(series, statistic, side)), changeText(series[statistic])];

function outcome() {
	const value = (felt, side) => felt.labels ? felt[side]?.toFixed(1) ?? "-" :
		whole(felt[side]) + (felt.name === "late_frames" ? ` of ${whole(felt.frames[side])}` : "");
	const displays = diff.felt.filter(felt => felt.labels?.crtc).length / 2;
	const owner = ({ labels }) => !labels ? "" : !labels.crtc ? processName(labels) :
		displays > 1 ? `${labels.card ?? ""} crtc ${labels.crtc}` : "the screen";
	const fate = finding => html("span", { class: finding.verdict },
		finding.change === "unseen" ? `Seen only in ${finding.run.toUpperCase()}: ` : `${capital(finding.change)}: `);
	return html("section", { id: "outcome" }, html("h2", { class: diff.verdict }, diff.summary),
		table(["what the user feels", "", "A", "B", ""], 2, diff.felt, felt =>
			[felt.title, owner(felt), ...SIDES.map(side => value(felt, side)), verdictOf(felt)]),
		findingList(diff.findings, fate));
}

function tally() {
	const unclear = diff.series.filter(lacksSamples).length;
	const counted = (verdict, caption) => tile(whole(withVerdict(verdict).length), caption, withVerdict(verdict).length ? verdict : "");
	return html("div", { class: "tiles" }, counted("worse", "worse"), counted("better", "better"),
		counted("changed", "otherwise changed"), tile(whole(withVerdict("same").length - unclear), "within noise"),
		unclear > 0 && tile(whole(unclear), "too few samples"));
}

function rules() {
	section("rules", "Rules", "", table(["", "rule", "series"], 3, diff.rules, rule => [
		html("span", { class: rule.broken ? "worse" : "better" }, rule.broken ? "broken" : "kept"), rule.rule,
		[`by ${rule.broken_by.length || rule.matched} of ${rule.matched}`,
			rule.broken_by.slice(0, TABLE_ROWS).map(breach => html("div", {},
				seriesName({ name: rule.metric, labels: breach.labels }), ": ", changeText(breach)))]], 64));
}

function changes() {
	section("changes", "What changed", "The largest regression first. Each line gives the statistic that moved most.",
		table(["", "metric", "series", "statistic", "A", "B", "change"], 4, withVerdict("worse", "better", "changed"),
			series => [verdictOf(series), titleOf(series.name),
				[seriesName(series), series.note && html("div", {}, faint(series.note))],
				series.decided_by, ...changeCells(series, series.decided_by)], 20) ||
		html("p", {}, "Nothing changed by more than noise."));
}

function apps() {
	const rows = groupBy(SIDES.flatMap(side => diff[side].apps.map(app => ({ side, app }))), row => appName(row.app));
	section("apps", "Apps", "Each by its own frames, from its first to its last.",
		table(["", "", ...APP_HEADINGS], 2, rows.flatMap(([, sides]) => sides),
			({ side, app }) => [appName(app), sideName(side), ...appCells(app)]));
}

// A bar for A above one for B, with the longest pair first.
function sideBySide(name, statistic, key, keep = () => true) {
	const members = diff.series.filter(series => series.name === name && keep(series));
	const weight = ([, group]) => sum(group.map(series => most(SIDES.map(side => series[statistic][side] ?? 0))));
	return groupBy(members, series => seriesName(series, [key])).sort((a, b) => weight(b) - weight(a))
		.flatMap(([rowName, group]) => SIDES.flatMap(side => stacks(
			group.filter(series => side in series[statistic]), () => `${side.toUpperCase()}: ${rowName}`, key,
			series => series[statistic][side],
			!key && colour(SIDES.indexOf(side)))));
}

function circumstances() {
	const text = (key, value) => value === undefined ? faint("(none)") : contextText(key, value);
	section("context", "What differs in the circumstances", "",
		table(["", "A", "B"], 3, diff.differences, ({ key, a, b }) => [key, text(key, a), text(key, b)], 40),
		bars("Time at each clock", "share of the time", percent, sideBySide("frequency_seconds_total", "rate", "hertz")));
}

function shares() {
	section("time", "Time by process", "", [
		["engine_busy_seconds_total", BY_ENGINE],
		["group_resident_seconds_total"], ["uid_busy_seconds_total"],
	].map(([name, caption]) => bars(caption ?? data.metrics[name].help, "share of the time", percent,
		sideBySide(name, "rate", "engine"))));
	section("stages", "The mean frame", "", bars("Its stages, from the request to the screen", "time", time,
		sideBySide("flip_stage_seconds", "mean", "stage", series => series.labels.stage !== "on-screen")));
	section("late", "Late frames", data.metrics.late_frames_total.help,
		bars("By cause", "late frames a second", perSecond, sideBySide("late_frames_total", "rate", "")));
}

function comparison(series) {
	const statistics = ["count", "rate", "mean", "p50", "p90", "p99", "max"];
	const cells = side => side ?
		[sideName(side), ...statistics.map(statistic => valueText(series, statistic, side))] :
		["change", "", ...statistics.slice(1).map(statistic => changeText(series[statistic]))];
	return [series.note && html("p", {}, series.note), table(["", ...statistics], 1, [...SIDES, ""], cells),
		plots(titleOf(series.name), SIDES.map((side, at) => ({
			name: side.toUpperCase(), paint: colour(at), buckets: series.buckets[side],
			count: series.count[side], max: series.max[side] })))];
}

// There can be thousands, so each is drawn when it is first opened.
function distributions() {
	section("distributions", "Distributions", "", pairs.filter(series => series.kind === "histogram").map((series, at) => {
		const entry = html("details", {}, html("summary", {},
			html("b", {}, capital(titleOf(series.name))), `: ${seriesName(series)}: `, verdictOf(series)));
		entry.ontoggle = () => entry.children.length > 1 || fill(entry, {}, comparison(series));
		entry.open = !at || (at < OPEN_AT_FIRST && series.verdict !== "same");
		return entry;
	}));
}

function amounts() {
	section("counters", "Counters, as rates", "",
		table(["", "", "A", "B", "change"], 2, pairs.filter(series => series.kind !== "histogram" && !(series.name in FACETS)), series => [
			titleOf(series.name), seriesName(series), ...changeCells(series, chiefStatistic(series))], 20));
	for (const side of SIDES)
		section(`only-${side}`, `Only in ${side.toUpperCase()}`, "",
			table(["metric", "series", ""], 2, withVerdict(`only-in-${side}`), series => [
				titleOf(series.name), seriesName(series),
				(series.kind === "histogram" ? "p50 " : "") + valueText(series, chiefStatistic(series), side)]));
}

main.append(html("h1", {}, "gpu-top diff"),
	...SIDES.map(side => html("p", {}, html("b", {}, sideName(side)), ` ${diff[side].file}: `, faint(runText(diff[side])))),
	outcome(), tally(), navigation);
main.append(...SIDES.flatMap(side => heldAwake(diff[side].context, `${side.toUpperCase()}: `)));
rules();
changes();
apps();
circumstances();
shares();
distributions();
hardwareSection(names => [names.find(name => name.endsWith("_per_frame")) ?? names[0]],
	name => [`A, ${FACETS[name]}`, "B", "change"], series => series ? changeCells(series, "value") : ["", "", ""]);
amounts();
main.append(html("p", {}, faint(Object.values(DOUBTS).map(doubt => doubt.join(" ")).join(" · "))));
