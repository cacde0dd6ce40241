// SPDX-License-Identifier: MIT
// Each thread's calls against time, or against the instructions that it has run.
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

class Lane {
	static ROW = 15;
	static ROWS_MAX = 100;

	constructor(thread) {
		this.thread = thread;
		this.rows = Lane.arrange(records(thread.slices,
			["index", "start", "length", "level", "calls", "flags"]));
		this.tooDeep = this.rows.splice(Lane.ROWS_MAX).length > 0;
		this.canvas = element("canvas", { lane: this });
		this.box = element("div", {},
			element("h3", {}, element("b", {}, thread.name), [
				thread.tid !== null && `thread ${thread.tid}`,
				counted(thread.instructions, "instruction"),
			].filter(Boolean).join(", ")),
			this.canvas);
	}

	// Callees come before their callers. A level only orders the two; it is not a depth.
	static arrange(slices) {
		const rows = [], open = [];

		for (const slice of slices.reverse()) {
			while (open.length && (open.at(-1).level >= slice.level || open.at(-1).start > slice.start))
				open.pop();
			(rows[open.length] ??= []).push(slice);
			open.push(slice);
		}
		return rows.map(row => row.reverse());
	}

	draw(view) {
		const height = this.rows.length * Lane.ROW + 6;
		const context = prepare(this.canvas, height);
		const width = this.canvas.clientWidth;
		const toX = time => Math.max(-1, Math.min((time - view.start) * width / view.length, width + 1));

		this.rows.forEach((row, depth) => {
			let drawn = -2;

			for (let i = firstFrom(row, view.start); i < row.length && drawn < width; i++) {
				const left = toX(row[i].start), right = toX(row[i].start + row[i].length);

				if (right >= drawn + 0.5) {
					drawn = Math.max(right, left + 0.7);
					Lane.drawSlice(context, row[i], left, drawn - left, depth * Lane.ROW);
				}
			}
		});
		context.fillStyle = "#e0143c";
		for (const gap of this.thread.gaps)
			context.fillRect(toX(gap.at) - 0.5, 0, 1, height);
		if (view.marked?.thread === this.thread.id) {
			const left = toX(view.marked.start);

			context.strokeStyle = themeColour("--accent");
			context.strokeRect(left, 0.5, toX(view.marked.start + view.marked.length) - left, height - 1);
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
		context.fillText(Lane.label(slice), Math.max(left, 0) + 4, top + Lane.ROW / 2);
		context.restore();
	}

	static label(slice) {
		const name = functions[slice.index]?.name ?? "[other]";

		if (slice.flags & SLICE_MIXED)
			return `${name} and others`;
		return slice.calls > 1 ? `${name} ×${number(slice.calls)}` : name;
	}

	// What is under the pointer, or within two pixels of it.
	find(event, view) {
		const pixel = view.length / this.canvas.clientWidth, time = view.start + event.offsetX * pixel;
		const row = this.rows[Math.floor(event.offsetY / Lane.ROW)] ?? [];
		const near = slack => [row[firstFrom(row, time - slack)]].find(slice => slice?.start <= time + slack);

		return {
			slice: near(0) ?? near(2 * pixel),
			gap: this.thread.gaps.find(gap => Math.abs(gap.at - time) <= 2 * pixel),
		};
	}
}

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
		byId("zoom-reset").onclick = () => this.show(0, Infinity);
		selection.listeners.push(() => this.draw());
		addEventListener("resize", () => this.draw());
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
		box.onkeydown = ({ key }) => ({
			"+": () => this.zoom(0.5),
			"-": () => this.zoom(2),
			ArrowLeft: () => this.slide(-0.2),
			ArrowRight: () => this.slide(0.2),
		})[key]?.();
	}

	find(event) {
		return event.target.lane?.find(event, this.view) ?? {};
	}

	describe(event) {
		const { slice, gap } = this.find(event);

		if (gap)
			showTip(event, `gap: ${gap.reason}`, "What ran here is not known.");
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

	// `call` has a thread, a start and a length.
	visit(call) {
		const lane = this.lanes.find(each => each.thread.id === call.thread);

		this.view.marked = call;
		this.fit(call);
		if (lane)
			this.box.scrollTop += lane.box.getBoundingClientRect().top - this.box.getBoundingClientRect().top;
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

function showTimeline() {
	if (!data.threads.length) {
		byId("timeline-section").hidden = byId("timeline-link").hidden = true;
		return null;
	}
	const timeline = new Timeline(byId("lanes"));

	byId("timeline-note").textContent = [
		data.unit === "instructions" ?
			"The axis counts each thread's own instructions, not time." :
			"Times between timestamps are interpolated.",
		data.resolution > 0 && `Summarised: calls shorter than ${duration(data.resolution)} are ` +
			"drawn together, paler, and without their callees.",
		data.threads.some(thread => thread.gaps.length) &&
			`Red lines are gaps, up to ${number(data.gaps_max)} for each thread.`,
		data.thread_count > data.threads.length &&
			`The busiest ${data.threads.length} threads of ${number(data.thread_count)} are shown.`,
		timeline.lanes.some(lane => lane.tooDeep) && `Only ${Lane.ROWS_MAX} levels are drawn.`,
	].filter(Boolean).join(" ");
	return timeline;
}
