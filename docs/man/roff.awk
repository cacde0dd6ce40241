# SPDX-License-Identifier: MIT
# What both kinds of page need.

# Plain text as roff, with `quoted` words in bold and @names in italics.
function roff(text, done) {
	text = literal(text)
	for (done = ""; match(text, /`[^`]*`|(^|[ (])@[a-z_]+/); text = substr(text, RSTART + RLENGTH))
		done = done substr(text, 1, RSTART - 1) emphasise(substr(text, RSTART, RLENGTH))
	return done text
}

function emphasise(word) {
	if (word ~ /^`/)
		return "\\fB" substr(word, 2, length(word) - 2) "\\fR"
	return substr(word, 1, index(word, "@") - 1) "\\fI" substr(word, index(word, "@") + 1) "\\fR"
}

# So that it can be copied from the page into a shell.
function literal(text) {
	text = replace(text, "\\", "\\e")
	text = replace(text, "-", "\\-")
	text = replace(text, "'", "\\(aq")
	text = replace(text, "\"", "\\(dq")
	text = replace(text, "~", "\\(ti")
	text = replace(text, "^", "\\(ha")
	return text ~ /^\./ ? "\\&" text : text
}

# Awks disagree about the backslashes in gsub()'s replacement.
function replace(text, old, new, done, at) {
	for (done = ""; (at = index(text, old)); text = substr(text, at + length(old)))
		done = done substr(text, 1, at - 1) new
	return done text
}

function trim(text) {
	gsub(/^[ \t]+|[ \t]+$/, "", text)
	return text
}

function title(name, section, manual) {
	print ".\\\" SPDX-License-Identifier: MIT"
	print ".TH " toupper(literal(name)) " " section " \"\" tracetool \"" manual "\""
	print ".ad l\n.nr HY 0\n.nh"
}
