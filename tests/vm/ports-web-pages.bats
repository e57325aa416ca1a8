#!/usr/bin/env bats
# The real web UIs and a real dev server, in Chromium.
# shellcheck disable=SC2016 # Scripts for the guest.

# bats file_tags=slow

load ../support/box

BROWSER_TESTS=$AIBOX_ROOT/tests/browser

setup() { given_box; }

teardown() {
	as_box_root 'systemctl stop aibox-web{-login,}@{opencode,dsh,vscode-server}.service'
	restore_box_settings
}

field() {
	aibox status --json | jq -r --arg name "$1" ".services[] | select(.name == \$name).$2"
}

state_is() {
	[[ $(field "$1" state) == "$2" ]]
}

page_loads() {
	eventually 30 state_is "$1" idle
	PASSWORD=$(aibox service password "$1") node "$BROWSER_TESTS/service.js" "$1" "$(field "$1" url)"
	eventually 60 state_is "$1" up
}

@test "opencode's page loads through its printed URL, and its own port wants the password too" {
	page_loads opencode
	equals "$(in_box 'curl -s -o /dev/null -w "%{http_code}" http://127.0.0.1:4096/global/health')" 401
}

@test "dsh's page loads through its printed URL" {
	page_loads dsh
}

@test "vscode --browser opens the workbench on that folder" {
	echo hello-from-the-host >greeting.txt
	node "$BROWSER_TESTS/service.js" vscode-server "$(aibox vscode --browser --no-open)"
	eventually 60 state_is vscode-server up
}

@test "a Vite dev server in the guest reloads on a host edit" {
	tar -c -C "$BROWSER_TESTS" --exclude=playwright-core node_modules | in_box 'mkdir ~/vite; tar -x -C ~/vite'
	echo '<script type="module" src="/main.js"></script>' >index.html
	echo 'document.body.textContent = "before the edit";' >main.js
	local url
	url=$(aibox service add vite 5173)
	as_box_root 'systemd-run --unit vite --uid agent --same-dir --collect /home/agent/vite/node_modules/.bin/vite'
	eventually 300 state_is vite up

	node "$BROWSER_TESTS/service.js" vite "$url" "$PWD/main.js"
	as_box_root 'systemctl stop vite; rm -r /home/agent/vite'
}
