// SPDX-License-Identifier: MIT
// The table of functions. Rows are made as it is scrolled, so its length costs nothing.
"use strict";

const plainCell = (text, className = "") => element("td", { className }, text);
const countColumn = (title, key) =>
	({ title, value: each => each[key], cell: each => plainCell(number(each[key])) });
const shareColumn = (title, key) =>
	({ title, value: each => each[key], cell: each => shareCell("td", each[key]) });

function durationColumn(title, key) {
	const text = ({ duration: times }) => (key === "median" && times.approximate ? "~" : "") +
		(data.unit === "ns" ? duration(times[key]) : number(times[key])) +
		(key === "max" && times.partial ? "+" : "");

	return {
		title,
		value: each => each.duration?.[key] ?? -1,
		cell: each => plainCell(each.duration ? text(each) : "–"),
	};
}

const COLUMNS = [
	{
		title: "Function",
		text: true,
		value: each => each.name,
		cell: each => element("td", { className: "text name" }, each.name),
	},
	{
		title: "Image",
		text: true,
		value: each => each.imageName,
		cell: each => element("td", { className: "text faint image", title: each.imageName }, each.imageName),
	},
	shareColumn("Self", "self"),
	data.event ? countColumn("Samples", "samples") : countColumn("Instructions", "self"),
	...data.event && !data.chains ? [] : [shareColumn("Total", "total")],
	...data.event ? [] : [
		countColumn("Calls", "calls"),
		durationColumn("Minimum", "min"),
		durationColumn("Median", "median"),
		durationColumn("Maximum", "max"),
	],
];

class FunctionTable {
	static BATCH = 100;

	constructor(table, scroller) {
		this.table = table;
		this.body = table.tBodies[0];
		this.scroller = scroller;
		this.headings = COLUMNS.map(column => element("th", { className: column.text ? "text" : "" },
			element("button", { tabIndex: -1, onclick: () => this.sort(column) }, column.title)));
		table.tHead.append(element("tr", {}, ...this.headings));
		byId("search").oninput = () => this.refresh();
		scroller.onscroll = () => {
			if (scroller.scrollTop + 2 * scroller.clientHeight > scroller.scrollHeight)
				this.extend();
		};
		this.listenToKeys(table);
		selection.listeners.push(() => this.mark());
		this.sort(COLUMNS.find(column => column.title === "Self"));
	}

	// The headings and the rows share one tab stop.
	listenToKeys(table) {
		const PAGE = 12;
		const move = step => row => this.focusRow(row.sectionRowIndex + step);
		const button = heading => heading?.firstChild.focus();

		onKeys(this.body, {
			"ArrowDown": move(1),
			"ArrowUp": row => row.previousSibling ? move(-1)(row) : button(table.querySelector("[aria-sort]")),
			"PageDown": move(PAGE),
			"PageUp": move(-PAGE),
			"Home": () => this.focusRow(0),
			"End": () => this.focusRow(Infinity),
			"Enter": row => this.choose(row.function),
			" ": row => this.choose(row.function),
		});
		onKeys(table.tHead, {
			ArrowLeft: ({ parentNode }) => button(parentNode.previousSibling),
			ArrowRight: ({ parentNode }) => button(parentNode.nextSibling),
			ArrowDown: () => this.focusRow(0),
		});
		onKeys(byId("search"), { ArrowDown: () => this.focusRow(0) });
		table.addEventListener("focusin", ({ target }) => setTabStop(table, target));
	}

	focusRow(wanted) {
		const index = Math.max(0, Math.min(wanted, this.shown.length - 1));

		while (this.body.rows.length <= index && this.shown.length)
			this.extend();
		this.body.rows[index]?.focus({ preventScroll: true });
		this.body.rows[index]?.scrollIntoView({ block: "nearest" });
	}

	// Scrolls the page no further than it takes to show the callers and callees.
	choose(each) {
		selection.set(each);
		address.save("function-section");
		byId("relatives").scrollIntoView({ block: "nearest" });
	}

	sort(column) {
		this.ascending = column === this.column ? !this.ascending : Boolean(column.text);
		this.column = column;
		this.headings.forEach(heading => heading.removeAttribute("aria-sort"));
		this.headings[COLUMNS.indexOf(column)]
			.setAttribute("aria-sort", this.ascending ? "ascending" : "descending");
		this.refresh();
	}

	refresh() {
		const wanted = byId("search").value.trim().toLowerCase();
		const { value } = this.column, sign = this.ascending ? 1 : -1;

		this.shown = functions
			.filter(each => `${each.name} ${each.imageName}`.toLowerCase().includes(wanted))
			.sort((a, b) => sign * ((value(a) > value(b)) - (value(a) < value(b))));
		this.body.replaceChildren();
		this.scroller.scrollTop = 0;
		this.extend();
		byId("no-match").textContent = this.shown.length ? "" :
			`No function or image on this page matches “${byId("search").value.trim()}”.`;
		if (!this.table.tHead.contains(document.activeElement))
			setTabStop(this.table, this.body.rows[0] ?? this.headings[0].firstChild);
	}

	extend() {
		const made = this.body.rows.length;

		for (const each of this.shown.slice(made, made + FunctionTable.BATCH))
			this.body.append(element("tr", {
				function: each,
				className: each === selection.current ? "chosen" : "",
				tabIndex: -1,
				onclick: () => this.choose(each),
			}, ...COLUMNS.map(column => column.cell(each))));
	}

	mark() {
		const REACH = 20 * FunctionTable.BATCH;
		const index = this.shown.indexOf(selection.current);

		while (index < REACH && this.body.rows.length <= index)
			this.extend();
		for (const row of this.body.rows)
			row.classList.toggle("chosen", row.function === selection.current);
		const row = this.body.rows[index];

		if (row && row !== document.activeElement) {
			setTabStop(this.table, row);
			reveal(this.scroller, row);
		}
	}
}

function showTable() {
	const unit = { ns: "time", ticks: "timestamp ticks", instructions: "instructions" }[data.unit];

	byId("table-hint").textContent = sentences(
		"Total includes callees.",
		!data.event && `Durations are in ${unit}, of calls that were traced whole; ~ is approximate.`,
		!data.event && "A maximum with + leaves out calls that were not, which may have taken longer.",
		data.function_count > functions.length &&
			`Summarised: the ${number(functions.length)} with the greatest totals are listed.`);
	return new FunctionTable(byId("functions"), byId("table-scroller"));
}
