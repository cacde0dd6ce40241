// SPDX-License-Identifier: MIT
// Why a flight recording was saved: the crash or the slow call, and what led to it.
"use strict";

const milliseconds = ns => `${number(ns / 1e6)} ms`;

function triggerCause(trigger) {
	const name = trigger.function ?? "the watched function";

	switch (trigger.kind) {
	case "crash":
		return `Crash: ${trigger.signal ?? "a signal"}` +
			(trigger.fault_address ? ` at address ${trigger.fault_address}` : "") +
			(trigger.function ? ` in ${name}` : "");
	case "duration":
		return `Slow call: ${name} took ${trigger.unfinished ? "at least " : ""}` +
			`${milliseconds(trigger.duration_ns)}, over the limit of ${milliseconds(trigger.limit_ns)}`;
	case "entry":
		return `Trigger: entry to ${name}`;
	case "signal":
		return `Trigger: ${trigger.signal ?? "a signal"} to the recorder`;
	default:
		return `Trigger: ${trigger.kind === "exit" ? "the end of the run" : "not known"}`;
	}
}

function triggerFacts(trigger) {
	const bytes = trigger.kept_bytes + trigger.overwritten_bytes;

	return sentences(
		trigger.pid && `In ${trigger.tid === null ? "" : `thread ${trigger.tid} of `}process ${trigger.pid}` +
			`${trigger.thread ? ` (${trigger.thread})` : ""}.`,
		trigger.overwritten_bytes ?
			`This page is of the last ${number(trigger.kept_bytes)} of ${number(bytes)} bytes of trace.` :
			"No trace was overwritten.");
}

function triggerDoubts(trigger) {
	return sentences(
		trigger.reached === false && "The trace does not reach that point: a gap or a filter hides it.",
		trigger.thread_guessed && "The thread is a guess from the trace.",
		trigger.ran_on && "The thread could not be stopped, so this may be a later hit of the probe.",
		trigger.kind === "duration" && trigger.reached && !trigger.tree && (trigger.switched ?
			"The thread switched stacks during that call, so it cannot be broken down." :
			"The trace does not hold all of that call: a gap hides some, or it needs a larger --buffer-size."));
}

// For a return address, the instruction is the call before it.
const instructionAt = place => Number(place.offset) - Boolean(place.returns);

function placeLink(place) {
	const text = place.text ?? `${place.address} (no code is mapped here)`;

	return functions[place.index] ? functionLink(functions[place.index], text, instructionAt(place)) :
		element("span", { className: "name" }, text);
}

const aside = (...parts) => element("span", { className: "faint" }, parts.filter(Boolean).join(", "));
const repeats = ({ count }) => count > 1 && `${number(count)} times`;

function frameRow(frame) {
	return element("li", {}, placeLink(frame), aside(
		frame.file ? `${baseName(frame.file)}:${frame.line}` : frame.image && baseName(frame.image),
		repeats(frame),
		{ "tail-call": "tail-called", "signal": "signal handler" }[frame.entered],
		frame.source !== "trace" && "from frame pointers, which can skip a function"));
}

function branchRow(branch) {
	return element("li", {}, placeLink(branch.from),
		...branch.kind === "syscall" ? [] : [" → ", placeLink(branch.to)], aside(branch.kind, repeats(branch)));
}

const callRow = call => branchRow({ ...call, kind: null });

function spentRow(row, _, [whole]) {
	const key = whole.duration ? "duration" : "total_instructions";
	const name = functions[row.index] ? functionLink(functions[row.index]) :
		element("span", { className: "name" }, row.name ?? "[other]");

	name.style.marginLeft = `${row.depth + 1}ch`;
	return element("li", {}, shareCell("span", row[key], whole[key]), name,
		aside(data.unit !== "instructions" && duration(row.duration),
			counted(row.total_instructions, "instruction"), counted(row.calls, "call")));
}

const TIME_USES = {
	user: "user code",
	kernel: "kernel code",
	interrupts: "interrupts",
	runnable: "waiting for a CPU",
	sleep: "sleep",
	filtered: "code outside the filter",
};

function timeRows({ time, tree }) {
	return time && Object.entries(TIME_USES).filter(([key]) => key in time).map(([key, text]) =>
		element("li", {}, shareCell("span", time[key], tree[0].duration), ` ${text} `, aside(duration(time[key]))));
}

function sleepNote({ sleeps: [sleep], partial }) {
	const waker = sleep?.waker ? `thread ${sleep.waker.tid} (${sleep.waker.thread})` : sleep?.by_interrupt && "an interrupt";

	return sentences(
		sleep && `Its longest sleep, of ${duration(sleep.duration)}, was in ${sleep.stack[0]}.`,
		waker && `It was woken by ${waker}.`,
		partial && "Waits that were not recorded count as kernel code or interrupts.");
}

function triggerLists(trigger) {
	const lists = [
		["stack", "Call stack, innermost first", trigger.stack?.map(frameRow),
			!trigger.stack_complete && "Any callers beyond the last are not known."],
		["spent", "What that call spent", trigger.tree?.map(spentRow), sentences(
			data.unit === "instructions" && "The trace has no times, so this leaves out any waiting.",
			trigger.abridged && "Some call paths count only in their callers.")],
		["time-uses", "Where its time went", timeRows(trigger), trigger.time && sleepNote(trigger.time)],
		["last-calls", "Last calls of those functions, latest first", !trigger.tree && trigger.calls?.map(callRow).reverse()],
		["last-branches", "Last branches, latest first", !trigger.tree && trigger.branches?.map(branchRow).reverse()],
	];

	return lists.filter(([, , rows]) => rows?.length).map(([id, title, rows, note]) =>
		element("div", {}, element("h3", {}, title), element("ol", { id }, ...rows),
			element("p", { className: "note" }, note || "")));
}

// The slow call, or else the innermost frame that is on the page.
function triggerPlace(trigger) {
	return [trigger.tree?.[0], ...trigger.stack ?? []].find(place => functions[place?.index]);
}

// What the timeline shows for the trigger, or null.
function triggerCall() {
	const { trigger } = data;

	if (trigger?.lane === undefined)
		return null;
	const last = Lane.read(trigger.last), index = triggerPlace(trigger)?.index;
	const call = { key: "#trigger", thread: trigger.lane, last, index };

	if (trigger.tree)
		return { ...call, start: trigger.start, length: trigger.tree[0].duration, title: "The slow call" };
	const position = last.findLastIndex(slice => slice.index === index), slice = last[position];

	if (!slice)
		return null;
	// The frame may be as old as the trace, so the view begins a few calls before its end.
	const CALLS_IN_VIEW = 12;
	const from = last[position - CALLS_IN_VIEW]?.start ?? last[0].start;

	return {
		...call,
		start: slice.start,
		length: slice.length,
		view: { start: from, length: slice.start + slice.length - from },
		title: "The last call",
	};
}

function showTrigger(timeline) {
	const { trigger } = data, call = triggerCall();

	byId("trigger-section").hidden = byId("trigger-link").hidden = !trigger;
	if (!trigger)
		return;
	byId("trigger-link").textContent = { crash: "Crash", duration: "Slow call" }[trigger.kind] ?? "Trigger";
	byId("trigger-title").textContent = triggerCause(trigger);
	byId("trigger-facts").append(triggerFacts(trigger), " ",
		element("span", { className: "warn" }, triggerDoubts(trigger)), " ",
		call ? link("Show it in the timeline.", "#at=timeline-section", () => timeline.go(call)) : "");
	fill(byId("trigger-lists"), triggerLists(trigger));
}

function openOnTrigger(timeline) {
	const place = data.trigger && triggerPlace(data.trigger), call = triggerCall();

	if (place)
		selection.set(functions[place.index], place.offset && instructionAt(place));
	if (call)
		timeline.visit(call);
}
