// SPDX-License-Identifier: MIT
// The call tree, with callers above callees and each as wide as its cost.
"use strict";

class FlameGraph {
	static ROW = 18;
	static LEAST_PIXELS = 1.5;

	constructor(box) {
		this.box = box;
		this.nodes = FlameGraph.readTree();
		this.root = this.focus = this.nodes[0];
		box.onclick = ({ target }) => target.node && this.choose(target.node);
		box.onmousemove = event => event.target.node ? this.describe(event, event.target.node) : hideTip();
		box.onmouseleave = hideTip;
		this.listenToKeys(box);
		byId("flame-reset").onclick = () => this.zoom(this.root);
		selection.listeners.push(() => this.mark());
		addEventListener("resize", () => this.draw());
		address.keep("flame", () => this.nodes.indexOf(this.focus),
			text => this.zoom(this.nodes[Number(text)] ?? this.root));
	}

	listenToKeys(box) {
		const bars = test => [...box.children].filter(bar => test(bar.node));
		const beside = (bar, step) => {
			const row = bars(node => node.depth === bar.node.depth);

			return row[row.indexOf(bar) + step];
		};

		onKeys(box, {
			"ArrowUp": bar => bars(node => node === bar.node.parent)[0]?.focus(),
			"ArrowDown": bar => bars(node => node.parent === bar.node)[0]?.focus(),
			"ArrowLeft": bar => beside(bar, -1)?.focus(),
			"ArrowRight": bar => beside(bar, 1)?.focus(),
			"Enter": bar => this.choose(bar.node),
			" ": bar => this.choose(bar.node),
			"Escape": () => this.zoom(this.root),
		});
		box.addEventListener("focusin", ({ target }) => this.enter(target));
		box.addEventListener("focusout", hideTip);
	}

	enter(bar) {
		setTabStop(this.box, bar);
		this.current = bar.node;
		if (!bar.matches(":focus-visible"))
			return;
		bar.scrollIntoView({ block: "nearest" });
		const { left, bottom } = bar.getBoundingClientRect();

		this.describe({ clientX: left, clientY: bottom - 12 }, bar.node);
	}

	// Returns the nodes, of which the first is the root.
	static readTree() {
		const path = [{ depth: -1, start: 0, next: 0, total: data.total, children: [] }];
		const nodes = records(data.tree, ["depth", "index", "total", "self", "calls"]);

		for (const node of nodes) {
			const parent = path[node.depth];

			node.parent = parent;
			node.function = functions[node.index];
			node.start = node.next = parent.next;
			node.children = [];
			parent.next += node.total;
			parent.children.push(node);
			path[node.depth + 1] = node;
		}
		return [path[0], ...nodes];
	}

	describe(point, node) {
		showTip(point, node.function.name, node.function.imageName,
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
		const { name } = node.function, pixels = width * this.pixels;
		const bar = element("div", { node, className, role: "button", ariaLabel: name, tabIndex: -1 },
			pixels > 24 && shorten(name, pixels));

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
		this.replaceBars(bars);
		this.mark();
	}

	// The keyboard stays on its bar, or else on the nearest caller that is drawn.
	replaceBars(bars) {
		const focused = this.box.contains(document.activeElement);
		const drawn = new Map(bars.map(bar => [bar.node, bar]));
		let node = this.current ?? this.focus;

		while (node && !drawn.has(node))
			node = node.parent;
		const stop = drawn.get(node) ?? bars[0];

		fill(this.box, bars);
		setTabStop(this.box, stop);
		if (focused)
			stop?.focus({ preventScroll: true });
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
	byId("flame-note").textContent = sentences(
		data.tree_least > 1 && `Summarised: call paths that cost less than ` +
			`${cost(data.tree_least)} count only in their callers.`,
		data.tree_cut && "The deepest and the cheapest calls count only in their callers.",
		data.event && !data.chains && "These samples have no call chains: record with -g, and with an event other than SPE.");
	return new FlameGraph(byId("flame"));
}
