#!/usr/bin/env bats
# The real engine in the box. Its image is the guest's own curl, so no registry is needed.

# bats file_tags=slow

load ../support/box

setup_file() {
	mkdir "$BATS_FILE_TMPDIR/site"
	echo reached >"$BATS_FILE_TMPDIR/site/page"
	python3 -m http.server --directory "$BATS_FILE_TMPDIR/site" 8071 &>/dev/null 3>&- &
	export SITE_PID=$!
	aibox -b default net allow allowed.example.org:8071
}

teardown_file() {
	kill "$SITE_PID"
	aibox -b default exec sudo systemctl stop docker.service containerd.service
	restore_box_settings
}

setup() {
	given_box
}

@test "the engine waits for its first use, which needs no sudo" {
	run -3 aibox exec systemctl is-active docker.service containerd.service
	in_box 'tar -chP /usr/bin/curl $(ldd /usr/bin/curl | grep -o "/[^ ]*") | docker import - curl'
	run -0 aibox exec systemctl is-active docker.service
}

@test "a container reaches an allowed host, and no other" {
	run -0 --separate-stderr aibox exec docker run --rm curl /usr/bin/curl -fsS http://allowed.example.org:8071/page
	equals "$output" reached

	run aibox exec docker run --rm curl /usr/bin/curl -fsS http://other.example.org:8071/page
	contains "$output" 'curl: ('
	lacks "$output" reached
	contains "$(aibox net log --blocked)" other.example.org
}

@test "a build reaches an allowed host, and a container writes in the share as the user" {
	printf '%s\n' 'FROM curl' 'RUN ["/usr/bin/curl", "-fsSo", "/page", "http://allowed.example.org:8071/page"]' >Dockerfile
	aibox exec docker build --tag built .
	aibox exec docker run --rm --volume "$PWD:/out" built /usr/bin/curl -fsSo /out/page file:///page
	equals "$(<page)" reached
	[[ -O page ]]
}

@test "docker works as the first command after a start" {
	aibox restart
	run -0 aibox exec docker images
	contains "$output" curl
}
