// SPDX-License-Identifier: MIT
// Runs a test with a page of headless Chromium that can reach only local files.
"use strict";

const assert = require("node:assert/strict");
const { execFileSync } = require("node:child_process");
const { chromium } = require("playwright-core");

module.exports = async function inBrowser(test) {
	const browser = await chromium.launch({
		executablePath: execFileSync("sh", ["-c", "command -v chromium"]).toString().trim(),
		args: ["--disable-quic", "--enable-unsafe-swiftshader"],
	});

	try {
		const context = await browser.newContext({ viewport: { width: 1280, height: 900 }, offline: true });
		const page = await context.newPage(), troubles = [];

		page.setDefaultTimeout(120000);
		page.on("pageerror", error => troubles.push(error.stack));
		page.on("request", request => /^(file|data|blob):/.test(request.url()) || troubles.push(request.url()));
		await test(page);
		assert.deepEqual(troubles, []);
	} finally {
		await browser.close();
	}
};
