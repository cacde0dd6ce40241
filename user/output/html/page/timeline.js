// SPDX-License-Identifier: MIT
// Each thread's calls against time, or against the instructions that it has run.
"use strict";

const slowestCall = each => each?.duration &&
	{ ...each.duration.slowest, key: each.key, index: each.index, title: "The slowest call" };

class Timeline {
	static SHORTEST = 10;

	constructor(box) {
		this.box = box;
		this.lanes = data.threads.map(thread => new Lane(thread));
		this.view = { start: 0, length: Math.max(data.span, Timeline.SHORTEST) };
		fill(box, this.lanes.map(lane => lane.box));
		this.listen(box);
		byId("zoom-in").onclick = () => this.zoom(0.5);
		byId("zoom-out").onclick = () => this.zoom(2);
		byId("zoom-reset").onclick = () => this.reset();
		selection.listeners.push(() => this.draw());
		addEventListener("resize", () => this.draw());
		address.keep("call", () => this.marked?.key,
			key => this.mark(key === "#trigger" ? triggerCall() : slowestCall(functionsByKey.get(key))));
		address.keep("time", () => this.writeView(), text => this.readView(text));
	}

	writeView() {
		const { start, length } = this.view;

		return (length < data.span || this.marked) && [start, start + length].map(time => +time.toFixed(2)).join(",");
	}

	readView(text) {
		const [start, end] = text?.split(",").map(Number) ?? [];

		if (Number.isFinite(end - start) && end > start)
			this.show(start, end - start);
		else if (this.marked)
			this.fit(this.marked);
		else
			this.show(0, Infinity);
	}

	listen(box) {
		box.addEventListener("wheel", event => this.wheel(event), { passive: false });
		box.onpointerdown = event => this.drag = { x: event.clientX, start: this.view.start };
		box.onpointermove = event => event.buttons && this.drag ? this.pull(event) : this.describe(event);
		box.onpointerleave = hideTip;
		box.onclick = event => {
			const chosen = functions[this.find(event).slice?.index];

			if (chosen && !this.drag?.moved)
				selection.set(chosen);
		};
		box.ondblclick = event => this.fit(this.find(event).slice);
		onKeys(box, {
			"+": () => this.zoom(0.5),
			"=": () => this.zoom(0.5),
			"-": () => this.zoom(2),
			ArrowLeft: () => this.slide(-0.2),
			ArrowRight: () => this.slide(0.2),
			Escape: () => this.reset(),
		});
	}

	find(event) {
		return event.target.lane?.find(event, this.view) ?? {};
	}

	describe(event) {
		const { slice, gap, wait } = this.find(event);

		if (gap)
			showTip(event, `gap: ${gap.reason}`, "What ran here is not known.");
		else if (wait)
			showTip(event, `${WAITS[wait.kind].title} for ${duration(wait.length)}`, WAITS[wait.kind].text);
		else if (slice)
			showTip(event, Lane.label(slice),
				`${duration(slice.length)}, from ${duration(slice.start, slice.length / 10)}`,
				slice.calls > 1 && `${number(slice.calls)} short calls, drawn as one`,
				slice.flags & SLICE_CUT && "The trace lacks the start or the end of this call.");
		else
			hideTip();
	}

	wheel(event) {
		const width = this.box.clientWidth;

		if (event.ctrlKey || event.metaKey)
			this.zoom(Math.exp(event.deltaY / 300), (event.clientX - this.box.getBoundingClientRect().left) / width);
		else if (Math.abs(event.deltaX) > Math.abs(event.deltaY))
			this.slide(event.deltaX / width);
		else
			return;
		event.preventDefault();
	}

	pull(event) {
		const pixels = this.drag.x - event.clientX;

		this.drag.moved ||= Math.abs(pixels) > 3;
		hideTip();
		this.show(this.drag.start + pixels * this.view.length / this.box.clientWidth, this.view.length);
	}

	slide(share) {
		this.show(this.view.start + share * this.view.length, this.view.length);
	}

	// The time at `pivot`, a share of the width, stays where it is.
	zoom(factor, pivot = 0.5) {
		const length = Math.max(this.view.length * factor, Timeline.SHORTEST);

		this.show(this.view.start + pivot * (this.view.length - length), length);
	}

	fit(call) {
		if (call)
			this.show(call.start - call.length / 10, call.length * 1.2);
	}

	reset() {
		this.mark(null);
		this.show(0, Infinity);
	}

	laneOf(id) {
		const lane = this.lanes.find(each => each.thread.id === id);

		if (lane)
			return lane;
		const thread = data.other_threads.find(each => each.id === id);

		if (!thread)
			return null;
		this.lanes.push(new Lane(thread));
		this.box.append(this.lanes.at(-1).box);
		return this.lanes.at(-1);
	}

	// Draws `call` in detail, and scrolls to its row. It has a thread, a start and a length.
	mark(call) {
		this.lanes.splice(data.threads.length).forEach(lane => lane.box.remove());
		this.lanes.forEach(lane => lane.unmark());
		this.marked = call;
		byId("marked").textContent = "";
		if (!call)
			return;
		const lane = this.laneOf(call.thread);

		lane?.mark(call);
		byId("marked").textContent = describeMark(call, lane ?? {});
		if (!lane)
			return;
		const above = lane.box.getBoundingClientRect().top - this.box.getBoundingClientRect().top;

		this.box.scrollTop += above + Math.max(0, lane.top(lane.marked?.depth ?? 0) - this.box.clientHeight / 2);
	}

	visit(call) {
		this.mark(call);
		this.fit(call.view ?? call);
	}

	go(call) {
		this.visit(call);
		goTo("timeline-section", this.box);
	}

	show(start, length) {
		this.view.length = Math.max(Math.min(length, data.span), Timeline.SHORTEST);
		this.view.start = Math.max(0, Math.min(start, data.span - this.view.length));
		this.draw();
	}

	// Draws at most once per animation frame.
	draw() {
		byId("timeline-span").textContent = duration(this.view.length);
		cancelAnimationFrame(this.request);
		this.request = requestAnimationFrame(() => {
			this.lanes.forEach(lane => lane.draw(this.view));
			this.drawAxis();
		});
	}

	drawAxis() {
		const TICK_PIXELS = 130;
		const { start, length } = this.view, width = this.box.clientWidth;
		const context = prepare(byId("axis"), 18);
		const least = Math.max(length * TICK_PIXELS / width, 1), power = 10 ** Math.floor(Math.log10(least));
		const step = power * [1, 2, 5, 10].find(times => times * power >= least);

		context.fillStyle = themeColour("--faint");
		for (let time = Math.ceil(start / step) * step; time < start + length; time += step) {
			const x = (time - start) * width / length;

			context.fillRect(Math.round(x), 2, 1, 16);
			context.fillText(data.unit === "ns" ? duration(time, step) : number(time), x + 5, 9);
		}
	}
}

function describeMark(call, { marked, thread }) {
	const name = functions[call.index]?.name ?? "[other]";

	if (!marked)
		return `${call.title} of ${name} ran at this time, but has no box of its own.`;
	return sentences(
		`${call.title} of ${name} is outlined, at level ${number(marked.depth + 1)}.`,
		marked.slice.start > call.start && "It switched stacks, and this is its last part.",
		!thread.slices && "Its thread is not among the busiest, so the thread's other calls are left out.",
		call.abridged && "Its shorter or earlier callees may be left out: export --within 'FUNCTION#slowest' has more.");
}

// Such a gap came before a thread's first instruction, or belongs to no thread that is shown.
function unplacedGaps() {
	const placed = new Set(data.threads.flatMap(thread => thread.gaps.map(gap => gap.reason)));

	return data.gaps.filter(gap => !placed.has(gap.reason)).map(gap => element("p", { title: gap.cause },
		element("span", {}, `${gap.reason}: ${counted(gap.count, "gap")} with no known place in these threads`)));
}

function axisNote() {
	if (data.unit === "instructions")
		return "The axis counts each thread's own instructions, not time. " +
			`Its zero is ${data.origin} for --time, with --tid.`;
	return sentences(
		`The axis's zero is ${data.origin} for --time.`,
		data.held && "It leaves out the time for which the capture held the program, which --time counts.",
		"Times between timestamps are interpolated.",
		data.clock_error > 0 && `The timestamps were calibrated, to within ${number(data.clock_error)} ns.`);
}

function showTimeline() {
	if (!data.threads.length) {
		byId("timeline-section").hidden = byId("timeline-link").hidden = true;
		return null;
	}
	const timeline = new Timeline(byId("lanes"));

	fill(byId("unplaced"), unplacedGaps());
	byId("timeline-note").textContent = sentences(
		axisNote(),
		data.resolution > 0 && `Summarised: calls shorter than ${duration(data.resolution)} are ` +
			"drawn together, paler, and without their callees.",
		timeline.lanes.some(lane => lane.gaps.length) &&
			`Red lines are gaps, up to ${number(data.gaps_max)} for each thread.`,
		timeline.lanes.some(lane => lane.waits.length) && "The strip above a thread is grey where it slept, and " +
			`orange where it waited for a CPU, for its ${number(data.waits_max)} longest waits.`,
		data.thread_count > data.threads.length &&
			`The busiest ${data.threads.length} threads of ${number(data.thread_count)} are shown.`,
		timeline.lanes.some(lane => lane.rows.length > Lane.ROWS_MAX) &&
			`Only ${Lane.ROWS_MAX} levels are drawn at a time.`);
	return timeline;
}
