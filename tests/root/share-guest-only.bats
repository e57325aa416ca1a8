#!/usr/bin/env bats
# Each call of `guest` is a boot: a new mount namespace, in which a script runs as an ordinary user.
# The test itself sees the share as the host does.
# shellcheck disable=SC2016 # The scripts are expanded in the guest.

load ../support/common

setup() {
	given_home
	PROGRAM=$AIBOX_ROOT/build/bin/aibox-guest-only
	TOP=$XDG_RUNTIME_DIR
	SHARE="$TOP/my shäre"
	chmod 755 "$TOP"
	mkdir "$SHARE"
	cd "$SHARE" || return
	given_box_config default "share: $SHARE" 'guest-only: [node_modules, target]'
}

teardown() {
	remove_home
}

write_settings() {
	in_library share/only.guest 'config_load; ONLY_STORE=$1/store; only_guest_root "$1"' "$TOP"
}

guest_root() {
	chown -R 1000:1000 "$SHARE"
	write_settings
	timeout 30 unshare --mount --net "$PROGRAM" "$TOP/run/aibox/guest-only" "$@" 3>&-
}

guest() {
	guest_root setpriv --reuid 1000 --regid 1000 --clear-groups env HOME=/nonexistent LC_ALL=C bash -ec "$1"
}

listing() {
	find "$1" -mindepth 1 -printf '%P\n' | LC_ALL=C sort | paste -sd ' '
}

@test "a new folder at any depth keeps its content from the host, and over a restart" {
	guest 'mkdir -p node_modules/a packages/web/node_modules/b/node_modules "$PWD/x/target/" plain
		echo kept >packages/web/node_modules/b/file; touch x/target/file plain/file'

	equals "$(listing .)" 'node_modules packages packages/web packages/web/node_modules plain plain/file x x/target'
	equals "$(guest 'cat packages/web/node_modules/b/file')" kept
}

@test "npm installs a monorepo, and again after a delete" {
	echo '{"workspaces": ["packages/*"]}' >package.json
	# Two versions of one package make npm use a node_modules at two depths.
	for version in 1 2; do
		mkdir -p "dep$version" "packages/app$version"
		echo "{\"name\": \"dep\", \"version\": \"$version.0.0\"}" >"dep$version/package.json"
		tar -czf "dep$version.tgz" "dep$version"
		echo "{\"dependencies\": {\"dep\": \"file:../../dep$version.tgz\"}}" >"packages/app$version/package.json"
	done

	run -0 guest 'npm() { command npm "$1" --silent --offline --no-audit --cache .cache; }
		npm install; rm -r node_modules packages/app2/node_modules; npm ci
		jq -r .version {.,packages/app2}/node_modules/dep/package.json'

	equals "$output" $'1.0.0\n2.0.0'
	equals "$(find . -path '*node_modules*' | sort)" $'./node_modules\n./packages/app2/node_modules'
}

@test "deleting a folder, or its parent, leaves nothing anywhere" {
	guest 'mkdir -p {.,a/b}/node_modules/x; rm -r node_modules a; mkdir node_modules
		python3 -c "import os; os.rmdir(\"node_modules\")"'

	equals "$(listing . && listing "$TOP/store")" ''
}

@test "mkdir and rmdir keep their errors, owners and modes" {
	run -0 guest 'umask 027; mkdir node_modules; touch node_modules/file; mkdir -m 555 closed
		stat -c "%u %a" node_modules
		! mkdir node_modules; ! rmdir node_modules; ! mkdir closed/target; ! mkdir absent/target; ls node_modules'

	equals "${lines[0]}" '1000 750'
	contains "${lines[1]}" 'File exists'
	contains "${lines[2]}" 'Directory not empty'
	contains "${lines[3]}" 'Permission denied'
	contains "${lines[4]}" 'No such file'
	equals "${lines[5]}" file
}

@test "the host's own folder is hidden, and survives a delete and a reinstall" {
	mkdir -p app/node_modules/hosts

	run -0 guest 'cd app; ls node_modules; mkdir node_modules/one; rm -r node_modules
		mkdir node_modules node_modules/two; ls node_modules'

	equals "$output" two
	equals "$(listing app/node_modules)" hosts
}

@test "a folder that the host makes later is covered by the first mkdir in it" {
	mkdir -p later/node_modules/hosts
	chown -R 1000:1000 .
	mv later ..
	write_settings
	mv ../later .

	unshare --mount "$PROGRAM" "$TOP/run/aibox/guest-only" mkdir later/node_modules/guests 3>&-

	equals "$(listing later/node_modules)" hosts
	equals "$(guest 'ls later/node_modules')" guests
}

@test "a folder that the host has deleted comes back empty" {
	guest 'mkdir -p node_modules/old'
	rmdir node_modules

	equals "$(guest 'mkdir node_modules; ls -A node_modules; echo end')" end
}

@test "content follows a renamed parent, also over a restart" {
	guest 'mkdir -p old/app/node_modules/kept; mv old new; mv new/app app; test -d app/node_modules/kept'

	equals "$(guest 'ls app/node_modules')" kept
	equals "$(listing "$TOP/store")" 'app app/node_modules app/node_modules/kept'
}

@test "a folder can be moved away, moved back, and made under another name first" {
	guest 'mkdir -p node_modules/a; mv node_modules saved; test ! -e node_modules; mv saved node_modules
		mkdir targetXYZ; echo tag >targetXYZ/file
		python3 -c "import os; os.rename(\"targetXYZ\", \"target\")"'

	equals "$(listing .)" 'node_modules target'
	equals "$(guest 'ls node_modules; cat target/file')" $'a\ntag'
}

@test "a rename onto a folder in use is refused, and loses nothing" {
	run -1 guest 'mkdir -p target/old other/new; mv -T other target'

	contains "$output" 'Directory not empty'
	equals "$(guest 'echo */*')" 'other/new target/old'
}

@test "files, links, git's folders and paths outside the share are left alone" {
	mkdir -m 777 "$SHARE-2" real
	ln -s real node_modules

	guest 'mkdir node_modules/a; touch file; mv file target; mkdir -p .git/refs/heads/target/b "$PWD-2/target/c"'

	[[ -d real/a && -f target && -d .git/refs/heads/target/b && -d $SHARE-2/target/c ]]
	equals "$(listing "$TOP/store")" ''
}

@test "a read-only view of the share stays read-only" {
	mkdir node_modules

	run -0 guest_root env LC_ALL=C unshare --mount bash -c 'mount --rbind -o ro "$PWD" "$PWD"; cd "$PWD"
		mkdir target; rmdir node_modules; ls'

	equals "$(grep -c 'Read-only file system' <<<"$output") ${lines[2]}" '2 node_modules'
}

@test "many processes can make and delete folders at once" {
	guest 'for n in {1..8}; do
			(for _ in {1..10}; do mkdir -p node_modules/$n $n/target/x; rm -r $n; done) & jobs+=($!)
		done
		for job in "${jobs[@]}"; do wait "$job"; done'

	equals "$(listing .)" node_modules
	equals "$(guest 'echo $(ls node_modules)')" '1 2 3 4 5 6 7 8'
}

@test "a mkdir inside a folder that another process is making never reaches the host" {
	mkdir {1..300}
	guest 'racer() { perl -e "for \$n (1..300) { for (1..100000) { last if mkdir qq(\$n/node_modules/$1) } }"; }
		for name in a b c; do racer $name & jobs+=($!); done
		perl -e "for (1..300) { mkdir qq(\$_/node_modules); select undef, undef, undef, 0.002 }"
		for job in "${jobs[@]}"; do wait "$job"; done'

	equals "$(find . -mindepth 3 | wc -l)" 0
	equals "$(guest 'find . -mindepth 3 | wc -l')" 900
}

@test "calls are still answered after the worker has been killed" {
	guest_root bash -ec 'mkdir plain; kill -KILL "$(pgrep -P "$(pgrep -P $$ aibox-guest)")"; sleep 0.2; mkdir -p target/x'

	equals "$(listing .)" 'plain target'
}

@test "a full disk gives its own error, and leaves no folder" {
	mkdir "$TOP/store"
	write_settings

	run -1 env LC_ALL=C unshare --mount sh -c 'mount -t tmpfs -o nr_inodes=1 none "$0/store"
		exec "$1" "$0/run/aibox/guest-only" mkdir target' "$TOP" "$PROGRAM" 3>&-

	contains "$output" 'No space left'
	equals "$(listing .)" ''
}

@test "damaged settings are refused, and an empty list adds nothing to the guest" {
	write_settings
	truncate -s -1 "$TOP/run/aibox/guest-only"
	run -1 "$PROGRAM" "$TOP/run/aibox/guest-only" true
	contains "$output" 'is not a list of guest-only folders'

	rm -r "$TOP/run"
	given_box_config default "share: $SHARE"
	write_settings
	[[ ! -e $TOP/run ]]
}
