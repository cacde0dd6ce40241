// SPDX-License-Identifier: MIT
// usage: page.js DIRECTORY ODD_NAME    Uses the pages there as a person would, beside their reports.
"use strict";

const assert = require("node:assert/strict");

const [directory, oddName] = process.argv.slice(2);
const report = name => require(`${directory}/${name}.json`);
const number = value => value.toLocaleString("en");
const named = (input, name) => report(input).functions.find(each => each.name === name);
const firstRow = page => page.locator("#functions tbody tr:first-child td").allTextContents();
const shows = async (page, selector, text) => {
	const whole = await page.textContent(selector);

	assert.ok(whole.includes(text), `${selector} lacks "${text}": ${whole.slice(0, 300)}`);
};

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

async function longTrace(page) {
	assert.ok(report("long").instructions > 1e8);
	await shows(page, "#figures", number(report("long").instructions));
	await shows(page, "#timeline-note", "Summarised: calls shorter than");
	await shows(page, "#gaps", report("long").gaps[0].cause);
}

async function samples(page) {
	await shows(page, "#figures", `Samples of cpu-clock${number(report("samples").samples)}`);
	assert.ok(await page.isHidden("#timeline-section"));
	assert.equal((await firstRow(page))[3], number(report("samples").functions[0].samples));
	assert.ok(await page.locator("#flame div").count() > 1);
}

require("./browser")(async page => {
	const pages = { plain: [table, timeline, flameGraph, markupIsText], long: [longTrace], samples: [samples] };

	for (const [name, steps] of Object.entries(pages)) {
		await page.goto(`file://${directory}/${name}.html`);
		for (const step of steps)
			await step(page);
	}
});
