# shellcheck shell=bash
# SPDX-License-Identifier: GPL-2.0-only
# Completion for jitprof-read. Its subcommands and options come from the manual page.

_jitprof_read_offer() {
	mapfile -t -O ${#COMPREPLY[@]} COMPREPLY < <(compgen "$@")
}

# A list is completed after its last comma.
_jitprof_read_value() {
	local value mount last=${cur##*,}
	local head=${cur%"$last"}

	for value; do
		case $value in
		FILE) _filedir ;;
		DIR) _filedir -d ;;
		PID) _jitprof_read_offer -P "$head" -W "$(cd /proc && echo [0-9]*)" -- "$last" ;;
		USER) _jitprof_read_offer -u -- "$cur" ;;
		CGROUP)
			compopt -o nospace
			mount=$(findmnt -fno TARGET -t cgroup2) || return
			mapfile -t COMPREPLY < <(cd "$mount" && compgen -d -S / -- "$cur")
			;;
		[[:lower:]]*) _jitprof_read_offer -P "$head" -W "$value" -- "$last" ;;
		esac
	done
}

# Prints the index of the word at which record's COMMAND begins, if it has begun.
_jitprof_read_command() {
	local i=$1

	while ((i < COMP_CWORD)); do
		case ${COMP_WORDS[i]} in
		--) echo $((i + 1)) && return ;;
		[=:]) ((i++)) ;;
		-*) [[ ! ${options[record ${COMP_WORDS[i]}]-} || ${COMP_WORDS[i + 1]} == = ]] ||
			((i++)) ;;
		*) echo "$i" && return ;;
		esac
		((i++))
	done
}

_jitprof_read() {
	# shellcheck disable=SC2034
	local cur prev words cword split
	local subcommands='@SUBCOMMANDS@' subcommand=record first=1 command key
	local -A options=(
		# @OPTIONS@
	)

	_init_completion -s -n : || return
	if ((cword > 1)) && [[ " $subcommands " == *" ${words[1]} "* ]]; then
		subcommand=${words[1]} first=2
	fi
	[[ $subcommand != record ]] || command=$(_jitprof_read_command $first)

	if [[ ${command-} ]]; then
		_command_offset "$command"
	elif [[ ${options[$subcommand $prev]-} ]]; then
		# shellcheck disable=SC2086
		_jitprof_read_value ${options[$subcommand $prev]}
	elif [[ $cur == -* || $subcommand == @(clock|doctor) ]]; then
		for key in "${!options[@]}"; do
			[[ $key != "$subcommand $cur"* ]] || COMPREPLY+=("${key#* }")
		done
		((cword > 1)) || _jitprof_read_offer -W '-V --version' -- "$cur"
	elif ((cword == 1)); then
		_jitprof_read_offer -W "$subcommands" -- "$cur"
	elif [[ $subcommand == record ]]; then
		_command_offset "$COMP_CWORD"
	else
		_filedir
	fi
}

complete -F _jitprof_read jitprof-read
