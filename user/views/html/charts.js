// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
// The plots, as SVG. A curve is { name, paint, buckets, count, max }, with a dump's buckets.

const FIRST_BUCKET = data.buckets.first, LAST_BUCKET = data.buckets.last;
const BAR_ROWS = 16;
const HEAT_SHADES = 6;
const IDLE = ["off", "0 Hz"], GREY = COLOURS - 1;

const bound = index => 2 ** (index / 16);
const round = text => text.replace(/\.0+(?!\d)|(\.\d*[1-9])0+/, "$1");

// As in a dump's p50: equally far, in per cent, from both bounds.
const middle = index => 2 * bound(index - 1) * bound(index) / (bound(index - 1) + bound(index));

function bucketsText(first, last = first) {
	if (last >= LAST_BUCKET)
		return `over ${time(bound(first - 1))}`;
	return (first <= FIRST_BUCKET ? "up" : time(bound(first - 1))) + ` to ${time(bound(last))}`;
}

// An axis turns a value into its place, from 0 to 1, and back.
function linearAxis(title, low, high, label, roundUp = true) {
	const rough = (high - low || 1) / 5, power = 10 ** Math.floor(Math.log10(rough));
	const step = power * [1, 2, 5, 10].find(factor => factor * power >= rough * 0.999);
	const end = roundUp || high === low ? Math.max(low + step, Math.ceil(high / step - 1e-9) * step) : high;
	const ticks = [];
	for (let tick = Math.floor(low / step + 0.995); tick * step <= end + step / 1e6; tick++)
		ticks.push([tick * step, round(label(tick * step))]);
	return { title, ticks, place: value => (value - low) / (end - low), value: at => low + at * (end - low) };
}

// A spike of 100% would flatten a wide distribution beside it.
function rootAxis(title, high) {
	const ticks = [0, 0.01, 0.05, 0.1, 0.25, 0.5, 0.75, 1].filter(share => share <= high);
	return { title, ticks: ticks.map(share => [share, round(percent(share))]),
		place: share => Math.sqrt(share / high), value: at => at * at * high };
}

function logAxis(title, low, high) {
	const decades = Math.log10(high / low), ticks = [];
	const factors = decades > 2.6 ? [1] : decades > 1 ? [1, 2, 5] : [1, 1.5, 2, 3, 4, 5, 7];
	for (let power = Math.floor(Math.log10(low)); 10 ** power <= high; power++)
		for (const value of factors.map(factor => factor * 10 ** power))
			if (value >= low && value <= high)
				ticks.push([value, round(time(value))]);
	return { title, ticks, place: value => Math.log10(value / low) / decades, value: at => low * 10 ** (at * decades) };
}

// The buckets that some curves fill, with a margin, and at least two doublings of them.
function bucketRange(curves) {
	const first = least(curves.map(curve => curve.buckets[0][0])) - 1;
	const last = most(curves.map(curve => curve.buckets.at(-1)[0]));
	const margin = Math.max(3, Math.ceil((32 - (last - first)) / 2));
	return [first - margin, last + margin];
}

// Drawn at the width that the page gives it, so that its text keeps its size.
function figure(kind, caption, draw) {
	const holder = html("div");
	let drawnWidth = 0;
	new ResizeObserver(() => requestAnimationFrame(() => {
		if (holder.clientWidth && holder.clientWidth !== drawnWidth)
			holder.replaceChildren(draw(drawnWidth = holder.clientWidth));
	})).observe(holder);
	return html("figure", { class: kind }, html("figcaption", {}, caption), holder);
}

// Leaves out the labels that would run into the one before.
function xTicks(axis, toX, top, bottom) {
	let free = -Infinity;
	return axis.ticks.map(([value, label]) => {
		const x = toX(value), half = 4 * label.length, fits = x - half > free;
		free = fits ? x + half : free;
		return [svg("path", { class: "grid", d: `M${x} ${top}V${bottom}` }),
			fits && svg("text", { class: "x", x, y: bottom + 16, "text-anchor": "middle" }, label)];
	});
}

// `marks` gets functions from values to pixels; `linesAt` gets the values under the pointer.
function plot(width, xAxis, yAxis, marks, linesAt) {
	const height = 250, left = 70, right = width - 26, top = 10, bottom = height - 40;
	const toX = value => +(left + xAxis.place(value) * (right - left)).toFixed(1);
	const toY = value => +(bottom - yAxis.place(value) * (bottom - top)).toFixed(1);
	const cursor = svg("path", { class: "cursor" });
	const picture = svg("svg", { height, role: "img", "aria-label": `${yAxis.title} by ${xAxis.title}` },
		xTicks(xAxis, toX, top, bottom),
		yAxis.ticks.map(([value, label]) => [
			svg("path", { class: "grid", d: `M${left} ${toY(value)}H${right}` }),
			svg("text", { class: "y", x: left - 6, y: toY(value) + 4, "text-anchor": "end" }, label)]),
		svg("text", { x: (left + right) / 2, y: height - 4, "text-anchor": "middle" }, xAxis.title),
		svg("text", { transform: `translate(11 ${(top + bottom) / 2}) rotate(-90)`, "text-anchor": "middle" },
			yAxis.title),
		svg("g", { class: "marks" }, marks(toX, toY)), cursor);
	picture.addEventListener("pointerleave", () => cursor.removeAttribute("d"));
	return withTip(picture, event => {
		const box = picture.getBoundingClientRect(), x = event.clientX - box.left, y = event.clientY - box.top;
		const inside = x >= left && x <= right && y >= top && y <= bottom;
		cursor.setAttribute("d", inside ? `M${x} ${top}V${bottom}` : "");
		return inside && linesAt(xAxis.value((x - left) / (right - left)),
			yAxis.value((bottom - y) / (bottom - top)));
	});
}

const curveLine = (curve, text) => [swatch(curve.paint), `${curve.name}: ${text}`];
const countIn = (curve, index) => curve.buckets.find(bucket => bucket[0] === index)?.[1] ?? 0;

function outline(curve, toX, toY) {
	return curve.buckets.map(([index, count], at) =>
		(curve.buckets[at - 1]?.[0] === index - 1 ? "" : `M${toX(bound(index - 1))} ${toY(0)}`) +
		`V${Math.min(toY(0) - 2, toY(count / curve.count))}H${toX(bound(index))}` +
		(curve.buckets[at + 1]?.[0] === index + 1 ? "" : `V${toY(0)}`)).join("");
}

function distribution(title, curves) {
	const [first, last] = bucketRange(curves);
	const filled = [...new Set(curves.flatMap(curve => curve.buckets.map(bucket => bucket[0])))];
	const peaks = curves.map(curve => most(curve.buckets.map(bucket => bucket[1])) / curve.count);
	return figure("distribution", "Distribution", width => plot(width,
		logAxis(`${title} (log scale)`, bound(first), bound(last)),
		most(peaks) > 4 * least(peaks) ? rootAxis("share in the bucket (root scale)", most(peaks)) :
			linearAxis("share in the bucket", 0, most(peaks), percent),
		(toX, toY) => curves.map(curve => svg("path", {
			d: outline(curve, toX, toY), stroke: curve.paint, fill: curve.paint,
			"fill-opacity": 0.25, "stroke-width": 1.5 })),
		seconds => {
			// A bucket can be narrower than a pixel, so the nearest filled one answers.
			const away = index => Math.abs(index - 0.5 - 16 * Math.log2(seconds));
			const index = filled.reduce((a, b) => away(b) < away(a) ? b : a);
			return [html("b", {}, bucketsText(index)), ...curves.map(curve => {
				const count = countIn(curve, index);
				return count > 0 && curveLine(curve, `${whole(count)} (${percent(count / curve.count)})`);
			})];
		}));
}

// [the number of values up to here, their bucket's value]. The last value is known exactly.
function ranks(curve) {
	let seen = 0;
	return [...curve.buckets.map(([index, count]) =>
		[Math.min(seen += count, curve.count - 1), Math.min(middle(index), curve.max)]),
	[curve.count, curve.max]];
}

// Across, each step is one more nine: p90, p99, p99.9.
function tail(title, curves) {
	const [first, last] = bucketRange(curves);
	const reach = curve => Math.log10(curve.count) + 0.15;
	const nines = Math.max(1, most(curves.map(reach)));
	const nameOf = at => "p" + round((100 - 100 * 10 ** -at).toFixed(Math.max(0, Math.ceil(at) - 1)));
	const ticks = [Math.log10(2), ...Array(Math.floor(nines) + 1).keys()].sort((a, b) => a - b);
	const steps = (curve, toX, toY) => ranks(curve).filter(([rank]) => rank).map(([rank, seconds], at) =>
		(at ? "V" : `M${toX(0)} `) + toY(Math.max(seconds, bound(first))) + "H" +
		toX(Math.min(reach(curve), -Math.log10(1 - rank / curve.count)))).join("");
	return figure("tail", "Tail: the time that a share of the values stays under", width => plot(width,
		{ title: "percentile", ticks: ticks.map(at => [at, nameOf(at)]),
			place: at => at / nines, value: at => at * nines },
		logAxis(`${title} (log scale)`, bound(first),
			Math.max(bound(last), 1.1 * most(curves.map(curve => curve.max)))),
		(toX, toY) => curves.map(curve => svg("path", {
			d: steps(curve, toX, toY), stroke: curve.paint, fill: "none", "stroke-width": 2 })),
		at => [html("b", {}, nameOf(at)), ...curves.map(curve => curveLine(curve, at > reach(curve) ?
			"too few values" :
			time(ranks(curve).find(([rank]) => rank >= Math.max(1, (1 - 10 ** -at) * curve.count))[1])))]));
}

const plots = (title, curves) => curves.length > 0 &&
	html("div", { class: "plots" }, distribution(title, curves), tail(title, curves));

// A column is { start, end, buckets }. The shade is by the logarithm of the count.
function heatMap(title, columns) {
	const [first, last] = bucketRange(columns.filter(column => column.buckets.length));
	const span = Math.ceil((last - first) / 48), rowOf = index => Math.floor((index - first - 1) / span);
	const cells = columns.map(column => new Map(groupBy(column.buckets, bucket => rowOf(bucket[0]))
		.map(([row, buckets]) => [row, sum(buckets.map(bucket => bucket[1]))])));
	const fullest = most(cells.map(rows => most([...rows.values()])));
	const shadeOf = count => fullest > 1 ? Math.round((HEAT_SHADES - 1) * Math.log(count) / Math.log(fullest)) :
		HEAT_SHADES - 1;
	const paint = shade => `color-mix(in srgb, var(--c0) ${30 + 70 * shade / (HEAT_SHADES - 1)}%, var(--card))`;
	const marks = (toX, toY) => {
		const shapes = Array(HEAT_SHADES).fill("");
		columns.forEach(({ start, end }, at) => cells[at].forEach((count, row) => {
			shapes[shadeOf(count)] += `M${toX(start)} ${toY(bound(first + row * span))}H${toX(end)}` +
				`V${toY(bound(first + (row + 1) * span))}H${toX(start)}z`;
		}));
		return shapes.map((d, shade) => svg("path", { d, style: `fill: ${paint(shade)}`, "shape-rendering": "crispEdges" }));
	};
	return figure("heat", ["Over time: from 1 ", [...Array(HEAT_SHADES).keys()].map(shade => swatch(paint(shade))),
		`to ${whole(fullest)} in a cell`], width => plot(width,
		linearAxis("time from the start", columns[0].start, columns.at(-1).end, time, false),
		logAxis(`${title} (log scale)`, bound(first), bound(last)), marks,
		(when, seconds) => {
			const at = Math.max(0, columns.findLastIndex(column => column.start <= when));
			const row = rowOf(Math.ceil(16 * Math.log2(seconds)));
			return [html("b", {}, `at ${time(columns[at].start)} to ${time(columns[at].end)}`),
				`${bucketsText(first + row * span + 1, first + (row + 1) * span)}: ` +
				`${whole(cells[at].get(row) ?? 0)} of ${whole(sum([...cells[at].values()]))}`];
		}));
}

// A row is { name, parts: [{ name, value, paint }] }. Without a paint, a part gets that of its name.
function bars(caption, axisTitle, label, everyRow) {
	const rows = everyRow.slice(0, BAR_ROWS), totalOf = row => sum(row.parts.map(part => part.value));
	const kinds = [...new Set(rows.flatMap(row => row.parts.map(part => part.name)))];
	const working = kinds.filter(name => !IDLE.includes(name));
	const paintOf = ({ name, paint }) => paint || colour(IDLE.includes(name) ? GREY : working.indexOf(name));
	const axis = linearAxis(axisTitle, 0, most(rows.map(totalOf)), label);
	const legend = html("div", { class: "legend" }, kinds.filter(Boolean)
		.map(name => html("span", {}, swatch(paintOf({ name })), name)));
	const draw = width => {
		const left = Math.min(0.4 * width, 12 + 7.5 * most(rows.map(row => row.name.length)));
		const toX = value => left + axis.place(value) * (width - 70 - left), bottom = 24 * rows.length + 4;
		const room = Math.floor((left - 12) / 7.5 + 0.01);
		const bar = (row, at) => {
			const letters = [...row.name];
			let reached = 0;
			const piece = part => {
				const x = toX(reached), length = toX(reached += part.value) - x, text = label(part.value);
				return [svg("rect", { x, y: 4, height: 16, width: part.value && Math.max(1, length), fill: paintOf(part) }),
					row.parts.length > 1 && length > 9 * text.length &&
						svg("text", { class: "within", x: x + 4, y: 16 }, text)];
			};
			return withTip(svg("g", { class: "bar", transform: `translate(0 ${24 * at + 2})` },
				svg("rect", { width, height: 24, fill: "transparent" }),
				svg("text", { class: "name", x: left - 8, y: 16, "text-anchor": "end" },
					letters.length > room ? letters.slice(0, room - 1).join("") + "…" : row.name),
				row.parts.map(piece), svg("text", { x: toX(reached) + 6, y: 16 }, label(reached))),
			() => [html("b", {}, row.name), ...row.parts.map(part =>
				[swatch(paintOf(part)), (part.name && `${part.name}: `) + label(part.value)])]);
		};
		return svg("svg", { height: bottom + 38, role: "img", "aria-label": caption },
			xTicks(axis, toX, 0, bottom), rows.map(bar),
			svg("text", { x: (left + width - 70) / 2, y: bottom + 34, "text-anchor": "middle" }, axisTitle));
	};
	const cut = everyRow.length > BAR_ROWS ? `: the first ${BAR_ROWS} of ${whole(everyRow.length)}` : "";
	return rows.length > 0 && figure("bars", [caption + cut, legend], draw);
}

// One bar for each name that `rowName` gives, in parts by one label.
function stacks(everyone, rowName, key, valueOf, paint) {
	const order = ({ labels }) => key === "stage" ? STAGES.indexOf(labels.stage) :
		key === "hertz" ? -labels.hertz : +IDLE.includes(labels[key]);
	return groupBy(everyone, rowName).map(([name, members]) => ({
		name,
		parts: members.sort((a, b) => order(a) - order(b)).map(series => ({
			name: key === "hertz" ? hertz(+series.labels.hertz) : series.labels[key] ?? "",
			value: valueOf(series), paint })),
	}));
}

const longestFirst = rows => rows.map(row => [sum(row.parts.map(part => part.value)), row])
	.sort((a, b) => b[0] - a[0]).map(([, row]) => row);
