# A shortage of memory, in "aibox status".

use base/json vm/memory

# memory_status_read VARIABLE STATE: the last program that was ended, or nothing.
memory_status_read() {
	local last_kill=''
	if [[ $2 != stopped ]] && grep -qsaF 'Out of memory' "$BOX_LOGS/console.log"; then last_kill=$(memory_print_kills | tail -n 1); fi
	printf -v "$1" '%s' "$last_kill"
}

memory_status_json() {
	local name
	memory_status_read name "$1"
	[[ -n $name ]] || { printf '"out_of_memory":null' && return; }
	printf '"out_of_memory":{%s}' "$(json_members killed "$name" fix "$(memory_advice)")"
}

memory_status_text() {
	local name
	memory_status_read name "$1"
	[[ -z $name ]] || printf 'Memory\tran out, so %s was ended; give the box more: %s, then restart it\n' "$name" "$(memory_advice)"
}
