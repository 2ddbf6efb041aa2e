// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
// The report of one run: who had the GPU, the frames, each distribution, and where the data came from.

const dump = data.dump;
dump.series.forEach((series, at) => Object.assign(series, data.figures[at]));
const CURVES_AT_FIRST = 6;

const named = name => dump.series.filter(series => series.name === name && (series.value || series.count));
const rateOf = series => series.rate ?? 0;

function findings() {
	const { list, all_clear: allClear } = data.findings;
	return html("section", { id: "findings" }, allClear ?
		html("h2", { class: list.length ? "better" : "" }, allClear) : [html("h2", {}, "What is wrong"), findingList(list)]);
}

function summary() {
	const flips = named("flips_total"), late = sum(named("late_frames_total").map(series => series.value));
	const runs = named("job_run_seconds");
	return html("div", { class: "tiles" },
		(dump.apps ?? []).slice(0, 2).map(app => tile(fps(app.fps), `fps: ${appName(app)}`)),
		named("gpu_busy_seconds_total").map(series => tile(percent(rateOf(series)), `busy: ${seriesName(series)}`)),
		runs.length > 0 && tile(perSecond(sum(runs.map(rateOf))), "job runs"),
		flips.map(series => tile(perSecond(rateOf(series)), `flips: ${seriesName(series)}`)),
		(flips.length > 0 || late > 0) && tile(whole(late), "late frames", late ? "worse" : ""));
}

function apps() {
	section("apps", "Apps", "Each by its own frames, from its first to its last.",
		table(["", ...APP_HEADINGS], 1, dump.apps ?? [], app => [appName(app), ...appCells(app)]),
		bars("What its thread did in the mean frame", "time", time,
			stacks(named("app_frame_cpu_seconds"), series => seriesName(series, ["state"]), "state", series => series.mean)));
}

function timeByProcess() {
	const byOwner = name => longestFirst(stacks(named(name), series => seriesName(series, ["engine"]), "engine", rateOf));
	const shares = name => bars(data.metrics[name].help, "share of the time", percent, byOwner(name));
	const byEngine = byOwner("engine_busy_seconds_total");
	// With one engine each, the unions are the same bars.
	const addsNothing = byEngine.length > 0 && byEngine.every(row => row.parts.length === 1 && row.parts[0].name);
	section("time", "Time by process", "", bars(BY_ENGINE, "share of the time", percent, byEngine),
		!addsNothing && shares("process_busy_seconds_total"),
		shares("group_resident_seconds_total"), shares("uid_busy_seconds_total"));
}

function frames() {
	const toScreen = named("flip_stage_seconds").filter(series => series.labels.stage !== "on-screen");
	const causes = (name, title) => bars(title, "late frames", count => Number.isInteger(count) ? whole(count) : "",
		longestFirst(stacks(named(name), series => seriesName(series), "", series => series.value, "var(--worse)")));
	section("stages", "The mean frame", "", bars("Its stages, from the request to the screen", "time", time,
		stacks(toScreen, series => seriesName(series, ["stage"]), "stage", series => series.mean)));
	section("late", "Late frames", data.metrics.late_frames_total.help,
		causes("app_late_frames_total", "Of apps, by cause"), causes("late_frames_total", "By cause"),
		table(["at", "the worst and the latest"], 2, data.late_lines, ([at, line]) =>
			[`${at.toFixed(3)}\u00a0s`, line], 8));
}

// The intervals come grouped by name, since processes come and go.
function overTime(name) {
	const within = interval => interval.series.filter(series => series.name === name);
	const names = groupBy(data.intervals.flatMap(within), series => seriesName(series)).map(([each]) => each).sort();
	const chooser = html("select", { "aria-label": "series of the heat map" },
		["all", ...names].map(each => html("option", {}, each)));
	const holder = html("div");
	chooser.onchange = () => {
		const chosen = series => !chooser.selectedIndex || seriesName(series) === names[chooser.selectedIndex - 1];
		// Joined runs each start at 0, so the columns go by their lengths.
		let reached = data.intervals[0].offset_seconds;
		holder.replaceChildren(heatMap(titleOf(name), data.intervals.map(interval => ({
			start: reached,
			end: reached += interval.duration_seconds,
			buckets: within(interval).filter(chosen).flatMap(series => series.buckets).sort((a, b) => a[0] - b[0]),
		}))));
	};
	if (names.length)
		chooser.onchange();
	return [names.length > 1 && html("label", { class: "chooser" }, faint("show "), chooser), holder];
}

// A series keeps its colour from one metric to the next, unless a larger one there has taken it.
const colourOf = new Map();

function distributions(name) {
	const taken = new Set();
	const curves = named(name).sort((a, b) => b.sum - a.sum).map((series, at) => {
		const title = seriesName(series);
		const number = [colourOf.get(title), ...Array(COLOURS).keys()].find(each => each >= 0 && !taken.has(each)) ?? at;
		taken.add(number);
		colourOf.set(title, colourOf.get(title) ?? number);
		return { ...series, name: title, paint: colour(number), shown: at < CURVES_AT_FIRST };
	});
	const holder = html("div");
	const draw = () => holder.replaceChildren(plots(titleOf(name), curves.filter(curve => curve.shown)) || "");
	const cells = curve => {
		const box = html("input", { type: "checkbox", style: `accent-color: ${curve.paint}` });
		box.checked = curve.shown;
		box.onchange = () => {
			curve.shown = box.checked;
			draw();
		};
		return [html("label", {}, box, curve.name), whole(curve.count),
			...[curve.mean, curve.p50, curve.p90, curve.p99, curve.max].map(time)];
	};
	if (!curves.length)
		return;
	draw();
	section(name, capital(titleOf(name)), `${name}: ${data.metrics[name].help}`,
		table(["", "count", "mean", "p50", "p90", "p99", "max"], 1, curves, cells), holder, overTime(name));
}

function powerAndClock() {
	const shares = (name, key) => bars(data.metrics[name].help, "share of the time", percent,
		stacks(named(name), series => seriesName(series, [key]), key, rateOf));
	section("power", "Power and clock", "",
		shares("power_state_seconds_total", "state"), shares("frequency_seconds_total", "hertz"));
}

function counters() {
	const rows = dump.series.filter(series => series.value && series.name !== "anomalies_total" && !isHardware(series));
	section("counters", "Counters and gauges", "", table(["", "", "value", "rate"], 2, rows, series => [
		titleOf(series.name), seriesName(series), amount(series.name, series.value),
		series.kind === "counter" ? rate(series.name, rateOf(series)) : ""]));
}

function origin() {
	section("origin", "Where this comes from", "",
		table(["context", ""], 2, Object.entries(dump.context), ([key, value]) => [key, contextText(key, value)], 40),
		table(["source", "state", "feed", ""], 4, dump.sources.filter(source => !source.absent), source => [
			source.name, source.state, source.feed, [source.why, source.remedy].filter(Boolean).join("; ")], 40),
		table(["anomaly", "count"], 1, named("anomalies_total"), series => [seriesName(series), whole(series.value)]));
}

main.append(html("h1", {}, "gpu-top hist"), html("p", {}, runText(dump),
	dump.context.labels && faint(" · ", contextText("labels", dump.context.labels))), findings(), summary(), navigation);
if (!dump.series.some(series => series.value || series.count))
	main.append(html("p", {}, "Nothing happened in this time, or nothing fits the filter."));
main.append(...heldAwake(dump.context));
apps();
timeByProcess();
hardwareSection(names => names, name => [FACETS[name]],
	series => [series ? (series.estimate ? "~" : "") + hardwareValue(series, series.value) : ""]);
frames();
Object.keys(data.metrics).filter(name => named(name)[0]?.kind === "histogram").forEach(distributions);
powerAndClock();
counters();
origin();
if (!data.intervals.length)
	main.append(html("p", {}, faint("With -i, or from a dump that was recorded with it, this report has heat maps over time.")));
