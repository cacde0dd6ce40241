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
		cell: each => element("td", { className: "text name", title: each.name }, each.name),
	},
	{
		title: "Image",
		text: true,
		value: each => each.imageName,
		cell: each => plainCell(each.imageName, "text faint"),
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
		this.body = table.tBodies[0];
		this.scroller = scroller;
		this.headings = COLUMNS.map(column => element("th", { className: column.text ? "text" : "" },
			element("button", { onclick: () => this.sort(column) }, column.title)));
		table.tHead.append(element("tr", {}, ...this.headings));
		byId("search").oninput = () => this.refresh();
		scroller.onscroll = () => {
			if (scroller.scrollTop + 2 * scroller.clientHeight > scroller.scrollHeight)
				this.extend();
		};
		selection.listeners.push(() => this.mark());
		this.sort(COLUMNS.find(column => column.title === "Self"));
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
	}

	extend() {
		const made = this.body.rows.length;

		for (const each of this.shown.slice(made, made + FunctionTable.BATCH))
			this.body.append(element("tr", {
				function: each,
				className: each === selection.current ? "chosen" : "",
				tabIndex: 0,
				onclick: () => selection.set(each),
				onkeydown: ({ key }) => key === "Enter" && selection.set(each),
			}, ...COLUMNS.map(column => column.cell(each))));
	}

	mark() {
		const REACH = 20 * FunctionTable.BATCH;
		const index = this.shown.indexOf(selection.current);

		while (index < REACH && this.body.rows.length <= index)
			this.extend();
		for (const row of this.body.rows)
			row.classList.toggle("chosen", row.function === selection.current);
		if (this.body.rows[index])
			reveal(this.scroller, this.body.rows[index]);
	}
}

function showTable() {
	const unit = { ns: "time", ticks: "timestamp ticks", instructions: "instructions" }[data.unit];

	byId("table-hint").textContent = [
		"Total includes callees.",
		!data.event && `Durations are in ${unit}, of calls that were traced whole; ~ is approximate.`,
		!data.event && "A maximum with + leaves out calls that were not, which may have taken longer.",
		data.function_count > functions.length &&
			`Summarised: the ${number(functions.length)} with the greatest totals are listed.`,
	].filter(Boolean).join(" ");
	return new FunctionTable(byId("functions"), byId("table-scroller"));
}
