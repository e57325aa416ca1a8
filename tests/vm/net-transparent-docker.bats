#!/usr/bin/env bats
# Containers and builds, with no proxy variables. The image is the guest's own bash, so no registry is needed.
# shellcheck disable=SC2016 # The scripts are expanded in the guest.

# bats file_tags=slow

load ../support/box
load ../support/namespace

setup_file() {
	given_running_box
	start socat TCP4-LISTEN:5432,fork,reuseaddr 'SYSTEM:echo a greeting'
	aibox -b default config add allow allowed.example.org:5432
	cd "$SHARE" || return
	in_box 'tar -ch /bin/bash $(ldd /bin/bash | grep -o "/[^ ]*") | docker import - only-bash'
}

teardown_file() {
	end_started
	restore_box_settings
}

setup() {
	given_box
	cat >greet <<-'END'
		for host in allowed other; do
			read -r line <"/dev/tcp/$host.example.org/5432" || line=refused
			echo "$host: $line"
		done
	END
}

only_the_allowed_host_answers() {
	run -0 aibox exec docker "$@"
	contains "$output" 'allowed: a greeting'
	contains "$output" 'other: refused'
	contains "$output" 'Connection reset by peer'
}

@test "a container reaches an allowed host, on the default network and on one of its own" {
	aibox exec docker network create own
	for network in bridge own; do
		only_the_allowed_host_answers run --rm --network "$network" only-bash /bin/bash -c "$(<greet)"
	done
}

@test "a build reaches an allowed host" {
	printf '%s\n' 'FROM only-bash' 'COPY greet /' 'RUN ["/bin/bash", "/greet"]' >Dockerfile

	only_the_allowed_host_answers build --progress plain .
}

@test "a container sees a guest-only folder that was there before it" {
	in_box 'mkdir node_modules; docker run --rm -v "$PWD:/app" only-bash /bin/bash -c "echo kept >/app/node_modules/file"'

	equals "$(in_box 'cat node_modules/file')" kept
	equals "$(ls -A node_modules)" ''
}
