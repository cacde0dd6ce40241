// SPDX-License-Identifier: MIT
// One thread of the timeline: its calls, its gaps and its waits.
"use strict";

const SLICE_CUT = 1, SLICE_MIXED = 2;
const themeColour = name => getComputedStyle(document.body).getPropertyValue(name);

// Sizes a canvas for the screen's density, which clears it.
function prepare(canvas, height) {
	canvas.style.height = `${height}px`;
	canvas.width = canvas.clientWidth * devicePixelRatio;
	canvas.height = height * devicePixelRatio;
	const context = canvas.getContext("2d");

	context.scale(devicePixelRatio, devicePixelRatio);
	context.font = "11px system-ui, sans-serif";
	context.textBaseline = "middle";
	return context;
}

// The index of the first slice that ends at `time` or later.
function firstFrom(row, time) {
	let low = 0, high = row.length;

	while (low < high) {
		const middle = (low + high) >> 1;

		if (row[middle].start + row[middle].length < time)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

const endOf = slice => slice.start + slice.length;
const isMerged = slice => slice.calls > 1 || Boolean(slice.flags & SLICE_MIXED);

const WAITS = {
	sleep: { colour: "#8b95a7", title: "Asleep", text: "The thread was waiting for something." },
	runnable: { colour: "#e8890c", title: "Runnable", text: "The thread was waiting for a CPU." },
};

class Lane {
	static ROW = 15;
	static ROWS_MAX = 100;
	static STRIP = 7;

	// A thread that is not among the busiest has no slices, and is shown only for a marked call.
	constructor(thread) {
		this.thread = thread;
		this.rows = Lane.arrange(Lane.read(thread.slices));
		this.gaps = thread.gaps ?? [];
		this.waits = thread.waits ?? [];
		this.strip = this.waits.length ? Lane.STRIP : 0;
		this.canvas = element("canvas", { lane: this });
		this.levels = element("span", {});
		this.box = element("div", {},
			element("h3", {}, element("b", {}, thread.name), [
				thread.tid !== null && `thread ${thread.tid}`,
				counted(thread.instructions, "instruction"),
			].filter(Boolean).join(", "), this.levels),
			this.canvas);
		this.unmark();
	}

	static read(numbers = "") {
		return records(numbers, ["index", "start", "length", "level", "calls", "flags"]);
	}

	// Callees come before their callers. A level only orders the two; it is not a depth.
	static arrange(slices) {
		const rows = [], open = [];

		for (const slice of [...slices].reverse()) {
			while (open.length && (open.at(-1).level >= slice.level || open.at(-1).start > slice.start))
				open.pop();
			(rows[open.length] ??= []).push(slice);
			open.push(slice);
		}
		return rows.map(row => row.reverse());
	}

	// `details` are rows of exact calls, which are drawn over the summarised ones.
	unmark() {
		this.details = [];
		this.marked = null;
		this.showLevels(0);
	}

	showLevels(first) {
		const depth = Math.max(this.rows.length, this.details.length);

		this.first = first;
		this.count = Math.min(depth - first, Lane.ROWS_MAX);
		this.levels.textContent = this.count < depth ?
			`, levels ${number(first + 1)} to ${number(first + this.count)} of ${number(depth)}` : "";
		this.canvas.style.height = `${this.height()}px`;
	}

	// Those of the slowest calls and their callers that overlap `call`. Their levels are depths.
	closeups(call) {
		const rows = [];

		for (const slice of Lane.read(this.thread.closeups))
			if (slice.start <= endOf(call) && endOf(slice) >= call.start)
				(rows[slice.level] ??= []).push(slice);
		return rows;
	}

	// Finds the box of `call`, which is its last part if it switched stacks.
	locate(call) {
		const matches = slice => slice.index === call.index && slice.start >= call.start && !isMerged(slice);

		for (let depth = 0; depth < Math.max(this.rows.length, this.details.length); depth++)
			for (const row of [this.details[depth] ?? [], this.rows[depth] ?? []])
				for (let i = firstFrom(row, endOf(call)); row[i] && endOf(row[i]) === endOf(call); i++)
					if (matches(row[i]))
						return { slice: row[i], depth };
		return null;
	}

	mark(call) {
		this.details = call.last ? Lane.arrange(call.last) : this.closeups(call);
		this.marked = this.locate(call);
		const depth = this.marked?.depth ?? 0;
		const callees = Lane.read(call.callees).map(slice => ({ ...slice, start: call.start + slice.start }));

		if (callees.length)
			this.details.splice(depth + 1, Infinity, ...Lane.arrange(callees));
		this.showLevels(depth < Lane.ROWS_MAX * 3 / 4 ? 0 : depth - Lane.ROWS_MAX / 2);
	}

	top(depth) {
		return this.strip + (depth - this.first) * Lane.ROW;
	}

	height() {
		return this.top(this.first + this.count) + 6;
	}

	draw(view) {
		const context = prepare(this.canvas, this.height());
		const width = this.canvas.clientWidth;
		const toX = time => Math.max(-2, Math.min((time - view.start) * width / view.length, width + 2));
		const pen = { context, width, toX, start: view.start };

		for (let depth = this.first; depth < this.first + this.count; depth++) {
			Lane.drawRow(pen, this.rows[depth], this.top(depth));
			Lane.drawRow(pen, this.details[depth], this.top(depth), true);
		}
		for (const { at, length, kind } of this.waits) {
			context.fillStyle = WAITS[kind].colour;
			context.fillRect(toX(at), 0, Math.max(toX(at + length) - toX(at), 1), Lane.STRIP - 2);
		}
		context.fillStyle = themeColour("--gap");
		for (const gap of this.gaps.filter(({ at }) => at >= view.start && at <= endOf(view)))
			context.fillRect(Math.min(Math.max(toX(gap.at) - 1, 0), width - 2), 0, 2, this.height());
		if (this.marked)
			this.drawMark(pen, this.marked);
	}

	drawMark({ context, toX }, { slice, depth }) {
		const left = toX(slice.start), width = Math.max(toX(endOf(slice)) - left, 3);

		context.strokeStyle = themeColour("--text");
		context.lineWidth = 2;
		context.strokeRect(left, this.top(depth), width - 1, Lane.ROW - 1);
	}

	static drawRow({ context, width, toX, start }, row = [], top, covers) {
		let drawn = -3;

		for (let i = firstFrom(row, start); i < row.length && drawn < width; i++) {
			const left = toX(row[i].start), right = toX(endOf(row[i]));

			if (right < drawn + 0.5)
				continue;
			drawn = Math.max(right, left + 0.7);
			if (covers)
				context.clearRect(left, top, drawn - left, Lane.ROW);
			Lane.drawSlice(context, row[i], left, drawn - left, top);
		}
	}

	static drawSlice(context, slice, left, width, top) {
		const each = functions[slice.index], mixed = slice.flags & SLICE_MIXED;
		const chosen = each === selection.current && !mixed;

		context.fillStyle = chosen ? "#2457d6" : each?.colour ?? "#b9c0cc";
		context.globalAlpha = slice.calls > 1 ? 0.6 : 1;
		context.fillRect(left, top, width > 3 ? width - 1 : width, Lane.ROW - 1);
		context.globalAlpha = 1;
		if (width < 28)
			return;
		context.save();
		context.beginPath();
		context.rect(left, top, width - 4, Lane.ROW);
		context.clip();
		context.fillStyle = chosen ? "#fff" : "#1b2230";
		context.fillText(Lane.label(slice, width), Math.max(left, 0) + 4, top + Lane.ROW / 2);
		context.restore();
	}

	static label(slice, pixels = Infinity) {
		const name = shorten(functions[slice.index]?.name ?? "[other]", pixels);

		if (slice.flags & SLICE_MIXED)
			return `${name} and others`;
		return slice.calls > 1 ? `${name} ×${number(slice.calls)}` : name;
	}

	// What is under the pointer, or within two pixels of it.
	find(event, view) {
		const pixel = view.length / this.canvas.clientWidth, time = view.start + event.offsetX * pixel;
		const y = event.offsetY - this.strip, depth = this.first + Math.floor(y / Lane.ROW);
		const near = (row = [], slack = 0) =>
			[row[firstFrom(row, time - slack)]].find(slice => slice?.start <= time + slack);
		const rows = [this.details[depth], this.rows[depth]];

		if (y < 0)
			return { wait: this.waits.find(({ at, length }) => time >= at - pixel && time <= at + length + pixel) };
		return {
			slice: [0, 2 * pixel].flatMap(slack => rows.map(row => near(row, slack))).find(Boolean),
			gap: this.gaps.find(gap => Math.abs(gap.at - time) <= 2 * pixel),
		};
	}
}
