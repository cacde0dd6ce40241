// SPDX-License-Identifier: MIT
// The call tree, with callers above callees and each as wide as its cost.
"use strict";

class FlameGraph {
	static ROW = 18;
	static LEAST_PIXELS = 1.5;

	constructor(box) {
		this.box = box;
		this.root = this.focus = FlameGraph.readTree();
		box.onclick = ({ target }) => target.node && this.choose(target.node);
		box.onmousemove = event => event.target.node ? this.describe(event) : hideTip();
		box.onmouseleave = hideTip;
		byId("flame-reset").onclick = () => this.zoom(this.root);
		selection.listeners.push(() => this.mark());
		addEventListener("resize", () => this.draw());
		this.draw();
	}

	static readTree() {
		const path = [{ depth: -1, start: 0, next: 0, total: data.total, children: [] }];

		for (const node of records(data.tree, ["depth", "index", "total", "self", "calls"])) {
			const parent = path[node.depth];

			node.parent = parent;
			node.function = functions[node.index];
			node.start = node.next = parent.next;
			node.children = [];
			parent.next += node.total;
			parent.children.push(node);
			path[node.depth + 1] = node;
		}
		return path[0];
	}

	describe(event) {
		const node = event.target.node;

		showTip(event, node.function.name, node.function.imageName,
			`${cost(node.total)} (${percent(node.total)}), ${percent(node.self)} in itself`,
			node.calls && counted(node.calls, callNoun));
	}

	choose(node) {
		this.zoom(node);
		selection.set(node.function);
	}

	zoom(node) {
		this.focus = node;
		this.draw();
	}

	bar(node, left, width, className) {
		const wide = width * this.pixels > 24;
		const bar = element("div", { node, className, role: "button", ariaLabel: node.function.name }, wide && node.function.name);

		Object.assign(bar.style, {
			top: `${node.depth * FlameGraph.ROW}px`,
			left: `${100 * left}%`,
			width: `${100 * width}%`,
			background: node.function.colour,
		});
		return bar;
	}

	draw() {
		const { focus } = this, bars = [], waiting = [focus];

		this.pixels = this.box.clientWidth;
		for (let node = focus.parent; node?.function; node = node.parent)
			bars.push(this.bar(node, 0, 1, "outer"));
		for (const node of waiting) {
			const width = node.total / focus.total;

			if (width * this.pixels < FlameGraph.LEAST_PIXELS)
				continue;
			if (node.function)
				bars.push(this.bar(node, (node.start - focus.start) / focus.total, width, ""));
			node.children.forEach(child => waiting.push(child));
		}
		const deepest = bars.reduce((depth, bar) => Math.max(depth, bar.node.depth), 0);

		this.box.style.height = `${(deepest + 1) * FlameGraph.ROW}px`;
		fill(this.box, bars);
		this.mark();
	}

	mark() {
		for (const bar of this.box.children)
			bar.classList.toggle("chosen", bar.node.function === selection.current);
	}
}

function showFlameGraph() {
	const IMAGES_SHOWN = 5;

	fill(byId("legend"), data.images.slice(0, IMAGES_SHOWN).map((name, index) => {
		const swatch = element("i", {});

		swatch.style.background = imageColour(index);
		return element("span", {}, swatch, baseName(name));
	}));
	byId("flame-note").textContent = [
		data.tree_least > 1 && `Summarised: call paths that cost less than ` +
			`${cost(data.tree_least)} count only in their callers.`,
		data.tree_cut && "The deepest and the cheapest calls count only in their callers.",
		data.event && !data.chains && "These samples have no call chains by frame pointers: record them with -g.",
	].filter(Boolean).join(" ");
	return new FlameGraph(byId("flame"));
}
