# Which workspace a box is, in "aibox status".

use base/json settings/kinds settings/workspaces

workspace_status_json() {
	local name project source=''
	kind_read_workspace name project || { printf '"workspace":null' && return; }
	clone_read source _ || true
	printf '"workspace":{%s}' "$(json_members name "$name" project "$project" repository "$source")"
}

workspace_status_text() {
	local name project source=unknown
	kind_read_workspace name project || return 0
	clone_read source _ || true
	printf 'Workspace\t%s, of box %s, with a clone of %s\n' "$name" "$project" "${source//$'\t'/ }"
}
