# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
# Usage: gpu-top COMMAND --help | awk -f fill.awk - PAGE.scd
# Puts a command's own usage, flags and examples in the places of @SYNOPSIS@, @OPTIONS@ and
# @EXAMPLES@, so that its manual page cannot fall behind it.
function escape(text) {
	gsub(/[\\*_]/, "\\\\&", text)
	return text
}

NR == FNR {
	if (sub(/^Usage: gpu-top /, "")) {
		command = $1
		part["@SYNOPSIS@"] = "*gpu-top " command "*" escape(substr($0, length(command) + 1))
	} else if ($0 == "Examples:") {
		in_examples = 1
	} else if (in_examples) {
		gsub(/\\/, "&&")
		examples = examples substr($0, 3) "\n"
		part["@EXAMPLES@"] = "```\n" examples "```"
	} else if (match($0, /^ +(-., )?--[a-z-]+/) && index($0, "-") < 8) {
		flag = substr($0, 1, RLENGTH)
		rest = substr($0, RLENGTH + 1)
		sub(/^ +/, "", flag)
		argument = match(rest, /^ [^ ]+/) ? substr(rest, 2, RLENGTH - 1) : ""
		rest = substr(rest, length(argument) + 2)
		sub(/^ +/, "", rest)
		part["@OPTIONS@"] = part["@OPTIONS@"] (flags++ ? "\n\n" : "") "*" flag "*" \
			(argument ? " _" argument "_" : "") (rest ? "\n\t" escape(rest) : "")
	} else if (flags && sub(/^ +/, "")) {
		# A leading dash or dot would begin a list.
		part["@OPTIONS@"] = part["@OPTIONS@"] "\n\t" (/^[-.]/ ? "\\" : "") escape($0)
	}
	next
}

{ print ($0 in part) ? part[$0] : $0 }
