// SPDX-License-Identifier: MIT
// The figures at the top, and the gaps.
"use strict";

function figure(label, value, className = "") {
	return element("div", {}, element("dt", {}, label), element("dd", { className }, value));
}

function describePlace(place) {
	const at = (address, symbol) => symbol ? `${address} <${symbol}>` : address;
	const end = place.highest === place.lowest ? "" : ` to ${at(place.highest, place.highest_symbol)}`;

	return `${number(place.count)} at ${at(place.lowest, place.lowest_symbol)}${end}, ` +
		`in ${place.image ?? "no image"}`;
}

function describeGap(gap) {
	const PLACES_SHOWN = 10;
	const sizes = [
		counted(gap.count, "gap"),
		gap.bytes && `${counted(gap.bytes, "byte")} of trace`,
		gap.instructions && counted(gap.instructions, "instruction"),
		gap.samples && counted(gap.samples, "sample"),
		gap.duration_ns && `${number(gap.duration_ns)} ns`,
	];

	return element("details", {},
		element("summary", {}, element("b", { className: "warn" }, gap.reason),
			`: ${gap.cause} (${sizes.filter(Boolean).join(", ")})`),
		element("p", {}, `What ran there is not counted on this page. Remedy: ${gap.remedy}.`),
		...gap.places.slice(0, PLACES_SHOWN).map(place =>
			element("p", { className: "faint" }, describePlace(place))));
}

function showSummary() {
	const gaps = data.gaps.reduce((sum, gap) => sum + gap.count, 0);
	const calls = functions.reduce((sum, each) => sum + each.calls, 0);

	document.title = `${baseName(data.input)} · tracetool`;
	byId("title").textContent = baseName(data.input) + (data.partial ? " (a part)" : "");
	byId("footer").textContent = `Made by tracetool ${data.version} from ${data.partial ? "a part of " : ""}${data.input}.`;
	fill(byId("figures"), [
		data.event ? figure(`Samples of ${data.event}`, number(data.samples)) :
			figure("Instructions", number(data.total)),
		data.cycles && figure("Cycles", number(data.cycles)),
		data.unit !== "instructions" && figure("Time", duration(data.span)),
		!data.event && figure("Calls", number(calls)),
		figure("Functions", number(data.function_count)),
		!data.event && figure("Threads", number(data.thread_count)),
		figure("Gaps", gaps ? number(gaps) : "None", gaps ? "warn" : ""),
	].filter(Boolean));
	fill(byId("gaps"), data.gaps.map(describeGap));
	selection.listeners.push(chosen => byId("selection").textContent = chosen.name);
}
