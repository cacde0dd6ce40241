# SPDX-License-Identifier: MIT
# usage: awk -f roff.awk -f command.awk -v name=NAME -v help=DIRECTORY
#
# Makes a command's page from the text that its --help prints. scripts/completion.bash reads that
# text too. It begins with its usage, and then each line is one of:
#
#   Heading:                     alone on its line; the lines under "Examples:" are commands
#   __TERM__description          each __ is two spaces or more; the description may go on below
#   .include NAME                stands for NAME.txt
#   anything else                prose, with a blank line between paragraphs
#
# A TERM's value is a word in capitals, or a|b|c for a choice.

function read(part, path, line, status) {
	path = help "/" part ".txt"
	while ((status = getline line <path) > 0)
		if (line ~ /^\.include /)
			read(substr(line, length(".include ") + 1))
		else
			lines[++count] = line
	close(path)
	if (status < 0) {
		print "cannot read " path >"/dev/stderr"
		exit 1
	}
}

function read_commands(i, words) {
	read("tracetool")
	for (i = 1; i <= count && lines[i] != "Commands:"; i++)
		continue
	while (split(lines[++i], words, /  +/) == 3)
		summaries[commands[++command_count] = words[2]] = words[3]
	count = 0
}

# What is typed as it stands is bold, and what stands for something else is in italics.
function syntax(text, done, word) {
	for (done = ""; match(text, /[-a-z0-9][-A-Za-z0-9]*|[A-Z]+/); text = substr(text, RSTART + RLENGTH)) {
		word = substr(text, RSTART, RLENGTH)
		done = done literal(substr(text, 1, RSTART - 1)) (word ~ /^[A-Z]/ ? "\\fI" : "\\fB") \
			literal(word) "\\fR"
	}
	return done literal(text)
}

function section(heading) {
	if (in_examples)
		print ".EE"
	in_examples = heading == "Examples"
	print ".SH " toupper(heading) (in_examples ? "\n.EX" : "")
}

function term(text, gap) {
	gap = index(text "  ", "  ")
	print ".TP\n" syntax(substr(text, 1, gap - 1))
	if (gap <= length(text))
		print roff(trim(substr(text, gap)))
}

function convert(line, before) {
	if (line ~ /^[A-Z][a-z ]*:$/)
		section(substr(line, 1, length(line) - 1))
	else if (in_examples)
		print literal(trim(line))
	else if (line ~ /^  [^ ]/)
		term(trim(line))
	else
		print (before == "" ? ".PP\n" : "") roff(trim(line))
}

function see_also(i) {
	section("See also")
	for (i = 1; name == "tracetool" && i <= command_count; i++)
		print ".BR tracetool\\-" commands[i] " (1),"
	if (name == "tracetool")
		print ".BR tracetool_pmc (3),\n.BR tracetool_trace (3),"
	else
		print ".BR tracetool (1),"
	print ".BR perf (1)"
}

BEGIN {
	read_commands()
	summaries["tracetool"] = "record and show every instruction that runs on an Arm core"
	page = name == "tracetool" ? name : "tracetool-" name
	read(name)
	title(page, 1, "User Commands")
	print ".SH NAME\n" literal(page) " \\- " roff(summaries[name]) "\n.SH SYNOPSIS"
	for (i = 1; lines[i] != ""; i++)
		print (i > 1 ? ".br\n" : "") syntax(substr(lines[i], length("usage: ") + 1))
	for (lines[i] = "Description:"; i <= count; i++)
		if (lines[i] != "")
			convert(lines[i], lines[i - 1])
	see_also()
}
