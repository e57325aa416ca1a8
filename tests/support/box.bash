# shellcheck shell=bash
# For tests with a real box. tests/vm/setup_suite.bash boots one, 'default', which all files share:
#
#   SHARE      its share, with guest-only: [node_modules]
#   READ_ONLY  a folder that it has read-only, at the same path
#
# tests/run passes the folder of the built images in AIBOX_TEST_IMAGES.

source "${BASH_SOURCE[0]%/*}/common.bash"
source "${BASH_SOURCE[0]%/*}/terminal.bash"

# given_box_home FOLDER: a private home that has the built image and no box.
given_box_home() {
	export HOME=$1
	XDG_RUNTIME_DIR=$(mktemp -d /tmp/ab.XXXXXX)
	export XDG_RUNTIME_DIR
	mkdir -p "$HOME/.local/share/aibox"
	chmod 700 "$HOME"
	cp -al "$AIBOX_TEST_IMAGES" "$HOME/.local/share/aibox/images"
	git config --global user.name 'Test User'
	git config --global user.email test@example.org
}

# Stops every box of this home.
remove_box_home() {
	local name
	for name in $(aibox box list --json | jq -r '.[].name') $(aibox workspace list --json | jq -r '.[].box'); do aibox -b "$name" shutdown --force 2>/dev/null; done
	remove_home
}

# An earlier file may have stopped it.
given_running_box() {
	aibox -b default status --check || aibox -b default start
}

# For setup: the shared box is up, and the test is in an empty folder of the share, PROJECT.
given_box() {
	given_running_box
	PROJECT=$SHARE/project-$BATS_SUITE_TEST_NUMBER
	mkdir -p "$PROJECT"
	cd "$PROJECT" || return
}

# For the teardown of a test or file that changed settings or keys.
restore_box_settings() {
	cp "$HOME/default.yaml.first" "$HOME/.config/aibox/boxes/default.yaml"
	rm -rf "$HOME/.config/aibox/config.yaml" "$HOME/.local/share/aibox/keys"
	in_library box/apply-settings live_apply
}

# in_box SCRIPT [ARGUMENT...], as_box_root SCRIPT [ARGUMENT...]
in_box() {
	aibox exec bash -ec "$1" bash "${@:2}"
}

as_box_root() {
	aibox exec sudo bash -ec "$1" bash "${@:2}"
}

# box_pid NAME: a recorded process of the shared box, such as qemu or tunnel/master.
box_pid() {
	in_library base/process 'process_id pid "$1" && echo "$pid"' "$1"
}

# link_replaced OLD_MASTER
link_replaced() {
	aibox status --check && [[ $(box_pid tunnel/master) != "$1" ]]
}

proxy_answers() {
	equals "$(aibox exec curl -so /dev/null -w '%{http_code}' http://other.example.org/)" 403
}

# given_model PROVIDER...: a mock model on loopback that wants MODEL_KEY, with that key set. It logs to MODEL_LOG.
given_model() {
	local provider port=$BATS_FILE_TMPDIR/model.port
	export MODEL_KEY=sk-made-up-$SRANDOM$SRANDOM MODEL_LOG=$BATS_FILE_TMPDIR/model.log
	rm -f "$port"
	python3 "$AIBOX_ROOT/tests/support/mock_model.py" --port 0 --key "$MODEL_KEY" --log "$MODEL_LOG" >"$port" 3>&- &
	export MODEL_PID=$!
	eventually 20 test -s "$port"
	for provider; do
		aibox config set --global "providers.$provider.upstream" "http://127.0.0.1:$(<"$port")"
		aibox key set "$provider" <<<"$MODEL_KEY"
	done
}

remove_model() {
	[[ -z ${MODEL_PID-} ]] || kill "$MODEL_PID"
}
