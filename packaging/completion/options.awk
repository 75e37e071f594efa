# SPDX-License-Identifier: GPL-2.0-only
# awk -f options.awk PAGE SCRIPT
# Prints the completion's script, with its table filled in from the manual page.
#
# The subcommands are those in the page's synopsis. Under OPTIONS, a subheading names
# the subcommands that take what follows. A line that begins with a bold option is a
# list of options, and a value is for those since the last value. The values that are
# offered are the bold ones, and what the script knows of _DIR_, _FILE_ and the like.

function bare(text) {
	gsub(/[][*_]|,$/, "", text)
	return text
}

function add_rows(options, value,    commands, names, i, j, m, n) {
	m = split(takers, commands)
	n = split(options, names)
	for (i = 1; i <= m; i++)
		for (j = 1; j <= n; j++)
			table = table sprintf("\t\t['%s %s']='%s'\n", commands[i], names[j], value)
}

function add_options(    i, options, value) {
	for (i = 1; i <= NF; i++) {
		if ($i !~ /^\*-/) {
			value = $i
			sub(/\[.*/, "", value)
			gsub(/\|/, " ", value)
			add_rows(options, bare(value))
			options = ""
		} else if ($i ~ /^\*--.*,$/) {
			add_rows(options " " bare($i), "")
			options = ""
		} else {
			options = options " " bare($i)
		}
	}
	add_rows(options, "")
}

FNR != NR {
	sub(/@SUBCOMMANDS@/, substr(all, 2))
	printf "%s", /@OPTIONS@/ ? table : $0 "\n"
	next
}

/^# / { section = $2; takers = all }
/^## / { takers = substr($0, 4); gsub(/,| and/, "", takers) }
section == "SYNOPSIS" && /^\*/ { all = all " " bare($2) }
section == "OPTIONS" && /^\*-/ && !/--version/ { add_options() }
