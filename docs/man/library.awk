# SPDX-License-Identifier: MIT
# usage: awk -f roff.awk -f library.awk -v name=NAME HEADER TEMPLATE
#
# Makes a header's page. The template is roff, in which the lines @NAMES@, @PROTOTYPES@ and
# @DEFINITIONS@ stand for what the header declares.

function add(part, text) {
	parts[part] = parts[part] (parts[part] == "" ? "" : "\n") text
}

function entry(code, note) {
	add("@DEFINITIONS@", (note ? ".TP 4" : ".HP 8") "\n\\fB" literal(code) "\\fR" (note ? "\n" roff(note) : ""))
}

function prototype(text) {
	match(text, /tracetool_[a-z_]*\(/)
	parts["@NAMES@"] = parts["@NAMES@"] ",\n" substr(text, RSTART, RLENGTH - 1)
	add("@PROTOTYPES@", ".HP 8\n\\fB" literal(text) "\\fR")
}

# @code is a line less its comment, and @above is the comment before it.
function declare(code, beside) {
	if (code ~ /^(struct|enum) [a-z_]* [{]$/) {
		add("@DEFINITIONS@", ".SS " substr(code, 1, length(code) - 2) (above ? "\n" roff(above) : ""))
		inside = 1
	} else if (code == "};") {
		inside = 0
	} else if (inside) {
		if (above)
			add("@DEFINITIONS@", ".PP\n" roff(above))
		entry(substr(code, 1, length(code) - 1), beside)
	} else if (code ~ /^#define [A-Z_]* /) {
		if (!defining)
			add("@DEFINITIONS@", ".SS Flags")
		split(code, words, " ")
		entry(words[2], above beside)
	} else if (code ~ /^struct [a-z_]*;$/) {
		if (above)
			add("@DEFINITIONS@", ".SS " substr(code, 1, length(code) - 1) "\n" roff(above))
	} else if (code !~ /^(#|extern|[}])/) {
		pending = trim(pending " " code)
		if (code ~ /;$/) {
			prototype(replace(pending, "* ", "*"))
			pending = ""
		}
	}
	defining = code ~ /^#define [A-Z_]* /
	above = ""
}

BEGIN {
	title(name, 3, "Library Functions Manual")
	parts["@NAMES@"] = name
	add("@PROTOTYPES@", ".B #include <" replace(name, "_", "/") ".h>")
}

NR == FNR {
	gsub(/[ \t]+/, " ")
	line = trim($0)
	note = line
	sub(/ ?\*\/$/, "", note)
	if (sub(/^(\/\*|\*) ?/, "", note))
		above = trim(above " " note)
	else if (sub(/ \/\*.*/, "", line))
		declare(line, substr(note, length(line " /* ") + 1))
	else if (line != "" && line != "*/")
		declare(line, "")
	next
}

FNR > 1 {
	print $0 in parts ? parts[$0] : $0
}
