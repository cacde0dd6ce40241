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
	box.scrollTop = 0;
}

// The heading counts runs of the first instruction, and the callers count what the stacks show.
function callersNote({ calls, callers }) {
	const listed = callers.reduce((sum, arc) => sum + arc.calls, 0);

	if (data.event || listed === calls)
		return "";
	if (listed < calls)
		return `The caller of ${counted(calls - listed, "call")} is not in the trace, or not on this page.`;
	return `The callers made ${counted(listed, "call")}. The heading has ${number(calls)}: it counts only those ` +
		"in which the function's first instruction is known and was traced, and that were not a loop back to it.";
}

function showFacts(chosen, timeline) {
	const times = chosen.duration;
	const facts = [`${cost(chosen.self)} in itself (${percent(chosen.self)}), ` +
		`${number(chosen.total)} with its callees (${percent(chosen.total)}). `];

	if (!data.event)
		facts.push(`${counted(chosen.calls, "call")}. `);
	if (times) {
		const href = `${addressOf(chosen)}&call=${encodeURIComponent(chosen.key)}&at=timeline-section`;

		facts.push(Object.assign(link(`Show the slowest, ${duration(times.max)}, in the timeline.`, href,
			() => timeline.go(slowestCall(chosen))), { id: "slowest" }));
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

// Tab continues from the target.
function followJump(address) {
	const row = [...byId("disassembly").children].find(each => each.address === address);

	chooseLine(row.line, row);
	row.tabIndex = -1;
	row.focus({ preventScroll: true });
}

// `listed` has the addresses of the instructions that are on the page.
function targetLink(target, listed) {
	const arrow = `→ ${target.count ? `${number(target.count)}× ` : ""}`;

	if (target.index >= 0)
		return functionLink(functions[target.index], arrow + functions[target.index].name);
	if (!listed.has(target.address))
		return element("span", { className: "faint" }, `${arrow}${target.address} (left out)`);
	return link(arrow + target.address, `${addressOf(selection.current)}&at=code-section`,
		() => followJump(target.address));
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
	const listed = new Set(instructions.map(each => each.address));

	for (const each of instructions) {
		if (each.skipped)
			yield remark(`… ${counted(each.skipped, "instruction")} left out`);
		if (each.inlined)
			yield remark(each.inlined);
		const row = listingRow(each.count, hottest, each.address, element("span", {}, each.text),
			each.taken >= 0 && each.count > 0 && element("span", { className: "faint" }, takenText(each)),
			...each.targets.map(target => targetLink(target, listed)));

		yield Object.assign(row, {
			address: each.address,
			offset: each.offset,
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

// Marks the instruction at `offset`, or else the hottest.
function showListings(chosen, offset) {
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
	const rows = [...box.children], INSTRUCTION_BYTES = 4;
	const first = rows.findLast(row => row.offset <= offset && offset < row.offset + INSTRUCTION_BYTES) ??
		rows.find(row => row.count === hottest);

	chooseLine(first?.line, first);
}

function codeNote(code) {
	if (!code)
		return "";
	return sentences(
		data.event ? "Counts are samples." : "Counts are executions, and – marks code that never ran.",
		!code.file && "There are no source lines: build with -g, or export with --debug.",
		code.file && code.lines.every(([, text]) => text === null) &&
			"The source file was not found: export with --source.");
}

function showCode(timeline) {
	const heading = byId("code-heading"), section = byId("code-section");

	// The heading is outside its section, so that it can stay at the window's edge.
	new IntersectionObserver(entries => heading.classList.toggle("docked", !entries.at(-1).isIntersecting))
		.observe(section);
	selection.listeners.push((chosen, offset) => {
		byId("code-title").textContent = chosen.name;
		byId("code-image").textContent = `at ${chosen.address} in ${data.images[chosen.image]}`;
		byId("code-note").textContent = codeNote(chosen.code);
		showFacts(chosen, timeline);
		showRelatives(byId("callers"), chosen.callers);
		showRelatives(byId("callees"), chosen.callees);
		byId("callers-note").textContent = callersNote(chosen);
		showListings(chosen, offset);
		section.style.scrollMarginTop = `${heading.offsetHeight}px`;
	});
}
