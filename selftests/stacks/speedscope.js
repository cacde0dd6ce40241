// SPDX-License-Identifier: MIT
// usage: speedscope.js TIMELINE
// Has speedscope import a timeline and save it again, and prints each function's own time and calls.
"use strict";

const fs = require("node:fs");
const path = require("node:path");

function addUp({ shared, profiles }) {
	const sums = {};

	for (const { events } of profiles) {
		const stack = [];
		let last = 0;

		for (const { type, frame, at } of events) {
			if (stack.length)
				stack.at(-1).self += at - last;
			last = at;
			if (type === "C") {
				stack.pop();
				continue;
			}
			stack.push(sums[shared.frames[frame].name] ??= { self: 0, calls: 0 });
			stack.at(-1).calls++;
		}
	}
	return { threads: profiles.length, functions: sums };
}

require("./browser")(async page => {
	const home = path.dirname(require.resolve("speedscope/package.json"));

	page.on("console", message => /end frame|not on the top|was empty/i.test(message.text()) &&
		(console.error(message.text()), process.exitCode = 1));
	await page.goto(`file://${home}/dist/release/index.html`);
	await page.setInputFiles("input[type=file]", process.argv[2]);
	const [download] = await Promise.all([page.waitForEvent("download"), page.getByText("Export").click()]);

	console.log(JSON.stringify(addUp(JSON.parse(fs.readFileSync(await download.path())))));
});
