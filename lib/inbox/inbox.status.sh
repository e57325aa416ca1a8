# How many connections and calls wait for the user. lib/git/gate.status.sh counts the pushes.

use inbox/items

inbox_status_json() {
	local files
	inbox_list_files files
	printf '"inbox":{"waiting":%s}' "${#files[@]}"
}

inbox_status_text() {
	local files
	inbox_list_files files
	((${#files[@]} == 0)) || printf 'Inbox\t%s waiting: aibox inbox\n' "${#files[@]}"
}
