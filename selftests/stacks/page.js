// SPDX-License-Identifier: MIT
// usage: page.js DIRECTORY ODD_NAME    Uses the pages there as a person would, beside their reports.
"use strict";

const assert = require("node:assert/strict");
const fs = require("node:fs");

const [directory, oddName] = process.argv.slice(2);
const report = name => require(`${directory}/${name}.json`);
const number = value => value.toLocaleString("en");
const named = (input, name) => report(input).functions.find(each => each.name === name);
const firstRow = page => page.locator("#functions tbody tr:first-child td").allTextContents();
const shows = async (page, selector, text) => {
	const whole = await page.textContent(selector);

	assert.ok(whole.includes(text), `${selector} lacks "${text}": ${whole.slice(0, 300)}`);
};

const frame = page => page.evaluate(() => new Promise(requestAnimationFrame));
const focused = page => page.evaluate(() => {
	const node = document.activeElement;

	return node.ariaLabel || node.id || (node.cells?.[0] ?? node).textContent;
});

async function press(page, ...keys) {
	for (const key of keys)
		await page.keyboard.press(key);
}

// Whether its middle is in the window, with nothing over it.
const inSight = locator => locator.evaluate(node => {
	const { x, y, width, height } = node.getBoundingClientRect();

	return node.contains(document.elementFromPoint(x + width / 2, y + height / 2));
});

// The tooltip for the point that is `rows` below the middle of the outlined call.
async function tipNearMark(page, rows = 0) {
	await frame(page);
	const [x, y] = await page.evaluate(() => {
		const lane = timeline.lanes.find(each => each.marked), { slice, depth } = lane.marked;
		const box = lane.canvas.getBoundingClientRect(), { start, length } = timeline.view;

		return [box.x + box.width * (slice.start + slice.length / 2 - start) / length, box.y + lane.top(depth)];
	});

	await page.mouse.move(0, 0);
	await page.mouse.move(x, y + 7 + 15 * rows);
	return await page.isVisible("#tip") ? page.textContent("#tip b") : null;
}

async function choose(page, name) {
	await page.fill("#search", name);
	await page.locator("#functions td.name").getByText(name, { exact: true }).click();
	assert.equal(await page.textContent("#code-title"), name);
}

async function table(page) {
	const most = report("plain").functions.reduce((a, b) => b.calls > a.calls ? b : a);

	await shows(page, "#figures", `Instructions${number(report("plain").instructions)}`);
	// JSON gives the image apart, where the page puts it before an address.
	const { name, image } = report("plain").functions[0];

	assert.equal((await firstRow(page))[0], name.startsWith("0x") ? `${image.split("/").pop()}+${name}` : name);
	await page.getByRole("button", { name: "Calls" }).click();
	assert.equal((await firstRow(page))[5], number(most.calls));
	await choose(page, "spin");
	assert.deepEqual((await firstRow(page)).slice(5), ["3", "21", "601", "100,001"]);
	assert.match(await page.textContent("#disassembly"), /50,310\w+subs/);
}

// The slowest call of spin() is the one from slow_caller(), and is found under the pointer.
async function timeline(page) {
	await page.click("#slowest");
	await shows(page, "#timeline-span", "120,001 instructions");
	const lane = page.locator("#lanes canvas").first();

	await page.evaluate(() => new Promise(requestAnimationFrame));
	await lane.click({ position: { x: 600, y: 4 * 15 + 7 } });
	await shows(page, "#code-title", "slow_caller");
	await shows(page, "#callees", "1 callspin");
	await page.click("#zoom-in");
	await shows(page, "#timeline-span", "60,001 instructions");
}

async function flameGraph(page) {
	const bar = name => page.locator("#flame").getByLabel(name, { exact: true }).first();
	const width = async name =>
		(await bar(name).boundingBox()).width / (await page.locator("#flame").boundingBox()).width;

	assert.ok(Math.abs(await width("slow_caller") -
		named("plain", "slow_caller").total_instructions / report("plain").instructions) < 0.002);
	await bar("slow_caller").click();
	assert.ok(await width("spin") > 0.99);
	await page.locator("#callers a").getByText("main").click();
	await shows(page, "#code-title", "main");
	await page.locator("#source > div", { hasText: "catcher();" }).click();
	await page.locator("#disassembly .chosen a", { hasText: "catcher" }).click();
	await shows(page, "#selection", "catcher");
}

async function markupIsText(page) {
	await choose(page, oddName);
	await shows(page, "#source", '</script><img src=x onerror="document.title=1">');
	assert.equal(await page.locator("img").count(), 0);
	assert.equal(await page.title(), "plain.ttr · tracetool");
}

async function tableKeys(page) {
	const names = await page.locator("#functions td.name").allTextContents();

	await page.focus("#search");
	await press(page, "Tab");
	assert.equal(await focused(page), names[0]);
	await press(page, "ArrowDown", "ArrowDown", "ArrowDown", "ArrowUp", "Enter");
	assert.equal(await page.textContent("#code-title"), names[2]);
	assert.ok(await inSight(page.locator("#callers")));
	await press(page, "Tab");
	assert.equal(await focused(page), "slowest");
	await press(page, "Shift+Tab");
	assert.equal(await focused(page), names[2]);
	await press(page, "Shift+Tab");
	assert.equal(await focused(page), "Filter by name or image");
	await press(page, "Tab", "End");
	assert.equal(await page.locator("#functions tbody tr").count(), report("plain").functions.length);
	assert.ok(await inSight(page.locator("#functions tbody tr:last-child:focus")));
	await press(page, "Home", "ArrowUp", "ArrowRight", "ArrowRight", "Enter");
	await shows(page, "th[aria-sort]", "Total");
	await press(page, "Shift+Tab");
	await page.keyboard.type("no such name");
	await shows(page, "#no-match", "matches “no such name”");
	await page.fill("#search", "");
	assert.equal(await page.textContent("#no-match"), "");
}

async function flameKeys(page) {
	await page.locator("#flame").getByLabel("slow_caller", { exact: true }).focus();
	await press(page, "ArrowUp", "Enter");
	await shows(page, "#code-title", "main");
	assert.ok(await inSight(page.locator("#code-title")));
	await press(page, "ArrowDown");
	const first = await focused(page);

	await press(page, "ArrowRight");
	const second = await focused(page);

	assert.notEqual(second, first);
	await press(page, "Tab");
	assert.equal(await focused(page), "Zoom out");
	await press(page, "Shift+Tab", "Space");
	await shows(page, "#code-title", second);
	await press(page, "Escape", "ArrowLeft");
	assert.equal(await page.locator("#flame .outer").count(), 0);
	await page.locator("nav").getByText("Callers and code").press("Enter");
	assert.ok(await inSight(page.locator("#callers")) && await inSight(page.locator("#code-title")));
}

async function history(page) {
	const state = () => page.evaluate(() => ["#code-title", "#timeline-span", "#marked", "#flame"]
		.map(selector => document.querySelector(selector).textContent).concat(Math.round(timeline.view.start)));
	const states = [await state()];
	const steps = [
		() => page.locator("#flame").getByLabel("slow_caller", { exact: true }).click(),
		() => choose(page, oddName),
		() => choose(page, "spin"),
		() => page.press("#slowest", "Enter"),
		() => press(page, "+"),
		() => press(page, "ArrowLeft"),
	];

	for (const step of steps) {
		await step();
		assert.notDeepEqual(await state(), states.at(-1));
		states.push(await state());
	}
	const copy = await page.context().newPage();

	await copy.goto(page.url());
	assert.equal(await copy.textContent("#timeline-span"), "60,001 instructions");
	assert.ok(await inSight(copy.locator("#lanes")));
	await copy.close();
	await page.reload();
	assert.deepEqual(await state(), states.pop());
	while (states.length) {
		await page.goBack();
		assert.deepEqual(await state(), states.pop());
	}
	await page.goto(`${page.url()}#function=gone&flame=length&time=5,x&call=gone&at=nowhere`);
	await shows(page, "#code-title", (await firstRow(page))[0]);
}

async function listsStartAtTheTop(page) {
	await choose(page, "main");
	await page.locator("#callees a").last().focus();
	assert.ok(await page.locator("#callees").evaluate(list => list.scrollTop) > 0);
	await page.evaluate(() => selection.set(functions.reduce((a, b) => b.callees.length > a.callees.length ? b : a)));
	assert.equal(await page.locator("#callees").evaluate(list => list.scrollTop), 0);
}

async function showSlowest(page, name) {
	await choose(page, name);
	await page.press("#slowest", "Enter");
	assert.equal(await tipNearMark(page), name);
}

async function slowestCalls(page) {
	await shows(page, "#timeline-note", "Summarised: calls shorter than");
	await showSlowest(page, "parse");
	assert.deepEqual([await tipNearMark(page, -2), await tipNearMark(page, -1), await tipNearMark(page, 1)],
		["main", "handle", "look_up"]);
	await showSlowest(page, "at_the_bottom");
	assert.equal(await tipNearMark(page, -1), "descend");
	await shows(page, "#marked", "level 156");
	await showSlowest(page, "idle");
	await shows(page, "#marked", "not among the busiest");
	assert.deepEqual(await page.evaluate(() => functions.filter(each => {
		const call = slowestCall(each);

		timeline.mark(call);
		return call && timeline.laneOf(call.thread).marked?.slice.length !== each.duration.max;
	}).map(each => each.name)), []);
}

async function jumps(page) {
	await choose(page, "sprawl");
	assert.match(await page.textContent("#disassembly"), /cbnz.*→ \w+ \(left out\)/);
	assert.equal(await page.locator("#disassembly > div", { hasText: "cbnz" }).locator("a").count(), 0);
	await page.locator("#callers a").focus();
	await press(page, "Tab", "Enter");
	assert.match(await page.textContent("#disassembly .chosen:focus"), /\wret/);
}

async function callersAreExplained(page) {
	await choose(page, "read_midr");
	assert.equal(await page.textContent("#callers-note"), "");
	await choose(page, "_start");
	await shows(page, "#callers-note", "The caller of 1 call is not in the trace");
	// No function of this program is called without its first instruction running.
	assert.match(await page.evaluate("callersNote({ calls: 0, callers: [{ calls: 1 }] })"),
		/^The callers made 1 call\. The heading has 0/);
}

async function narrowWindow(page) {
	const fits = selector => page.locator(selector)
		.evaluateAll(nodes => nodes.length && nodes.every(node => node.scrollWidth <= node.clientWidth));

	await page.setViewportSize({ width: 1024, height: 768 });
	await choose(page, "main");
	await page.fill("#search", "a_name_that");
	assert.ok(await fits("#functions td.name, #callees a, #table-scroller, html"));
	await frame(page);
	assert.match(await page.locator("#flame").getByLabel(/_second$/).textContent(), /^a_name.*….*_second$/);
}

async function crash(page) {
	await shows(page, "#trigger-title", "Crash: SIGSEGV at address 0x0 in count_visit");
	assert.ok(await inSight(page.locator("#trigger-title")));
	await shows(page, "#code-title", "count_visit");
	await shows(page, "#source .chosen", "++*visits;");
	await shows(page, "#last-calls li:nth-child(2)", "→ query");
	await shows(page, "#last-branches li", "→ count_visit");
	await page.locator("#trigger-facts a").press("Enter");
	assert.equal(await tipNearMark(page, -1), "main");
	await page.locator("#stack a", { hasText: /^main/ }).press("Enter");
	await shows(page, "#source .chosen", "count_visit();");
}

async function slowCall(page) {
	await shows(page, "#trigger-title", "Slow call: query took");
	await shows(page, "#code-title", "query");
	assert.match(await page.textContent("#timeline-note"), /zero is \d+(\.\d{9})? for --time/);
	assert.equal(await page.locator("#spent li").count(), report("slow").trigger.tree.length);
	await shows(page, "#spent", "read_disk");
	await shows(page, "#marked", "The slow call of query is outlined");
	await page.locator("#trigger-facts a").press("Enter");
	assert.equal(await tipNearMark(page), "query");
}

// Its waits are made up, and added to the page's data.
async function waits(page) {
	const made = [{ at: 0, length: 3000, kind: "sleep" }, { at: 4000, length: 3000, kind: "runnable" }];

	fs.writeFileSync(`${directory}/waits.html`, fs.readFileSync(`${directory}/crash.html`, "utf8")
		.replace('"slices":', `"waits":${JSON.stringify(made)},$&`));
	await page.goto(`file://${directory}/waits.html#function=main&time=0,7000`);
	await shows(page, "#timeline-note", "where it waited for a CPU");
	for (const [x, tip] of [[100, "Asleep for 3,000"], [900, "Runnable for 3,000"]]) {
		await page.hover("#lanes canvas", { position: { x, y: 3 } });
		await shows(page, "#tip", tip);
	}
}

async function part(page) {
	const { max, slowest } = named("crash", "query").duration;

	assert.ok(await page.isHidden("#trigger-section"));
	await shows(page, "#timeline-span", `${number(max)} instructions`);
	await shows(page, "#lanes h3", `, ${number(max)} instructions`);
	await shows(page, "#timeline-note", `zero is ${slowest.start} for --time`);
}

async function longTrace(page) {
	assert.ok(report("long").instructions > 1e8);
	await shows(page, "#figures", number(report("long").instructions));
	await shows(page, "#timeline-note", "Summarised: calls shorter than");
	await shows(page, "#gaps", report("long").gaps[0].cause);
	await shows(page, "#unplaced", "before-first-sync");
}

async function samples(page) {
	await shows(page, "#figures", `Samples of cpu-clock${number(report("samples").samples)}`);
	assert.ok(await page.isHidden("#timeline-section"));
	assert.equal((await firstRow(page))[3], number(report("samples").functions[0].samples));
	assert.ok(await page.locator("#flame div").count() > 1);
}

require("./browser")(async page => {
	const visits = [
		["plain", table, timeline, flameGraph, markupIsText],
		["long", longTrace],
		["plain", tableKeys, flameKeys, listsStartAtTheTop],
		["samples", samples],
		["plain", history],
		["crash", crash, waits],
		["slow", slowCall],
		["part", part],
		["crowd", slowestCalls, jumps, callersAreExplained, narrowWindow],
	];

	for (const [name, ...steps] of visits) {
		await page.goto(`file://${directory}/${name}.html`);
		for (const step of steps)
			await step(page);
	}
});
