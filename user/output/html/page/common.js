// SPDX-License-Identifier: MIT
// The page's data, the selection, and what every view uses. Names and source come from the traced
// program, so they reach the page only through element() and textContent, and never as markup.
"use strict";

const byId = id => document.getElementById(id);
const data = JSON.parse(byId("data").textContent);
const functions = data.functions;

// Strings among the children become text. Children that are false are left out.
function element(tag, properties, ...children) {
	const node = Object.assign(document.createElement(tag), properties);

	node.append(...children.filter(child => child !== false));
	return node;
}

// Spreading a long array into arguments would overflow the stack.
function fill(parent, children) {
	const fragment = document.createDocumentFragment();

	for (const child of children)
		fragment.append(child);
	parent.replaceChildren(fragment);
}

// Turns a string of numbers into objects with these keys.
function records(numbers, keys) {
	const flat = JSON.parse(`[${numbers}]`);

	return Array.from({ length: flat.length / keys.length }, (_, i) => {
		const record = {};

		keys.forEach((key, k) => record[key] = flat[i * keys.length + k]);
		return record;
	});
}

const numberFormat = new Intl.NumberFormat("en");
const number = value => numberFormat.format(value);
const counted = (count, noun) => `${number(count)} ${noun}${count === 1 ? "" : "s"}`;
const percent = (cost, whole = data.total) => `${(100 * cost / whole).toFixed(2)}%`;
const sentences = (...parts) => parts.filter(Boolean).join(" ");
const cost = value => data.event ? `${number(value)} ${data.event}` : counted(value, "instruction");
const callNoun = data.event ? "sample" : "call";
const baseName = path => path.slice(path.lastIndexOf("/") + 1);

// `step` is the smallest difference that must be visible.
function duration(value, step = value / 100) {
	if (data.unit !== "ns")
		return counted(Math.round(value), data.unit === "ticks" ? "tick" : "instruction");
	const [scale, name] = [[1e9, "s"], [1e6, "ms"], [1e3, "µs"]].find(([size]) => value >= size) ??
		[1, "ns"];
	const digits = Math.ceil(Math.log10(scale / Math.max(step, 1)));

	return `${(value / scale).toFixed(Math.max(digits, 0))} ${name}`;
}

// Fits a name into a bar. Long names mostly differ in their last part, so their middle goes first.
function shorten(name, pixels) {
	const CHARACTER_PIXELS = 7, room = Math.floor((pixels - 8) / CHARACTER_PIXELS);

	if (name.length <= room || room < 6)
		return name;
	const brief = withoutArguments(name), head = Math.floor(room / 4);

	return brief.length <= room ? brief : `${brief.slice(0, head)}…${brief.slice(head + 1 - room)}`;
}

// Empties the brackets of a C++ or Rust name.
function withoutArguments(name) {
	let depth = 0, brief = "";

	for (const character of name) {
		depth -= depth > 0 && ">)".includes(character);
		brief += depth ? "" : character;
		depth += "<(".includes(character);
	}
	return depth || name.startsWith("<") ? name : brief;
}

// An image has a hue, and its functions differ a little around it.
const HUES = [28, 200, 145, 275, 335, 75, 175, 235];
const imageColour = (image, shade = 0.5) =>
	`hsl(${HUES[image % HUES.length] + 22 * shade - 11} ${image % HUES.length ? 58 : 90}% ${68 + 12 * shade}%)`;

function shareCell(tag, value, whole) {
	const cell = element(tag, { className: "share" }, percent(value, whole));

	cell.style.setProperty("--share", percent(value, whole));
	return cell;
}

const selection = {
	current: null,
	listeners: [],
	// `offset` chooses one of its instructions.
	set(chosen, offset) {
		this.current = chosen;
		this.listeners.forEach(listener => listener(chosen, offset));
	},
};

const hasModifier = event => event.altKey || event.ctrlKey || event.metaKey;

// Any other key keeps its usual meaning, as do Alt and the arrows.
function onKeys(box, actions) {
	box.addEventListener("keydown", event => {
		if (hasModifier(event) || !Object.hasOwn(actions, event.key))
			return;
		event.preventDefault();
		actions[event.key](event.target);
	});
}

// Makes `item` the only place in `box` at which Tab stops.
function setTabStop(box, item) {
	box.querySelectorAll('[tabindex="0"]').forEach(other => other.tabIndex = -1);
	if (item)
		item.tabIndex = 0;
}

function showTip(event, title, ...lines) {
	const tip = byId("tip");

	tip.replaceChildren(element("b", {}, title),
		...lines.filter(Boolean).map(line => element("div", {}, line)));
	tip.hidden = false;
	tip.style.left = `${Math.max(0, Math.min(event.clientX + 14, innerWidth - tip.offsetWidth - 24))}px`;
	tip.style.top = `${Math.min(event.clientY + 18, innerHeight - tip.offsetHeight - 8)}px`;
}

const hideTip = () => byId("tip").hidden = true;

// Scrolls `box` alone, where scrollIntoView() would move the page too.
function reveal(box, row) {
	const offset = row.getBoundingClientRect().top - box.getBoundingClientRect().top;

	if (offset < 30 || offset > box.clientHeight - 30)
		box.scrollTop += offset - box.clientHeight / 3;
}

// A function's key is its name, with a number if an earlier function has that name too.
const functionsByKey = new Map(), namesakes = new Map();

functions.forEach((each, index) => {
	const nth = (namesakes.get(each.name) ?? 0) + 1;

	namesakes.set(each.name, nth);
	each.key = nth > 1 ? `${each.name}~${nth}` : each.name;
	functionsByKey.set(each.key, each);
	each.index = index;
	each.imageName = baseName(data.images[each.image]);
	each.colour = imageColour(each.image, index * 0.618 % 1);
	each.callers = [];
	each.callees = [];
});
for (const arc of records(data.arcs, ["caller", "callee", "total", "calls"])) {
	functions[arc.caller].callees.push({ ...arc, other: functions[arc.callee] });
	functions[arc.callee].callers.push({ ...arc, other: functions[arc.caller] });
}
