// SPDX-License-Identifier: MIT
"use strict";

showSummary();
showFlameGraph();
showTable();
showCode(showTimeline());
selection.set(functions[0]);
