// SPDX-License-Identifier: MIT
"use strict";

showSummary();
showFlameGraph();
showTable();
const timeline = showTimeline();

showCode(timeline);
showTrigger(timeline);
for (const anchor of document.querySelectorAll("a.section"))
	onFollow(anchor, () => goTo(anchor.hash.slice(1)));
address.start(() => openOnTrigger(timeline));
