# shellcheck shell=bash
# shellcheck disable=SC2034 # The tests read ID.

inbox_holds() {
	[[ $(aibox inbox --json | jq length) == "$1" ]]
}

# await_item [COUNT]: until the inbox holds that many, or one. Sets ID to the newest.
await_item() {
	eventually 60 inbox_holds "${1:-1}"
	ID=$(aibox inbox --json | jq -r '.[-1].id')
}
