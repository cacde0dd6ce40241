// SPDX-License-Identifier: MIT
// Keeps the selection and the zooms in the page's address, for Back, reloading and copied links.
"use strict";

const address = {
	parts: [],
	section: null, // where a copied link opens

	// `write` returns a part's text, or nothing for its default. `read` gets that text, or null.
	keep(key, write, read) {
		this.parts.push({ key, write, read });
	},

	state() {
		return this.parts.map(({ key, write }) => [key, write()]).filter(([, text]) => text)
			.map(([key, text]) => `${key}=${encodeURIComponent(text).replaceAll("%2C", ",")}`).join("&");
	},

	// Adds an entry to the history if anything has changed, or with `amend` replaces the last.
	save(section, amend) {
		this.saved = this.state();
		this.section = section ?? this.section;
		const hash = `#${this.saved}${this.section ? `&at=${this.section}` : ""}`;

		if (hash !== location.hash)
			history[amend ? "replaceState" : "pushState"]({}, "", hash);
	},

	saveChanges(event) {
		if (this.state() !== this.saved)
			this.save(event.composedPath().find(node => node.tagName === "SECTION")?.id, event.repeat);
	},

	restore() {
		const texts = new URLSearchParams(location.hash.slice(1));

		this.parts.forEach(({ key, read }) => read(texts.get(key)));
		if (!texts.has("function"))
			this.open();
		this.saved = this.state();
		this.section = texts.get("at");
		// The browser knows where an entry of ours was scrolled to.
		if (!history.state)
			byId(this.section)?.scrollIntoView();
	},

	// `open` shows what an address with no selection opens on.
	start(open) {
		const WHEEL_PAUSE_MS = 200;

		this.open = open;
		this.restore();
		addEventListener("popstate", () => this.restore());
		for (const type of ["click", "dblclick", "keydown", "pointerup"])
			addEventListener(type, event => this.saveChanges(event));
		addEventListener("wheel", () => {
			clearTimeout(this.timer);
			this.timer = setTimeout(() => this.state() !== this.saved && this.save("timeline-section"),
				WHEEL_PAUSE_MS);
		}, { passive: true });
	},
};

// Saves before it scrolls, so that Back returns to the earlier place. Tab continues from there.
function goTo(section, focus = byId(section)) {
	address.save(section);
	byId(section).scrollIntoView();
	focus.focus({ preventScroll: true });
}

// Leaves it to the browser to open the link in another tab.
function onFollow(anchor, action) {
	anchor.onclick = event => {
		if (hasModifier(event) || event.shiftKey)
			return;
		event.preventDefault();
		action();
	};
	return anchor;
}

const link = (text, href, action) => onFollow(element("a", { href }, text), action);
const addressOf = target => `#function=${encodeURIComponent(target.key)}`;

// `offset` chooses one of its instructions.
function functionLink(target, text = target.name, offset) {
	return link(text, `${addressOf(target)}&at=code-section`, () => {
		selection.set(target, offset);
		goTo("code-section");
	});
}

address.keep("function", () => selection.current.key, key => {
	const chosen = functionsByKey.get(key) ?? functions[0];

	if (chosen !== selection.current)
		selection.set(chosen);
});
