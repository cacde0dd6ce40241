// SPDX-License-Identifier: MIT
// The selected function: its callers and callees, and its source beside its instructions.
"use strict";

function relative(arc) {
	return element("div", {}, shareCell("span", arc.total),
		element("span", { className: "faint" }, arc.calls ? counted(arc.calls, callNoun) : "call not traced"),
		functionLink(arc.other));
}

function showRelatives(box, arcs) {
	fill(box, arcs.length ? arcs.sort((a, b) => b.total - a.total).map(relative) :
		[element("p", { className: "faint" }, "None was seen.")]);
}

function showFacts(chosen, timeline) {
	const times = chosen.duration;
	const facts = [`${cost(chosen.self)} in itself (${percent(chosen.self)}), ` +
		`${number(chosen.total)} with its callees (${percent(chosen.total)}). `];

	if (!data.event)
		facts.push(`${counted(chosen.calls, "call")}. `);
	if (times) {
		const call = { thread: times.thread, start: times.start, length: times.max };

		facts.push(element("a", { id: "slowest", href: "#timeline-section", onclick: () => timeline.visit(call) },
			`Show the slowest, ${duration(times.max)}, in the timeline.`));
		if (times.partial)
			facts.push(" That leaves out calls that were not traced whole, which may have taken longer.");
	}
	fill(byId("code-facts"), facts);
}

// `count` is undefined for a line that has no code.
function listingRow(count, hottest, label, ...contents) {
	const cell = element("span", { className: "count" },
		count ? number(count) : count === 0 && !data.event && "–");

	cell.style.setProperty("--warmth", count ? 0.08 + 0.6 * count / hottest : 0);
	return element("div", { className: count === 0 && !data.event ? "idle" : "" },
		cell, element("span", { className: "number" }, label), ...contents);
}

const remark = text => element("div", { className: "remark" }, text);

// Marks a source line and its instructions, and scrolls to them.
function chooseLine(line, instruction) {
	for (const box of [byId("source"), byId("disassembly")]) {
		const rows = [...box.children].filter(row => line ? row.line === line : row === instruction);

		[...box.querySelectorAll(".chosen")].forEach(row => row.classList.remove("chosen"));
		rows.forEach(row => row.classList.add("chosen"));
		if (rows.length)
			reveal(box, rows.includes(instruction) ? instruction : rows[0]);
	}
}

function followJump(event, address) {
	const row = [...byId("disassembly").children].find(each => each.address === address);

	event.stopPropagation();
	if (row)
		chooseLine(row.line, row);
}

function targetLink(target) {
	const times = target.count ? `${number(target.count)}× ` : "";

	if (target.index < 0)
		return element("a", { onclick: event => followJump(event, target.address) },
			`→ ${times}${target.address}`);
	return functionLink(functions[target.index], `→ ${times}${functions[target.index].name}`);
}

// The share is 0% only for never, and 100% only for always.
function takenText({ taken, count }) {
	const share = 100 * taken / count;

	return `taken ${taken && taken < count ? Math.min(Math.max(share, 0.1), 99.9).toFixed(1) : share}%`;
}

// Each row has five numbers, and two lines of text: the instruction, and a remark if it is inlined.
function instructionsOf({ code, address }) {
	const label = offset => (BigInt(address) + BigInt(offset)).toString(16);
	const texts = code.texts.split("\n");
	const rows = records(code.rows, ["offset", "count", "taken", "line", "skipped"]).map((row, i) => ({
		...row,
		address: label(row.offset),
		line: row.line < 0 ? undefined : row.line,
		text: texts[2 * i],
		inlined: texts[2 * i + 1],
		targets: [],
	}));

	for (const target of records(code.targets, ["row", "index", "offset", "count"]))
		rows[target.row].targets.push({ ...target, address: label(target.offset) });
	return rows;
}

function* instructionRows(instructions, hottest) {
	for (const each of instructions) {
		if (each.skipped)
			yield remark(`… ${counted(each.skipped, "instruction")} left out`);
		if (each.inlined)
			yield remark(each.inlined);
		const row = listingRow(each.count, hottest, each.address, element("span", {}, each.text),
			each.taken >= 0 && each.count > 0 && element("span", { className: "faint" }, takenText(each)),
			...each.targets.map(targetLink));

		yield Object.assign(row, {
			address: each.address,
			line: each.line,
			count: each.count,
			onclick: ({ target }) => target.href || chooseLine(each.line, row),
		});
	}
}

// A line ran as often as its most frequent instruction, and has the samples of them all.
function* sourceRows(code) {
	const counts = new Map(), combine = data.event ? (a, b) => a + b : Math.max;
	let previous;

	for (const { line, count } of code.instructions)
		counts.set(line, combine(counts.get(line) ?? 0, count));
	const hottest = Math.max(...counts.values());

	for (const [line, text] of code.lines) {
		if (line > previous + 1)
			yield remark("…");
		previous = line;
		yield Object.assign(listingRow(counts.get(line), hottest, String(line), element("span", {}, text ?? "")),
			{ line, onclick: () => chooseLine(line) });
	}
}

function showListings(chosen) {
	const code = chosen.code && { ...chosen.code, instructions: instructionsOf(chosen) };
	const box = byId("disassembly");

	byId("source-pane").hidden = !code?.file;
	if (!code) {
		fill(box, [element("p", { className: "faint" }, data.code_cut ?
			"Summarised: this function's code is not on the page. tracetool annotate shows it." :
			"This function's code is not available.")]);
		return;
	}
	const hottest = code.instructions.reduce((most, each) => Math.max(most, each.count), 0);

	byId("source-title").textContent = code.file;
	fill(byId("source"), sourceRows(code));
	fill(box, instructionRows(code.instructions, hottest));
	if (code.skipped)
		box.append(remark(`… ${counted(code.skipped, "instruction")} left out`));
	const first = [...box.children].find(row => row.count === hottest);

	chooseLine(first?.line, first);
}

function codeNote(code) {
	if (!code)
		return "";
	return [
		data.event ? "Counts are samples." : "Counts are executions, and – marks code that never ran.",
		!code.file && "There are no source lines: build with -g, or export with --debug.",
		code.file && code.lines.every(([, text]) => text === null) &&
			"The source file was not found: export with --source.",
	].filter(Boolean).join(" ");
}

function showCode(timeline) {
	selection.listeners.push(chosen => {
		byId("code-title").textContent = chosen.name;
		byId("code-image").textContent = `at ${chosen.address} in ${data.images[chosen.image]}`;
		byId("code-note").textContent = codeNote(chosen.code);
		showFacts(chosen, timeline);
		showRelatives(byId("callers"), chosen.callers);
		showRelatives(byId("callees"), chosen.callees);
		showListings(chosen);
	});
}
