# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Commands and options come from --help, and node names from the fabric.

_ibfabric_offer()
{
	local word

	# Not compgen -W, which would expand names that remote hosts choose.
	while IFS= read -r word; do
		if [[ $word == "$1"* ]]; then
			COMPREPLY+=("$word")
		fi
	done
}

# Host names, as far as they need no quoting.
_ibfabric_nodes()
{
	"$@" nodes --json 2>/dev/null |
		sed -n 's/^ *{"guid":"[^"]*","name":"\(MF0;\)\{0,1\}\([A-Za-z0-9._-]\{1,\}\)[ :"].*/\2/p' |
		sort -u
}

_ibfabric()
{
	local program=$1 current=$2 previous=$3 command='' help words='' i
	local -a source=()

	COMPREPLY=()
	if [[ $current == = ]]; then
		current=''
	elif [[ $previous == = ]]; then
		previous=${COMP_WORDS[COMP_CWORD - 2]}
	fi
	for ((i = 1; i < COMP_CWORD; i++)); do
		case ${COMP_WORDS[i]} in
		--fabric | --node-name-map | --from | --max-age | --db)
			source+=("${COMP_WORDS[i]}")
			[[ ${COMP_WORDS[++i]} == = ]] && ((i++))
			source+=("${COMP_WORDS[i]}")
			;;
		-*) ;;
		*) command=${command:-${COMP_WORDS[i]}} ;;
		esac
	done
	help=$("$program" ${command:+"$command"} --help 2>/dev/null)

	case $previous in
	--fabric)
		words=$("$program" status --json 2>/dev/null | grep -o '"fabric[0-9]\+"' | tr -d '"')
		;;
	--type | -t) words=$'switch\nca\nrouter' ;;
	--sort) words=$'load\nwait' ;;
	--detail) words=$'full\ncompact\nlinks\nsummary' ;;
	--hosts) words=$'all\nfolded' ;;
	*)
		if [[ $command == keys && $previous == keys && $current != -* ]]; then
			words=$'load\nclear'
		elif [[ $command == keys && $previous == load && $current != -* ]]; then
			compopt -o dirnames 2>/dev/null
		elif [[ $previous == -* ]] && grep -q -e " ${previous}\(, --[a-z-]*\)\{0,1\} FILE" <<<"$help" ||
			[[ $command == diff && $current != -* ]]; then
			compopt -o default 2>/dev/null
		elif [[ $current == -* ]]; then
			words=$(sed -n 's/^  \(-., \|    \)\(--[a-z-]*\).*/\2/p' <<<"$help")
		elif [[ -z $command ]]; then
			words=$(sed -n '/^Options/q; s/^  \([a-z]\{1,\}\) .*/\1/p' <<<"$help")
		elif [[ ${help%%$'\n'*} =~ NODE|FROM|\ A\ B ]]; then
			words=$(_ibfabric_nodes "$program" "${source[@]}")
		fi
		;;
	esac
	[[ -z $words ]] || _ibfabric_offer "$current" <<<"$words"
}

complete -F _ibfabric ibfabric
