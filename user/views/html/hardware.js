// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
// The figures that are made of hardware counters: a table for each GPU, and one for its processes.

const FACETS = {
	hardware_per_second: "per second", hardware_per_frame: "per frame",
	hardware_use_ratio: "use", hardware_exact_ratio: "exact",
	process_hardware_per_second: "per second", process_hardware_per_frame: "per frame",
	process_hardware_use_ratio: "use",
};

// The report leaves these, and the counts behind them, out of its general tables.
const isHardware = series => series.name in FACETS || series.name === "hardware_exact_total" ||
	(series.name === "hardware_counter_total" && everySeries.some(each => each.name in FACETS));

function hardwareValue(series, value) {
	if (series.name.endsWith("_ratio"))
		return percent(value);
	if (series.labels.figure.endsWith("_bytes"))
		return amount("_bytes", value);
	return value < 1e5 ? whole(value) : scaled(value, 1000, ["", "k", "M", "G", "T"]);
}

const heldAwake = (context, lead = "") => Object.entries(context.counted_gpus ?? {})
	.filter(([, gpu]) => gpu?.holds_awake === true).map(([name]) => html("p", { class: "worse" },
		`${lead}Reading its counters held ${name} awake: its power figures are not the usual.`));

// `cellsOf` gives the cells of one series, or of none, under `headings`.
function hardwareSection(facetsOf, headings, cellsOf) {
	const owners = groupBy(everySeries.filter(series => series.name in FACETS),
		series => [processName(series.labels), series.labels.gpu].filter(Boolean).join(" on ") || "all GPUs");
	const isProcess = ([, members]) => !!processName(members[0].labels);
	section("hardware", "Hardware counters", "Use is a figure's part of what it could be. Exact is the part " +
		"that was counted while one process had the job slot; the rest is shared out, and marked ~.",
	owners.sort((a, b) => isProcess(a) - isProcess(b)).map(([owner, members], at) => {
		const facets = facetsOf(Object.keys(FACETS).filter(name => members.some(series => series.name === name)));
		const find = (name, figure) => members.find(series => series.name === name && series.labels.figure === figure);
		const entry = html("details", {}, html("summary", {}, html("b", {}, owner)),
			table(["", ...facets.flatMap(headings)], 1, Object.entries(data.hardware_figures), ([figure, title]) =>
				[title, ...facets.flatMap(name => cellsOf(find(name, figure)))], Infinity));
		entry.open = at < 3;
		return entry;
	}));
}
