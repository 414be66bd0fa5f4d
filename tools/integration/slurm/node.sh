# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh disable=SC2034
# What drain-node and health-check ask of Slurm.

# Sets $state and $reason. Both are empty unless a node has exactly this name:
# scontrol would take "ALL" for every node.
look_up() {
	rows=$(sinfo --all --noheader --Node "--nodes=$1" --format='%N %T %E') || return
	while read -r name state reason; do
		[ "$name" != "$1" ] || return 0
	done <<END
$rows
END
	state='' reason=''
}

# Someone knows already, or meant it, and their reason must stay.
is_out_of_service() {
	case $state in
	drain* | down* | fail* | inval* | reboot* | power* | *[~%!#@^]) return 0 ;;
	esac
	return 1
}
